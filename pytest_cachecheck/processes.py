"""Starts programs so that nothing that they start outlives us, and runs a user's command with our signals."""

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
from threading import Event
from typing import Any

from .errors import InputError

_POLL_SECONDS = 0.02
_SECONDS_TO_STOP = 5.0
_SECONDS_FOR_LEFTOVERS = 2.0


def find_program(argv: Sequence[str], cwd: str | None = None, path: str | None = None) -> list[str]:
    """`argv` with the program's whole path: Windows itself looks only for an `.exe`, and `npx` is a `.cmd`."""
    name = argv[0]
    if cwd and Path(name).name != name:
        name = str(Path(cwd, name).absolute())
    if (program := shutil.which(name, path=path)) is None:
        raise InputError(f"cannot run {argv[0]!r}: no such program, or it is not executable")
    return [program, *argv[1:]]


def batch_line(argv: Sequence[str]) -> str:
    """Windows hands a batch file's arguments to cmd.exe, which obeys a `|` or `&` unless it is within quotes."""
    if any(char in argument for argument in argv for char in '%"\r\n'):
        raise InputError(f'cannot pass %, " or a line break to {argv[0]}, since cmd.exe would act on it')
    # A program reads a backslash before a quote as an escape, so those at the end are doubled.
    return " ".join('"' + word + word[len(word.rstrip("\\")) :] + '"' for word in argv)


class Supervision:
    """What passes between a running command and whoever started it."""

    def __init__(self) -> None:
        self.must_end = Event()
        """Any thread can set it to have the command killed."""
        self.was_told_to_end = False
        """This process got a signal, such as Ctrl-C, that it left to the command."""


def run_to_the_end(argv: Sequence[str], env: Mapping[str, str], supervision: Supervision, **streams: Any) -> int:
    """The command's exit code, as a shell gives it. `streams` are Popen's. Raises InputError."""
    try:
        return _run(argv, env, supervision, streams)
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
    _EXTENDED_LIMITS, _KILL_ON_CLOSE, _CREATE_SUSPENDED = 9, 0x2000, 0x4

    class ProcessTree:
        """A program in a job, where all its descendants are born. They end when its handle closes, as at our end."""

        def __init__(self, argv: Sequence[str], **options: Any) -> None:
            """`options` are those of Popen. Raises OSError, or InputError."""
            argv = find_program(argv, options.get("cwd"), (options.get("env") or os.environ).get("PATH"))
            command = batch_line(argv) if argv[0].lower().endswith((".cmd", ".bat")) else argv
            self._kernel = kernel = ctypes.WinDLL("kernel32", use_last_error=True)
            kernel.CreateJobObjectW.restype = ctypes.c_void_p
            # Suspended, so that it starts nothing before it is in the job.
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                command, creationflags=_CREATE_SUSPENDED, **options
            )
            self._job = job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
            handle = ctypes.c_void_p(self.process._handle)  # type: ignore[attr-defined]
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, all zero but for LimitFlags, which follows two 64-bit fields.
            limits = (ctypes.c_uint32 * (36 if ctypes.sizeof(handle) == 8 else 28))(0, 0, 0, 0, _KILL_ON_CLOSE)
            limited = kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
            if not (limited and kernel.AssignProcessToJobObject(job, handle)):
                error = ctypes.WinError(ctypes.get_last_error())
                self.kill()
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)

        def kill(self) -> int:
            """End the program and its descendants, and give its exit status. Call this only once."""
            self.process.kill()
            self._kernel.CloseHandle(self._job)
            return self.process.wait()

    def _run(argv: Sequence[str], env: Mapping[str, str], supervision: Supervision, streams: dict[str, Any]) -> int:
        # The console gives Ctrl-C and Ctrl-Break to the command too.
        with _handling((signal.SIGINT, signal.SIGBREAK), lambda _: setattr(supervision, "was_told_to_end", True)):
            command = ProcessTree(argv, env=env, **streams)
            try:
                while command.process.poll() is None and not supervision.must_end.wait(_POLL_SECONDS):
                    pass
            finally:
                status = command.kill()
        return status

else:
    _PR_SET_CHILD_SUBREAPER = 36
    _PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGWINCH)
    # However we end, even by SIGKILL, that closes our end of this shell's input.
    _WATCHDOG = ("/bin/sh", "-c", 'read group && { read _; kill -s KILL -- "-$group"; }')

    class ProcessTree:
        """A program in a session of its own, so that it is signalled as a whole. The group ends when we do."""

        def __init__(self, argv: Sequence[str], **options: Any) -> None:
            """`options` are those of Popen. Raises OSError."""
            quiet = subprocess.DEVNULL
            self.watchdog = subprocess.Popen(
                _WATCHDOG, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
            )
            try:
                self.process: subprocess.Popen[bytes] = subprocess.Popen(argv, start_new_session=True, **options)
            except BaseException:
                self._dismiss_watchdog()
                raise
            assert self.watchdog.stdin
            self.watchdog.stdin.write(b"%d\n" % self.process.pid)

        def kill(self) -> int:
            """End the program and its descendants, and give its exit status. Call this only once."""
            _signal(-self.process.pid, signal.SIGKILL)
            self._dismiss_watchdog()
            return self.process.wait()

        def _dismiss_watchdog(self) -> None:
            with self.watchdog:
                self.watchdog.kill()

    def _run(argv: Sequence[str], env: Mapping[str, str], supervision: Supervision, streams: dict[str, Any]) -> int:
        signals: list[int] = []
        # Under nohup, the command must inherit that SIGHUP is ignored.
        passed_on = [it for it in _PASSED_ON if it != signal.SIGHUP or signal.getsignal(it) != signal.SIG_IGN]
        with _handling(passed_on, signals.append):
            if sys.platform == "linux":  # orphans become our children, even those that have left the group
                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
            others = _children()
            # It gets each signal only once, from us, and can still read the terminal.
            command = ProcessTree(argv, env=env, **streams)
            try:
                status = _wait(command.process, signals, supervision)
            finally:
                _end_leftovers(command.process.pid, others | {command.watchdog.pid})
                command.kill()
        return status if status >= 0 else 128 - status

    def _wait(command: "subprocess.Popen[bytes]", signals: list[int], supervision: Supervision) -> int:
        deadline = float("inf")
        while (status := command.poll()) is None:
            while signals:
                number = signals.pop(0)
                if number == signal.SIGTSTP:  # a group without a terminal would ignore it
                    _signal(-command.pid, signal.SIGSTOP)
                    os.kill(os.getpid(), signal.SIGSTOP)
                    number = signal.SIGCONT
                _signal(-command.pid, number)
                supervision.was_told_to_end |= number not in (signal.SIGCONT, signal.SIGWINCH)
                if number in (signal.SIGTERM, signal.SIGHUP):  # a debugger may take Ctrl-C and go on
                    deadline = min(deadline, time.monotonic() + _SECONDS_TO_STOP)
            if time.monotonic() > deadline or supervision.must_end.is_set():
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
        """Leftover processes get SIGTERM and then SIGKILL. When one ends, its children may become ours."""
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
        """Our child processes, on Linux. Elsewhere we adopt no orphans."""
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
