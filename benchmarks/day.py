"""`replay` on a day of production in four files, with each kind of fault in turn: CPU time and peak memory.

With cacheeconomics on PATH, it is timed on the same calls. The run fails if a goal is missed.
"""

import json
import os
import random
import shutil
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from .measure import PARSE, apart, at_once, side_by_side
from .production import FAULTS, entries, write_day, write_pods

REPLAY = (sys.executable, "-m", "pytest_cachecheck", "replay")
RIVAL = ("cacheeconomics", "analyze", "--from", "bodies", "--target-id", "anthropic/direct")
REQUESTS = 12_000
TIMES_THE_RIVAL, MOST_MEGABYTES, SCALE = 3, 150, 10


def write_for_rival(path, faults):
    """It reads one file, and has its own names for two fields."""
    with path.open("w", encoding="utf-8") as log:
        for entry in entries(REQUESTS, faults):
            print(json.dumps(entry | {"sent_at": entry["time"], "provider": "anthropic"}), file=log)


def write_late(folder):
    rng, calls = random.Random(0), entries(REQUESTS, FAULTS["clock and window"])
    ended = sorted(calls, key=lambda entry: datetime.fromisoformat(entry["time"]).timestamp() + rng.uniform(1, 30))
    return write_pods(folder, ended)


def write_files(folder):
    folder.mkdir()
    for entry in entries(REQUESTS, FAULTS["clock and window"]):
        (folder / f"{uuid4()}.json").write_text(json.dumps(entry), encoding="utf-8")
    return folder


def lead_over_rival(logs, rivals_log, faults):
    apart(write_for_rival, rivals_log, faults)
    ours, theirs = at_once([[*REPLAY, logs]] * TIMES_THE_RIVAL, [[*RIVAL, rivals_log]])
    return theirs.cpu / (ours.cpu / TIMES_THE_RIVAL)


def each_fault(folder):
    """Yields the goals that are missed."""
    has_rival, logs, rivals_log = shutil.which(RIVAL[0]), folder / "logs", folder / "rival.jsonl"
    os.environ.setdefault("CACHEECONOMICS_HMAC_KEY", "a-key-for-the-benchmark-only-0000")
    print(f"{'faults':20} {'replay s':>8} {'MB':>4} {'json.loads':>11} {'the rival':>10}")
    for name, faults in FAULTS.items():
        apart(write_day, logs, REQUESTS, faults)
        parse, ours = side_by_side([*PARSE, *logs.iterdir()], [*REPLAY, logs], repeat=3)
        lead = lead_over_rival(logs, rivals_log, faults) if has_rival else None
        shown = f"{lead:.2f}x" if lead else "not timed"
        print(f"{name:20} {ours.cpu:8.2f} {ours.megabytes:4.0f} {ours.cpu / parse.cpu:10.1f}x {shown:>10}")
        if lead and lead < TIMES_THE_RIVAL:
            yield f"{name}: not {TIMES_THE_RIVAL} times as fast as the rival"
        if ours.megabytes > MOST_MEGABYTES:
            yield f"{name}: over {MOST_MEGABYTES} MB"


def other_layouts(folder):
    """The same calls as a logger keeps them that writes when a call ends, or that gives each call a file."""
    in_order = apart(write_day, folder / "logs", REQUESTS, FAULTS["clock and window"])
    layouts = {
        "logged at the end": apart(write_late, folder / "late"),
        "a file for each call": apart(write_files, folder / "each"),
    }
    parse, *costs = side_by_side([*PARSE, *in_order.iterdir()], *([*REPLAY, it] for it in layouts.values()), repeat=3)
    for name, cost in zip(layouts, costs, strict=True):
        print(f"{name:20} {cost.cpu:8.2f} {cost.megabytes:4.0f} {cost.cpu / parse.cpu:10.1f}x")


def write_days(folder, requests, days):
    return write_pods(folder, entries(requests, FAULTS["clock and window"], days=days))


def growth(folder):
    """A busier day is other traffic too, in which more agents have a fix to price, so it has no goal."""
    day = [*REPLAY, apart(write_days, folder / "day", REQUESTS, 1)]
    for name, size in ((f"{SCALE} days", (REQUESTS, SCALE)), (f"a day {SCALE} times as busy", (SCALE * REQUESTS, 1))):
        large = [*REPLAY, apart(write_days, folder / "logs", *size)]
        (days, _, _), cost = at_once([day] * SCALE, [large])
        print(f"{name}: {SCALE * cost.cpu / days:.1f} times as long as one day, and {cost.megabytes:.0f} MB")
        if size[1] == SCALE and cost.cpu > days:
            yield "it grows faster than the log"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        missed = [*each_fault(Path(scratch)), *growth(Path(scratch))]
        other_layouts(Path(scratch))
    sys.exit("\n".join(missed) or None)
