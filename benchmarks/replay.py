"""What `replay` costs next to `check`: plain, with every policy, with the page, and through a builder."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import apart, run, side_by_side
from .traffic import write_log

COMMAND = (sys.executable, "-m", "pytest_cachecheck")
LOOPS = {"long": 300, "interleaved": 800, "many-short": 3000, "volatile": 200, "media": 100}
SIZES = LOOPS | {"chats": 30_000, "answered": 30_000}
SMALL_FILES = 10_000
GOALS = {"replay": 1.5, "--builder": 8}
"""The most CPU time, as a multiple of that of `check`."""


def against_check(folder):
    """Yields the goals that are missed."""
    variants = {
        "replay": (),
        "--policy all": ("--policy", "all"),
        "--html": ("--html", folder / "page.html"),
        "--builder": ("--builder", "pytest_cachecheck:place_breakpoints"),
    }
    print("CPU time and peak memory. A builder has a process of its own, so its wall time is given too.")
    print_row("traffic", ["check", *variants, "by the wall"])
    for shape, count in SIZES.items():
        log = apart(write_log, folder / "log.jsonl", shape, count)
        replays = ([*COMMAND, "replay", log, *options] for options in variants.values())
        check, *costs = side_by_side([*COMMAND, "check", log], *replays, repeat=7 if shape in LOOPS else 3)
        ratios = [f"{cost.cpu / check.cpu:.2f}x {cost.megabytes:3.0f} MB" for cost in costs]
        by_the_wall = f"{costs[-1].wall / check.wall:.2f}x"
        print_row(f"{shape} {count:,}", [f"{check.cpu:.2f} s {check.megabytes:3.0f} MB", *ratios, by_the_wall])
        for name, cost in zip(variants, costs, strict=True):
            if name in GOALS and cost.cpu > GOALS[name] * check.cpu:
                yield f"{shape}: {name} takes over {GOALS[name]} times as long as check"
    print(f"the last page has {(folder / 'page.html').stat().st_size / 1e6:.2f} MB")


def print_row(label, cells):
    print(label.ljust(18) + "".join(cell.rjust(16) for cell in cells))


def many_small_files(folder):
    folder.mkdir()
    for seed in range(SMALL_FILES):
        write_log(folder / f"{seed}.jsonl", "retrieval", 3, seed)
    cost = run([*COMMAND, "replay", folder, "--shared-cache"])
    print(f"--shared-cache on {SMALL_FILES:,} small files: {cost.cpu:.2f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        missed = list(against_check(Path(scratch)))
        many_small_files(Path(scratch, "many"))
    sys.exit("\n".join(missed) or None)
