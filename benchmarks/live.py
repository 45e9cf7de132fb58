"""What `run` and the watching of mocks cost, at a usual size and at ten times that."""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter, process_time
from timeit import timeit
from unittest import mock

from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.judging import audit_traffic
from pytest_cachecheck.config import Settings

from . import traffic

WORKLOADS = [("long", 40), ("long", 400), ("many-short", 200), ("many-short", 2_000)]


def cpu(action):
    start = process_time()
    action()
    return process_time() - start


def client(shape, count):
    """The command under `run`. It prints how long it waited for answers, and how long its bodies take to parse."""
    connection = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
    waited = parsing = 0
    for body in map(json.dumps, traffic.requests(shape, int(count))):
        parsing += cpu(lambda body=body: json.loads(body))
        start = perf_counter()
        connection.request("POST", "/v1/messages", body.encode(), {"x-api-key": "made-up-key-0123456789"})
        connection.getresponse().read()
        waited += perf_counter() - start
    print(waited, parsing, flush=True)


def run(shape, count, *options):
    command = [sys.executable, "-m", "benchmarks.live", shape, str(count)]
    printed = subprocess.check_output([sys.executable, "-m", "pytest_cachecheck", "run", *options, "--", *command])
    waited, parsing = map(float, printed.split()[:2])
    return f"{waited:.2f} s, {waited / parsing:.1f}x"


def as_sdk_objects(body, made):
    """The model's turns as an application usually keeps them: the very blocks of the SDK's response."""
    from anthropic.types import Message

    def kept(message):
        key = json.dumps(message)
        if key not in made:
            made[key] = message | {"content": Message.construct(content=message["content"]).content}
        return made[key]

    return body | {"messages": [kept(it) if it["role"] == "assistant" else it for it in body["messages"]]}


def mocked(shape, count, objects):
    create, made, seconds, parsing = mock.Mock(), {}, 0, 0
    with watch() as sent:
        for body in traffic.requests(shape, count, seed=objects):
            text, given = json.dumps(body), as_sdk_objects(body, made) if objects else body
            parsing += cpu(lambda text=text: json.loads(text))
            seconds += cpu(lambda given=given: create(**given))
            create.reset_mock()
    assert len(sent) == count
    seconds += cpu(lambda: audit_traffic(sent, Settings(), demands_marker=False))
    return f"{seconds:.2f} s, {seconds / parsing:.1f}x"


def held(shape, count):
    """Megabytes that a watch keeps until its test ends."""
    create = mock.Mock()
    tracemalloc.start()
    with watch():
        for body in traffic.requests(shape, count):
            create(**body)
            create.reset_mock()
        megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    return f"{megabytes:.0f} MB"


def other_mock_call(context):
    other = mock.Mock()
    with context:
        return timeit(lambda: other(1, key=2), number=20_000) / 20_000 * 1e6


def empty_watch():
    with watch():
        pass


def main():
    print("Seconds, and how many times json.loads of the same bodies that is.\n")
    print("| traffic | requests | `run` | `run --record` | a mock | a mock, SDK blocks | the watch holds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for shape, count in WORKLOADS:
            served = (run(shape, count), run(shape, count, f"--record={Path(folder, 'sent.jsonl')}"))
            watched = (mocked(shape, count, 0), mocked(shape, count, 1), held(shape, count))
            print(f"| {shape} | {count:,} |", " | ".join((*served, *watched)), "|")
    start = perf_counter()
    subprocess.run([sys.executable, "-m", "pytest_cachecheck", "run", "--", "true"], capture_output=True, check=False)
    print(f"\n`run -- true`: {perf_counter() - start:.2f} s")
    rounds = [(other_mock_call(nullcontext()), other_mock_call(watch())) for _ in range(7)]
    alone, watched = map(min, zip(*rounds, strict=True))
    print(f"any other call to a mock: {alone:.1f} microseconds, and {watched:.1f} when watched")
    print(f"watching a test that sends nothing: {cpu(lambda: [empty_watch() for _ in range(1000)]):.2f} ms")


if __name__ == "__main__":
    client(*sys.argv[1:]) if sys.argv[1:] else main()
