"""The fake provider: how soon it starts and stops, how fast `serve` answers, and how its memory grows."""

import http.client
import json
import os
import signal
import subprocess
import sys
import time
from statistics import median

from pytest_cachecheck.provider.server import CacheServer

from .traffic import requests

# The first use in a pytest run, which pays for the imports.
FIRST_START = """
import time, pytest, pytest_cachecheck.plugin
started = time.process_time()
from pytest_cachecheck.provider.server import CacheServer
with CacheServer():
    print(time.process_time() - started)
"""
MAXRSS_PER_MB = 1 << (20 if sys.platform == "darwin" else 10)
WORKLOADS = [("small", 5_000), ("small", 50_000), ("long", 40), ("long", 400), ("many-short", 2_000), ("media", 60)]


def small_requests(count):
    """All different, so that nothing is answered from a memo."""
    for number in range(count):
        question = {"type": "text", "text": f"Where is parcel {number}?", "cache_control": {"type": "ephemeral"}}
        yield {"model": "claude-sonnet-4-6", "max_tokens": 64, "messages": [{"role": "user", "content": [question]}]}


def start_and_stop():
    before = time.perf_counter()
    with CacheServer():
        started = time.perf_counter()
    return started - before, time.perf_counter() - started


def serve(bodies):
    """Seconds that one client waited in all, CPU seconds to `json.loads` the same bodies, and `serve`'s peak MB."""
    # By default a cold request waits for others to join it, which is idle time and not work.
    command = [sys.executable, "-m", "pytest_cachecheck", "serve", "--no-minimum-sizes", "--latency", "0"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
    connection = http.client.HTTPConnection(process.stdout.readline().strip().removeprefix("http://"))
    waited = parsing = 0
    for body in bodies:
        encoded = json.dumps(body).encode()
        started = time.process_time()
        json.loads(encoded)
        parsing += time.process_time() - started
        started = time.perf_counter()
        connection.request("POST", "/v1/messages", encoded)
        response = connection.getresponse()
        response.read()
        waited += time.perf_counter() - started
        assert response.status == 200
    connection.close()
    process.send_signal(signal.SIGINT)
    with process.stdout:
        process.stdout.read()
    _, process.returncode, used = os.wait4(process.pid, 0)
    return waited, parsing, (used.ru_utime + used.ru_stime, used.ru_maxrss / MAXRSS_PER_MB)


def main():
    first = min(float(subprocess.check_output([sys.executable, "-c", FIRST_START])) for _ in range(5))
    start, stop = map(median, zip(*(start_and_stop() for _ in range(50)), strict=True))
    print(
        f"start: {start * 1e3:.1f} ms; the first, with imports, {first * 1e3:.0f} ms of CPU. Stop: {stop * 1e3:.1f} ms"
    )
    print("| traffic | requests | requests a second | server CPU | against json.loads | peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for shape, count in WORKLOADS:
        waited, parsing, (cpu, peak) = serve(small_requests(count) if shape == "small" else requests(shape, count))
        print(f"| {shape} | {count:,} | {count / waited:,.0f} | {cpu:.2f} s | {cpu / parsing:.1f}x | {peak:.0f} MB |")


if __name__ == "__main__":
    main()
