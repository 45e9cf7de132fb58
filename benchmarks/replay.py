"""What `replay` costs next to `check`: plain, with every policy, with the page, and through a builder."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .measure import run
from .traffic import write_log

COMMAND = (sys.executable, "-m", "pytest_cachecheck")
SIZES = {"long": 300, "interleaved": 800, "many-short": 3000, "volatile": 200, "media": 100, "chats": 30_000}
SMALL_FILES = 10_000
PLAIN_GOAL = 1.5


def main():
    print(f"{'traffic':<18}{'check':>16}{'replay':>16}{'--policy all':>16}{'--html':>16}{'--builder':>16}")
    worst = 0
    with TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        for shape, count in SIZES.items():
            log = write_log(Path(folder, "log.jsonl"), shape, count)
            seconds, megabytes = run([*COMMAND, "check", log], repeat=3)
            plain = run([*COMMAND, "replay", log], repeat=3)
            variants = ("--policy", "all"), ("--html", page), ("--builder", "pytest_cachecheck:place_breakpoints")
            others = [run([*COMMAND, "replay", log, *options]) for options in variants]
            cells = [f"{seconds:.2f} s {megabytes:3.0f} MB"]
            cells += [f"{time / seconds:.2f}x {peak:3.0f} MB" for time, peak in (plain, *others)]
            print(f"{f'{shape} {count:,}':<18}{''.join(cell.rjust(16) for cell in cells)}")
            worst = max(worst, plain[0] / seconds)
        many = Path(folder, "many")
        many.mkdir()
        for seed in range(SMALL_FILES):
            write_log(many / f"{seed}.jsonl", "retrieval", 3, seed)
        seconds, megabytes = run([*COMMAND, "replay", many, "--shared-cache"])
        print(f"--shared-cache on {SMALL_FILES:,} small files: {seconds:.2f} s, {megabytes:.0f} MB")
    print(f"plain replay takes at most {worst:.2f}x the CPU time of check; the goal is {PLAIN_GOAL}x")
    return int(worst > PLAIN_GOAL)


if __name__ == "__main__":
    sys.exit(main())
