"""Runs a user's command so that it gets our signals, and so that nothing that it starts outlives us."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from .errors import InputError

_POLL_SECONDS = 0.02
_SECONDS_TO_STOP = 5.0
_SECONDS_FOR_LEFTOVERS = 2.0


def find_program(argv: Sequence[str]) -> list[str]:
    """With the program's whole path: Windows itself looks only for an `.exe`, and `npx` is a `.cmd`."""
    if (program := shutil.which(argv[0])) is None:
        raise InputError(f"cannot run {argv[0]!r}: no such program, or it is not executable")
    return [program, *argv[1:]]


def batch_line(argv: Sequence[str]) -> str:
    """Windows hands a batch file's arguments to cmd.exe, which obeys a `|` or `&` unless it is within quotes."""
    if any(char in argument for argument in argv for char in '%"\r\n'):
        raise InputError(f'cannot pass %, " or a line break to {argv[0]}, since cmd.exe would act on it')
    # A program reads a backslash before a quote as an escape, so those at the end are doubled.
    return " ".join('"' + word + word[len(word.rstrip("\\")) :] + '"' for word in argv)


def run_to_the_end(argv: Sequence[str], env: Mapping[str, str], stdout: TextIO | None = None) -> int:
    """The command's exit code, as a shell gives it. Raises InputError if it cannot be started."""
    try:
        return _run(argv, env, stdout)
    except OSError as error:
        raise InputError(f"cannot run {argv[0]!r}: {error.strerror}") from None


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int], None]) -> Iterator[None]:
    before = {number: signal.signal(number, lambda number, _: handler(number)) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


if sys.platform == "win32":
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    def _run(argv: Sequence[str], env: Mapping[str, str], stdout: TextIO | None) -> int:
        _join_a_job()
        command = batch_line(argv) if argv[0].lower().endswith((".cmd", ".bat")) else argv
        # The console gives Ctrl-C and Ctrl-Break to the command too.
        with _handling((signal.SIGINT, signal.SIGBREAK), lambda _: None):
            return subprocess.call(command, env=env, stdout=stdout)

    def _join_a_job() -> None:
        """All our descendants are born into it. Its handle is closed when we end, however we do, which ends them."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job, this = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(kernel.GetCurrentProcess())
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, all zero but for LimitFlags, which follows two 64-bit fields.
        limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(ctypes.c_void_p) == 8 else 28))(0, 0, 0, 0, _KILL_ON_CLOSE)
        limited = kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        if not (limited and kernel.AssignProcessToJobObject(job, this)):
            raise ctypes.WinError(ctypes.get_last_error())

else:
    _PR_SET_CHILD_SUBREAPER = 36
    _PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGWINCH)
    # We cannot act on a SIGKILL, but it closes our end of this shell's input.
    _WATCHDOG = ("/bin/sh", "-c", 'read group && { read _; kill -s KILL -- "-$group"; }')

    def _run(argv: Sequence[str], env: Mapping[str, str], stdout: TextIO | None) -> int:
        signals: list[int] = []
        # Under nohup, the command must inherit that SIGHUP is ignored.
        passed_on = [it for it in _PASSED_ON if it != signal.SIGHUP or signal.getsignal(it) != signal.SIG_IGN]
        with _handling(passed_on, signals.append), _watchdog() as guard:
            if sys.platform == "linux":  # orphans become our children, even those that have left the group
                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
            others = _children()
            # In a session of its own it is signalled as a whole, and only once, and can still read the terminal.
            command = subprocess.Popen(argv, env=env, stdout=stdout, start_new_session=True)
            try:
                guard(command.pid)
                status = _wait(command, signals)
            finally:
                _end_leftovers(command.pid, others)
        return status if status >= 0 else 128 - status

    @contextmanager
    def _watchdog() -> Iterator[Callable[[int], object]]:
        quiet = subprocess.DEVNULL
        shell = subprocess.Popen(
            _WATCHDOG, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
        with shell:
            try:
                yield lambda group: shell.stdin and shell.stdin.write(b"%d\n" % group)
            finally:
                shell.kill()

    def _wait(command: "subprocess.Popen[bytes]", signals: list[int]) -> int:
        deadline = float("inf")
        while (status := command.poll()) is None:
            while signals:
                number = signals.pop(0)
                if number == signal.SIGTSTP:  # a group without a terminal would ignore it
                    _signal(-command.pid, signal.SIGSTOP)
                    os.kill(os.getpid(), signal.SIGSTOP)
                    number = signal.SIGCONT
                _signal(-command.pid, number)
                if number in (signal.SIGTERM, signal.SIGHUP):  # a debugger may take Ctrl-C and go on
                    deadline = min(deadline, time.monotonic() + _SECONDS_TO_STOP)
            if time.monotonic() > deadline:
                _signal(-command.pid, signal.SIGKILL)
            _reap_orphans(command.pid)
            time.sleep(_POLL_SECONDS)
        return status

    def _reap_orphans(command: int | None = None) -> None:
        """As init would have: to a test that waits for its daemon to end, a zombie is still there."""
        with suppress(ChildProcessError):
            while sys.platform == "linux" and (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
                if ended.si_pid == command:
                    return
                os.waitpid(ended.si_pid, 0)

    def _end_leftovers(group: int, others: set[int]) -> None:
        """Asked first, then killed. Each one's end may hand us its children."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            deadline, told = time.monotonic() + _SECONDS_FOR_LEFTOVERS, set[int]()
            while time.monotonic() < deadline:
                _reap_orphans()
                left = {target for target in (-group, *(_children() - others)) if _signal(target, 0)}
                if not left:
                    return
                for target in left - told:
                    _signal(target, number)
                told |= left
                time.sleep(_POLL_SECONDS)

    def _children() -> set[int]:
        """On Linux. Elsewhere we adopt none."""
        children = set()
        for stat in Path("/proc").glob("[0-9]*/stat") if sys.platform == "linux" else ():
            with suppress(OSError, IndexError):  # it has just ended
                if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                    children.add(int(stat.parent.name))
        return children

    def _signal(target: int, number: int) -> bool:
        """Whether the process, or the group if `target` is negative, was there."""
        try:
            os.kill(target, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True
