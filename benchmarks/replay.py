"""What `replay` costs next to `check`: plain, with every policy, with the page, and through a builder."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .check import PARSE
from .measure import apart, run, side_by_side
from .traffic import write_log

COMMAND = (sys.executable, "-m", "pytest_cachecheck")
LOOPS = {"long": 300, "interleaved": 800, "many-short": 3000, "volatile": 200, "media": 100}
SIZES = LOOPS | {"chats": 30_000, "answered": 30_000}
SMALL_FILES = 10_000
PLAIN_GOAL = 1.5
BUILDER_GOAL = 8


def against_check(folder):
    """Gives the worst ratio of a plain replay."""
    worst = 0
    variants = {
        "replay": (),
        "--policy all": ("--policy", "all"),
        "--html": ("--html", folder / "page.html"),
        "--builder": ("--builder", "pytest_cachecheck:place_breakpoints"),
    }
    print("CPU time and peak memory. A builder has a process of its own, so its wall time is given too.")
    print(f"The last column is --builder against json.loads on each line; the goal is {BUILDER_GOAL}x.")
    print_row("traffic", ["check", *variants, "by the wall", "json.loads"])
    for shape, count in SIZES.items():
        log = apart(write_log, folder / "log.jsonl", shape, count)
        replays = ([*COMMAND, "replay", log, *options] for options in variants.values())
        parse, check, *costs = side_by_side([*PARSE, log], [*COMMAND, "check", log], *replays)
        ratios = [f"{cost.cpu / check.cpu:.2f}x {cost.megabytes:3.0f} MB" for cost in costs]
        builder = f"{costs[-1].wall / check.wall:.2f}x", f"{costs[-1].cpu / parse.cpu:.1f}x"
        print_row(f"{shape} {count:,}", [f"{check.cpu:.2f} s {check.megabytes:3.0f} MB", *ratios, *builder])
        worst = max(worst, costs[0].cpu / check.cpu)
    print(f"the last page has {(folder / 'page.html').stat().st_size / 1e6:.2f} MB")
    return worst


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
        worst = against_check(Path(scratch))
        many_small_files(Path(scratch, "many"))
    print(f"plain replay takes at most {worst:.2f}x the CPU time of check; the goal is {PLAIN_GOAL}x")
    sys.exit(int(worst > PLAIN_GOAL))
