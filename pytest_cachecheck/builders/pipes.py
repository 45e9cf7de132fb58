"""Lines to and from a child process. A child that stops reading, or never stops writing, cannot block us."""

import os
import select
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO, Protocol

_LONGEST_LINE = 64 * 2**20  # twice the largest request that the provider takes
_PIPE_BYTES = 2**20
_READ_BYTES = 2**16
_MOST_LINES_WAITING = 4
_MOST_MILLISECONDS = 2**31 - 1  # that `poll` takes


class Pipes(Protocol):
    def send(self, line: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """The next line; empty once the output has ended, None if there is none in time."""

    def end_input(self) -> None: ...

    def close(self) -> None:
        """For when the child has ended."""


def open_pipes(stdin: IO[bytes], stdout: IO[bytes]) -> Pipes:
    """Threads work everywhere, but waking them takes a fifth of a replay of short requests."""
    return PolledPipes(stdin, stdout) if hasattr(select, "poll") else ThreadedPipes(stdin, stdout)


class PolledPipes:
    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._unsent, self._unread = bytearray(), bytearray()
        os.set_blocking(stdin.fileno(), False)
        if sys.platform == "linux":
            import fcntl

            # So that a long line passes in one step, and neither side waits for the other at every 64 KB.
            with suppress(OSError):  # the system may allow less
                for pipe in (stdin, stdout):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def send(self, line: bytes) -> None:
        self._unsent += line
        self._write()

    def receive(self, seconds: float) -> bytes | None:
        if seconds <= 0:
            return None
        deadline, unread, searched = time.monotonic() + seconds, self._unread, 0
        while not (end := unread.find(b"\n", searched) + 1):
            if not self._wait_for_output(deadline):
                return None
            searched = len(unread)
            unread += os.read(self._stdout.fileno(), _READ_BYTES)
            if len(unread) == searched or len(unread) > _LONGEST_LINE:
                end = len(unread)
                break
        line = bytes(unread[:end])
        del unread[:end]
        return line

    def end_input(self) -> None:
        self._stdin.close()

    def close(self) -> None:
        self._stdout.close()

    def _wait_for_output(self, deadline: float) -> bool:
        """Meanwhile, what is still unsent is written as the child makes room for it."""
        while (seconds := deadline - time.monotonic()) > 0:
            waiting = select.poll()
            waiting.register(self._stdout, select.POLLIN)
            if self._unsent:
                waiting.register(self._stdin, select.POLLOUT)
            ready = dict(waiting.poll(min(seconds * 1000, _MOST_MILLISECONDS)))
            if self._stdin.fileno() not in ready:
                return bool(ready)
            self._write()
        return False

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._stdin.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # a child that has gone is noticed by reading
            self._unsent.clear()


class ThreadedPipes:
    """For Windows, which cannot poll a pipe."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(_MOST_LINES_WAITING)
        self._is_ending = False
        threading.Thread(target=self._write, args=(stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(stdout,), daemon=True).start()

    def send(self, line: bytes) -> None:
        self._outgoing.put(line)

    def receive(self, seconds: float) -> bytes | None:
        try:
            line = self._incoming.get(timeout=seconds) if seconds > 0 else None
        except Empty:
            return None
        if line == b"":
            self._incoming.put(line)  # for whoever asks next
        return line

    def end_input(self) -> None:
        self._is_ending = True
        self._outgoing.put(b"")

    def close(self) -> None:
        with suppress(Empty):
            while True:  # the reader may be waiting for room
                self._incoming.get_nowait()

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:  # a child that has gone is noticed by the reader
            while line := self._outgoing.get():
                stdin.write(line)
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        with stdout:
            while line := stdout.readline(_LONGEST_LINE):
                if not self._is_ending:
                    self._incoming.put(line)
            self._incoming.put(b"")
