"""A full `check`, every rule on, against `json.loads` on each line: whole-process CPU time and peak memory.

With promptcachelint and cacheeconomics on PATH, it also times them on a 300-turn conversation.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from .measure import PARSE, apart, run, side_by_side
from .traffic import URL, requests, write_log

CHECK = (sys.executable, "-m", "pytest_cachecheck", "check")
LOOPS = {"long": 550, "interleaved": 1200, "volatile": 350, "media": 150}
CHATS = dict.fromkeys(("chats", "answered", "per-user"), 30_000)
WORKLOADS = LOOPS | {"many-short": 6000} | CHATS | {"retrieval": 20_000, "tiny": 100_000}
RIVALS = {
    "cacheeconomics": ("analyze", "--from", "bodies", "--target-id", "anthropic/direct"),
    "promptcachelint": ("report",),
}
RIVAL_TURNS = 300


def against_parsing(log, scale):
    print(f"{'traffic':12} {'requests':>8} {'MB':>6} {'parse s':>8} {'check s':>8} {'ratio':>6} {'peak MB':>8}")
    for shape, count in WORKLOADS.items():
        # A history is re-sent on every turn, so a log grows with the square of a conversation's length.
        count = round(count * (scale**0.5 if shape in LOOPS else scale))
        apart(write_log, log, shape, count)
        (parse, _, _), (check, _, peak) = side_by_side([*PARSE, log], [*CHECK, log])
        megabytes = log.stat().st_size / 1e6
        print(f"{shape:12} {count:8} {megabytes:6.0f} {parse:8.2f} {check:8.2f} {check / parse:6.2f} {peak:8.0f}")


def one_small_file(log):
    write_log(log, "long", 3)
    bare, check = side_by_side([sys.executable, "-c", ""], [*CHECK, log], repeat=9)
    print(f"\none small file: {check.cpu * 1000:.0f} ms, of which Python's own start is {bare.cpu * 1000:.0f} ms")


def against_rivals(log):
    installed = {name: arguments for name, arguments in RIVALS.items() if shutil.which(name)}
    if not installed:
        print(f"\nnot on PATH, so not timed: {', '.join(RIVALS)}")
        return
    with log.open("w", encoding="utf-8") as out:
        for second, body in enumerate(requests("long", RIVAL_TURNS)):
            # One entry that all three can read.
            usage = {"input_tokens": 3, "cache_read_input_tokens": 5000, "cache_creation_input_tokens": 500}
            sent = f"2027-01-02T09:{second // 60:02}:{second % 60:02}Z"
            entry = {"url": URL, "body": body, "response": {"usage": usage}, "provider": "anthropic", "sent_at": sent}
            print(json.dumps(entry), file=out)
    os.environ.setdefault("CACHEECONOMICS_HMAC_KEY", "a-key-for-the-benchmark-only-0000")
    ours, _, peak = run([*CHECK, log], repeat=3)
    print(f"\n{RIVAL_TURNS} turns: check {ours:.2f} s, {peak:.0f} MB")
    for name, arguments in installed.items():
        theirs, _, peak = run([name, *arguments, log])
        print(f"  {name}: {theirs:.2f} s ({theirs / ours:.0f}x), {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="make each log this many times as large")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "traffic.jsonl")
        against_parsing(log, scale)
        one_small_file(log)
        against_rivals(log)
