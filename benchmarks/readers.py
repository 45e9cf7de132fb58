"""Reading each kind of recording against `json.loads` on the same entries, at a usual size and at ten times that."""

import json
import tempfile
import time
import tracemalloc
from collections import deque
from pathlib import Path

import yaml

from pytest_cachecheck.readers.continuations import by_conversation
from pytest_cachecheck.readers.reading import read
from pytest_cachecheck.readers.sources import find_recordings
from tests.readers import recorders, services

CALLS = 1000
QUESTION = "What does the handbook say about refunds? " * 20


def _body(number):
    return recorders.body() | {"messages": [{"role": "user", "content": f"{number} {QUESTION}"}] * 9}


def _entry(number, time):
    return recorders.entry(time=time, body=_body(number), response=recorders.answer(number))


def _litellm(number):
    return services.litellm(number, messages=_body(number)["messages"], id=f"chatcmpl-{number}")


def _transcript(number):
    """A tool's result, and an answer of three blocks."""
    result = {"type": "user", "sessionId": "s", "message": {"role": "user", "content": QUESTION}}
    return [result, *[services.transcript_line(number, timestamp=services.START + number, cwd=QUESTION)] * 3]


def _codex(number):
    item = services.codex_line("response_item", type="function_call_output", output=QUESTION)
    count = services.codex_count(number) | {"timestamp": services.START + number}
    return [services.codex_line("turn_context", model="gpt-5.4"), item, count, count]


def _mock(number):
    mock = recorders.mock(0)
    return mock | {"when": mock["when"] | {"body": json.dumps(_body(number))}}


def _traced(number):
    pair = recorders.traced(number)
    return pair | {"request": pair["request"] | {"body": _body(number)}}


def as_lines(folder, entries):
    recorders.save(folder, "log.jsonl", recorders.lines(*entries))


def as_array(folder, entries):
    recorders.save(folder, "log.json", json.dumps(entries, indent=2))


def as_yaml(folder, entries):
    recorders.save(folder, "log.yaml", yaml.dump_all(entries, Dumper=yaml.CSafeDumper))


def as_files(folder, entries):
    for number, entry in enumerate(entries):
        recorders.save(folder, f"{number}.json", json.dumps(entry, indent=2))


# Name: how the entries are stored, and the entry or entries of call number n.
WORKLOADS = {
    "log, tiny": (as_lines, lambda n: {"url": recorders.URL, "body": recorders.body(3)}),
    "log": (as_lines, lambda n: _entry(n, services.START + n)),
    "log, newest first": (as_lines, lambda n: _entry(n, services.START - n)),
    "claude-trace": (as_lines, _traced),
    "LiteLLM": (as_lines, _litellm),
    "Bedrock": (as_lines, lambda n: services.bedrock(0, {"inputBodyJson": _body(n)})),
    "pairs": (as_array, lambda n: recorders.pair(0, _body(n))),
    "a file each, timed": (as_files, lambda n: _entry(n, services.START + n)),
    "a file each": (as_files, lambda n: recorders.pair(0, json.dumps(_body(n)))),
    "httpmock": (as_yaml, _mock),
    "spend rows": (as_lines, services.spend_row),
    "Claude Code": (as_lines, _transcript),
    "Codex": (as_lines, _codex),
    "OTLP": (as_lines, services.otlp),
}


def cpu_seconds(action):
    began = time.process_time()
    action()
    return time.process_time() - began


def compare(folder, store, make, count):
    made = map(make, range(count))
    entries = [entry for call in made for entry in (call if isinstance(call, list) else [call])]
    store(folder, entries)
    texts = list(map(json.dumps, entries))

    def read_all():
        sources = (source for group in by_conversation(find_recordings([folder])) for source in group)
        assert sum(read(source, lambda exchanges: sum(1 for _ in exchanges)) for source in sources) == count

    tracemalloc.start()
    read_all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(cpu_seconds(read_all) for _ in range(2)), cpu_seconds(lambda: deque(map(json.loads, texts), 0)), peak


if __name__ == "__main__":
    print(f"{'recording':18} {'calls':>6} {'µs a call':>10} {'json.loads':>11} {'ratio':>6} {'peak MB':>8}")
    for name, workload in WORKLOADS.items():
        for count in (CALLS, 10 * CALLS):
            with tempfile.TemporaryDirectory() as scratch:
                *seconds, peak = compare(Path(scratch), *workload, count)
            reading, parsing = (1e6 * it / count for it in seconds)
            print(f"{name:18} {count:6} {reading:10.1f} {parsing:11.1f} {reading / parsing:6.1f} {peak / 1e6:8.1f}")
