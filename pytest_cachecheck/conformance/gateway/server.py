"""The user's gateway as a process on this machine, and one HTTP request to it."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from ...builders import BuilderError, Hung
from ...builders.child import OutputFile
from ...errors import InputError
from ...processes import ProcessTree, find_program
from ...render.text import printable

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_POLL_SECONDS = 0.05
_SECONDS_TO_STOP = 5.0
_LONGEST_ANSWER = 16 * 2**20
_LONGEST_QUOTE = 400


class Answer(NamedTuple):
    status: int
    body: bytes

    def quoted(self) -> str:
        return f"answer: {self.status} {self.body.decode(errors='replace').strip()[:_LONGEST_QUOTE]}\n"


class Server:
    def __init__(self, url: str, argv: Sequence[str]) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port or http.client.HTTP_PORT
        except ValueError as error:
            raise InputError(f"--gateway: {error}") from None
        # A gateway anywhere else could not reach the fake provider, and so would send the cases to a real one.
        if parts.scheme != "http" or self._host not in _LOOPBACK:
            raise InputError("--gateway takes a URL on this machine, such as http://127.0.0.1:4000/v1/messages")
        self._target = f"{parts.path}?{parts.query}".removesuffix("?")
        self._argv = find_program(argv)
        self._tree: ProcessTree | None = None

    @property
    def is_running(self) -> bool:
        return self._tree is not None and self._tree.process.poll() is None

    def start(self, env: Mapping[str, str], seconds: float) -> None:
        """Returns once it listens. Raises InputError."""
        self.stop()
        if self._is_listening():  # that server has its own upstream, and perhaps real keys
            raise InputError(f"port {self._port} is in use already; stop that server, or give the gateway another port")
        self.output = OutputFile()
        try:
            file = self.output.file
            self._tree = ProcessTree(self._argv, env=os.environ | env, stdin=subprocess.PIPE, stdout=file, stderr=file)
        except OSError as error:
            self.output.close()
            raise InputError(f"cannot start the gateway {self._argv[0]!r}: {error.strerror}") from None
        if not _wait_until(lambda: self._is_listening() or not self.is_running, seconds):
            raise self.unusable(f"nothing listened on port {self._port} within {seconds:g} s; see --timeout")
        if not self.is_running:
            raise self.unusable(f"the gateway's command exited with status {self._tree.process.returncode}")

    def unusable(self, why: str, answer: str = "") -> InputError:
        """Shows the gateway's output first. That may quote a key, so it stays out of the error, which is saved."""
        for line in (self.output.tail() + answer).splitlines():
            print(printable(line), file=sys.stderr)
        return InputError(why)

    def post(self, body: bytes, headers: Mapping[str, str], seconds: float) -> Answer:
        """Raises BuilderError."""
        try:
            with closing(http.client.HTTPConnection(self._host, self._port, timeout=seconds)) as connection:
                connection.request("POST", self._target, body, headers)
                response = connection.getresponse()
                return Answer(response.status, _read_within(response, seconds))
        except TimeoutError:
            fix = "if the gateway is only slow, raise --timeout"
            raise Hung("the gateway did not finish its answer in time", self.output.tail(), fix) from None
        except (OSError, http.client.HTTPException):
            fix = "pass the request on, and answer it"
            raise BuilderError("the gateway dropped the connection", self.output.tail(), fix) from None

    def stop(self) -> None:
        tree, self._tree = self._tree, None
        if tree is None:
            return
        # Asked first: a command such as `docker run` has to stop a server that is no child of its own.
        tree.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            tree.process.communicate(timeout=_SECONDS_TO_STOP)
        tree.kill()
        self.output.close()
        _wait_until(lambda: not self._is_listening(), _SECONDS_TO_STOP)

    def _is_listening(self) -> bool:
        with suppress(OSError), socket.create_connection((self._host, self._port), timeout=1):
            return True
        return False


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return holds


def _read_within(response: http.client.HTTPResponse, seconds: float) -> bytes:
    """The socket's own timeout would never end a stream that goes on sending pings."""
    deadline, body = time.monotonic() + seconds, bytearray()
    while piece := response.read1():
        body += piece
        if time.monotonic() > deadline or len(body) > _LONGEST_ANSWER:
            raise TimeoutError
    return bytes(body)
