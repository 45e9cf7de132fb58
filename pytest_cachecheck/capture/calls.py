"""What the hooks in the clients write down. They only take notes: parsing and judging come afterwards."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from io import BytesIO
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from ..dialects import may_hold_request

_NOT_THE_USERS = (Path(os.__file__).parent, Path(__file__).parents[1])


def calling_line() -> tuple[str, int] | None:
    """The innermost caller outside any library. A thread that runs library code alone has none."""
    frame: FrameType | None = sys._getframe(1)
    # Beyond pytest's own frames lies only the script that started it.
    while frame and frame.f_globals.get("__package__") != "_pytest":
        if _is_users(frame.f_code.co_filename):
            return frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back
    return None


def hypothesis_example() -> object:
    """What tells the example being run from the test's others. None outside Hypothesis, and in other threads."""
    control = sys.modules.get("hypothesis.control")
    return control.current_build_context() if control and control.currently_in_test_context() else None


@cache
def _is_users(filename: str) -> bool:
    path = Path(filename)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (installed or filename.startswith("<") or any(map(path.is_relative_to, _NOT_THE_USERS)))


# The statuses that the SDKs retry, besides 5xx.
_RETRIED = frozenset({408, 409, 429})


class Played(NamedTuple):
    """The recorded request whose response a cassette played."""

    cassette: str
    body: Any


class HttpCall:
    """One request, however many attempts and layers of clients it took."""

    def __init__(self, url: str, body: bytes) -> None:
        self.url = url
        self.body = body
        self.caller = calling_line()
        self.example = hypothesis_example()
        self.in_flight = False
        self.status: int | None = None
        self.reply: list[bytes] = []
        self.played: Played | None = None


class CallLog:
    """Safe to share between threads, since each change is one operation on a list or a dict."""

    def __init__(self) -> None:
        self.calls: list[HttpCall] = []
        self._may_be_retried: dict[tuple[str, bytes], HttpCall] = {}

    def begin(self, url: str, body: bytes, within: HttpCall | None) -> HttpCall:
        """`within` is the call in flight, if this one is made to answer it."""
        if within and within.in_flight:
            # That one went to an app in this process, such as a gateway under a test client, and not to the provider.
            with suppress(ValueError):  # it has made a call before, or an outer watch has it
                self.calls.remove(within)
        call = self._may_be_retried.pop((url, body), None) if self._may_be_retried else None
        if call is None:
            call = HttpCall(url, body)
            self.calls.append(call)
        call.status, call.in_flight = None, True
        return call

    def end(self, url: str, call: HttpCall) -> None:
        call.in_flight = False
        if call.status is None or call.status in _RETRIED or call.status >= 500:
            self._may_be_retried[url, call.body] = call


logs: list[CallLog] = []
"""The open watches. Only the innermost listens, so a conformance case's bad input is not held against its test."""

current_call: ContextVar[HttpCall | None] = ContextVar("current_call", default=None)
"""A task that starts during a call inherits it, and may outlive it."""


@contextmanager
def sending(url: str, body: object) -> Iterator[HttpCall | None]:
    """Note a request for as long as it is in flight. Gives None if it cannot be a request to a model."""
    content, listening = _content(body), logs[-1:]
    if not listening or not may_hold_request(content):
        yield None
        return
    outer = current_call.get()
    if outer and outer.in_flight and outer.body == content:
        # One client on top of another, a redirect, or an in-process proxy: the inner URL is nearer the provider.
        outer.url = url
        yield outer
        return
    call = listening[0].begin(url, content, outer)
    current_call.set(call)
    try:
        yield call
    finally:
        current_call.set(outer)  # `reset` raises when an abandoned coroutine is closed from another context
        listening[0].end(url, call)


def _content(body: object) -> bytes:
    """Empty for a stream, which reading would use up."""
    if isinstance(body, str):
        return body.encode(errors="surrogatepass")
    if isinstance(body, BytesIO):
        return body.getvalue()
    return bytes(body) if isinstance(body, bytes | bytearray) else b""
