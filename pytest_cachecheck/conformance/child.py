"""A child process that trades lines, and that can neither block nor outlive us. It knows no protocol."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO

from ..errors import InputError
from .command import Command

_LONGEST_LINE = 64 * 2**20  # twice the largest request that the provider takes
_BUFFER = 2**20
_STDERR_TAIL = 4000
_EXIT_SECONDS = 1.0


class Child:
    def __init__(self, command: Command, env: Mapping[str, str]) -> None:
        # A file, unlike a pipe, never fills, and is complete by the time that an answer arrives.
        self._stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._stderr_start = 0
        try:
            self._process = subprocess.Popen(
                command.argv,
                bufsize=_BUFFER,
                cwd=command.cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
            )
        except OSError as error:
            self._stderr.close()
            raise InputError(f"cannot start the builder {command.argv[0]!r}: {error.strerror}") from None
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(maxsize=4)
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

    def stderr(self) -> str:
        """The end of what it has written there since this was last asked."""
        end = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(self._stderr_start, end - _STDERR_TAIL))
        self._stderr_start = end
        return self._stderr.read(_STDERR_TAIL).decode(errors="replace")

    def stop(self, *, gently: bool) -> tuple[int, str]:
        """End it, and whatever it started. Gives its exit status and the rest of its stderr."""
        self._stopped = True
        self._outgoing.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS if gently else 0)
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        with suppress(Empty):
            while True:  # the reader may be waiting for room
                self._incoming.get_nowait()
        with self._stderr:
            return self._process.wait(), self.stderr()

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
