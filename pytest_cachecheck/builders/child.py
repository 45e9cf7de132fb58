"""A child process that is sent lines and answers in lines. Neither its pipes nor its log can ever block us."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO

from ..errors import InputError
from ..processes import ProcessTree
from .command import Command

_LONGEST_LINE = 64 * 2**20  # twice the largest request that the provider takes
_BUFFER = 2**20
_MOST_LINES_WAITING = 4
_LONGEST_TAIL = 4000
_EXIT_SECONDS = 1.0


class OutputFile:
    """Where a process logs. A file, unlike a pipe, never fills, and is complete by the time that an answer arrives."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._start = 0

    def tail(self) -> str:
        """The end of what has been written since this was last asked."""
        end = self.file.seek(0, os.SEEK_END)
        self.file.seek(max(self._start, end - _LONGEST_TAIL))
        self._start = end
        return self.file.read(_LONGEST_TAIL).decode(errors="replace")

    def close(self) -> None:
        self.file.close()


class Child:
    def __init__(self, command: Command, env: Mapping[str, str]) -> None:
        self.stderr = OutputFile()
        try:
            self._tree = ProcessTree(
                command.argv,
                bufsize=_BUFFER,
                cwd=command.cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr.file,
            )
        except OSError as error:
            self.stderr.close()
            raise InputError(f"cannot start the builder {command.argv[0]!r}: {error.strerror}") from None
        except InputError:
            self.stderr.close()
            raise
        self._process = self._tree.process
        _widen(self._process.stdin, self._process.stdout)
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(_MOST_LINES_WAITING)
        self._stopped = False
        threading.Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()

    def send(self, line: bytes) -> None:
        self._outgoing.put(line)

    def receive(self, seconds: float) -> bytes | None:
        """The next line; empty once the output has ended, None if there is none in time."""
        try:
            line = self._incoming.get(timeout=seconds) if seconds > 0 else None
        except Empty:
            return None
        if line == b"":
            self._incoming.put(line)  # for whoever asks next
        return line

    def stop(self, *, gently: bool) -> tuple[int, str]:
        """End it, and whatever it started. Gives its exit status and the rest of its stderr."""
        self._stopped = True
        self._outgoing.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS if gently else 0)
        status = self._tree.kill()
        with suppress(Empty):
            while True:  # the reader may be waiting for room
                self._incoming.get_nowait()
        with closing(self.stderr):
            return status, self.stderr.tail()

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:  # a child that has gone is noticed by the reader
            while line := self._outgoing.get():
                stdin.write(line)
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        with stdout:
            while line := stdout.readline(_LONGEST_LINE):
                if not self._stopped:
                    self._incoming.put(line)
            self._incoming.put(b"")


def _widen(*pipes: IO[bytes] | None) -> None:
    """So that a long line passes in one step, and neither side waits for the other at every 64 KB."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the system may allow less
            for pipe in filter(None, pipes):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _BUFFER)
