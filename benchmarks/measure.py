"""Time and peak memory of a whole process."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import NamedTuple

PARSE = (
    sys.executable,
    "-c",
    "import json, sys\nfor log in sys.argv[1:]:\n for line in open(log, 'rb'): json.loads(line)",
)
"""What the readers are held against: `json.loads` on each line of some files."""
_MAXRSS_PER_MB = 1 << (20 if sys.platform == "darwin" else 10)


class Cost(NamedTuple):
    cpu: float
    """In seconds, with that of its children."""
    wall: float
    megabytes: float


def run(argv, *, repeat=1, accept=(0, 1)):
    """The cost of the quickest of `repeat` runs."""
    return min(_once(argv, accept) for _ in range(repeat))


def side_by_side(*commands, repeat=5):
    """As `run` for each. They take turns, so that a busy spell slows them alike."""
    rounds = [list(map(run, commands)) for _ in range(repeat)]
    return list(map(min, zip(*rounds, strict=True)))


def at_once(*series):
    """The total cost of each series of commands. All share one core at once, so a busy machine slows them alike."""

    def total(commands):
        if hasattr(os, "sched_setaffinity"):  # it binds only this thread, and the processes that it starts
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        cpu, wall, megabytes = zip(*map(run, commands), strict=True)
        return Cost(sum(cpu), sum(wall), max(megabytes))

    with ThreadPoolExecutor(len(series)) as pool:
        return list(pool.map(total, series))


def apart(function, *arguments):
    """Call it in another process. A command's peak memory starts at this one's, which must stay small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def _once(argv, accept):
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, argv)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in accept:
        raise subprocess.CalledProcessError(process.returncode, argv)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / _MAXRSS_PER_MB)
