"""CPU time and peak memory of a whole process."""

import os
import subprocess
import sys

_MAXRSS_PER_MB = 1 << (20 if sys.platform == "darwin" else 10)


def run(argv, *, repeat=1, accept=(0, 1)):
    """(CPU seconds, peak megabytes) of the quickest of `repeat` runs."""
    return min(_once(argv, accept) for _ in range(repeat))


def _once(argv, accept):
    process = subprocess.Popen(list(map(str, argv)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in accept:
        raise subprocess.CalledProcessError(process.returncode, argv)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MB
