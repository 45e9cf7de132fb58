"""Reading each kind of recording against `json.loads` on the same entries, at a usual size and at ten times that."""

import json
import tempfile
import time
from collections import deque
from pathlib import Path

import yaml

from pytest_cachecheck.readers import by_conversation, find_recordings, read
from tests.readers import recorders, services

CALLS = 1000
QUESTION = "What does the handbook say about refunds? " * 20


def _body(number):
    return recorders.body() | {"messages": [{"role": "user", "content": f"{number} {QUESTION}"}] * 9}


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


# Name: how the entries are stored, and entry number n.
WORKLOADS = {
    "log, tiny": (as_lines, lambda n: {"url": recorders.URL, "body": recorders.body(3)}),
    "log": (as_lines, lambda n: recorders.entry(time=services.START + n, body=_body(n))),
    "log, newest first": (as_lines, lambda n: recorders.entry(time=services.START - n, body=_body(n))),
    "claude-trace": (as_lines, _traced),
    "LiteLLM": (as_lines, lambda n: services.litellm(0, messages=_body(n)["messages"])),
    "Bedrock": (as_lines, lambda n: services.bedrock(0, {"inputBodyJson": _body(n)})),
    "pairs": (as_array, lambda n: recorders.pair(0, _body(n))),
    "a file each": (as_files, lambda n: recorders.pair(0, json.dumps(_body(n)))),
    "httpmock": (as_yaml, _mock),
    "spend rows": (as_lines, services.spend_row),
    "transcript": (as_lines, lambda n: services.transcript_line(n, timestamp=services.START + n, cwd=QUESTION)),
    "OTLP": (as_lines, services.otlp),
}


def cpu_seconds(action):
    began = time.process_time()
    action()
    return time.process_time() - began


def compare(folder, store, make, count):
    entries = [make(number) for number in range(count)]
    store(folder, entries)
    texts = list(map(json.dumps, entries))

    def read_all():
        sources = (source for group in by_conversation(find_recordings([folder])) for source in group)
        assert sum(read(source, lambda exchanges: sum(1 for _ in exchanges)) for source in sources) == count

    return min(cpu_seconds(read_all) for _ in range(2)), cpu_seconds(lambda: deque(map(json.loads, texts), 0))


if __name__ == "__main__":
    print(f"{'recording':18} {'calls':>6} {'µs a call':>10} {'json.loads':>11} {'ratio':>6}")
    for name, workload in WORKLOADS.items():
        for count in (CALLS, 10 * CALLS):
            with tempfile.TemporaryDirectory() as scratch:
                reading, parsing = (1e6 * seconds / count for seconds in compare(Path(scratch), *workload, count))
            print(f"{name:18} {count:6} {reading:10.1f} {parsing:11.1f} {reading / parsing:6.1f}")
