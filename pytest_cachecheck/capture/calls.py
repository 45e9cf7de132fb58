"""What the hooks in clients and mocks write down. They only take notes: parsing and judging come afterwards."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from xxhash import xxh3_128_intdigest

from ..dialects import address_of, may_hold_request, names_model_endpoint, route
from ..dialects.messages import mentions_marker
from ..jsonio import dumps, loads
from ..model import Caller
from ..paths import is_installed
from ..readers import batches
from ..readers.bodies import request_body
from ..recording.rewriting import uncompressed
from ..wall_clock import shown_time

_STANDARD_LIBRARY = Path(os.__file__).parent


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
    return not (is_installed(path) or filename.startswith("<") or path.is_relative_to(_STANDARD_LIBRARY))


# The statuses that the SDKs retry, besides 5xx.
_RETRIED = frozenset({408, 409, 429})
_APP_UNDER_TEST = "://testserver/"  # in the test clients of Starlette and Django
_PIECE_BYTES = 16_384


class Played(NamedTuple):
    """The recorded request whose response a cassette played."""

    cassette: str
    body: Any


class WatchedCall:
    """One request, however many attempts and layers of clients it took. A mock of an SDK's method has no URL."""

    def __init__(self, url: str, body: bytes, caller: Caller | None = None, *, unread: str | None = None) -> None:
        self.url = url
        self._pieces = [body]
        self.caller = caller
        self.unread = unread
        """A description of the call, if its body could not be copied."""
        self.names_provider = False
        """A header says whose API it is, or the name of the mock does."""
        self.to_own_function = False
        """The mock is named for a function of the application's, which may be the one that adds the markers."""
        self.line = calling_line()
        self.time = shown_time()
        self.example = hypothesis_example()
        self.in_flight = False
        self.status: int | None = None
        self.reply: list[bytes] = []
        self.played: Played | None = None

    @property
    def body(self) -> bytes:
        return b"".join(self._pieces)

    def share(self, known: dict[int, bytes]) -> None:
        """Keep only the pieces that no earlier body has, or a loop would hold the square of its length."""
        body = self.body
        pieces = (body[start : start + _PIECE_BYTES] for start in range(0, len(body), _PIECE_BYTES))
        self._pieces = [known.setdefault(xxh3_128_intdigest(piece), piece) for piece in pieces]

    @property
    def is_batch(self) -> bool:
        if self.url:
            return batches.is_batch(self.url)
        return any(piece.startswith(b'{"requests"') for piece in self._pieces[:1])

    @property
    def is_responses(self) -> bool:
        dialect = address_of(self.url).dialect
        return dialect is not None and dialect.continues is not None

    @cached_property
    def batched(self) -> list[bytes]:
        """The bodies of a batch's requests."""
        return list(map(dumps, batches.requests_in(request_body(self.body)[0])))

    @cached_property
    def is_for_provider(self) -> bool:
        """An application's own chat route takes a model and messages too, but has no use for markers."""
        address = address_of(self.url)
        is_known_host = address.platform is not None and address.platform.name != "gateway"
        is_known_url = is_known_host or address.counts_tokens or self.is_batch or names_model_endpoint(self.url)
        if self.names_provider or (is_known_url and _APP_UNDER_TEST not in self.url):
            return True
        body = request_body(self.body)[0] or {}
        routed = (
            route(self.url, body) if not self.url or (self.is_responses and _APP_UNDER_TEST not in self.url) else None
        )
        is_known_model = routed is not None and routed.facts.family != "unknown"
        if routed and self.to_own_function and routed.facts.family == "claude":
            is_known_model = False
        return is_known_model or "modelId" in body or "anthropic_version" in body or mentions_marker(body)

    @property
    def may_be_for_gateway(self) -> bool:
        """A call that is not known to be a provider's may be for a gateway, which looks like the application."""
        return bool(self.url) and _APP_UNDER_TEST not in self.url and b"claude" in self.body


class CallLog:
    """Safe to share between threads, since each change is one operation on a list or a dict."""

    def __init__(self) -> None:
        self.calls: list[WatchedCall] = []
        self._may_be_retried: dict[tuple[str, bytes], WatchedCall] = {}
        self._pieces: dict[int, bytes] = {}

    def begin(self, call: WatchedCall, within: WatchedCall | None) -> None:
        """`within` is the call in flight, if this one is made to answer it."""
        retried = self._may_be_retried.pop((call.url, call.body), None) if self._may_be_retried else None
        # Neither an app in this process, such as a gateway under a test client, nor a spy is the provider.
        for replaced in filter(None, (retried, within or self._passed_on_as(call))):
            with suppress(ValueError):  # it has made a call before, or an outer watch has it
                self.calls.remove(replaced)
        call.share(self._pieces)
        self.calls.append(call)

    def end(self, url: str, call: WatchedCall) -> None:
        if not call.unread and (call.status is None or call.status in _RETRIED or call.status >= 500):
            self._may_be_retried[url, call.body] = call

    def _passed_on_as(self, call: WatchedCall) -> WatchedCall | None:
        """A spy on `messages.stream` has returned by the time that its request is sent."""
        for last in self.calls[-1:]:
            with suppress(ValueError, LookupError, TypeError):
                if call.url and not last.url and _history_in(last.body) == _history_in(call.body):
                    return last
        return None


def _history_in(body: bytes) -> object:
    request = loads(body)
    return request["messages" if "messages" in request else "input"]


logs: list[CallLog] = []
"""The open watches. Only the innermost listens, so a conformance case's bad input is not held against its test."""

current_call: ContextVar[WatchedCall | None] = ContextVar("current_call", default=None)
"""A task that starts during a call inherits it, and may outlive it."""


def _call_in_flight() -> WatchedCall | None:
    call = current_call.get()
    return call if call and call.in_flight else None


@contextmanager
def in_flight(call: WatchedCall, *, resumed: bool = False) -> Iterator[None]:
    """Note a call for as long as it lasts. It is `resumed` when the coroutine that it returned is awaited."""
    listening, outer, url = logs[-1:], current_call.get(), call.url
    if listening and not resumed:
        listening[0].begin(call, _call_in_flight())
    call.status, call.in_flight = None, True
    current_call.set(call)
    try:
        yield
    except Exception as error:
        call.status = status_of(error) or call.status
        raise
    finally:
        current_call.set(outer)  # `reset` raises when an abandoned coroutine is closed from another context
        call.in_flight = False
        for log in listening:
            log.end(url, call)


@contextmanager
def sending(url: str, content: bytes | None, headers: object) -> Iterator[WatchedCall | None]:
    """Note an HTTP request while it is in flight. Gives None if it cannot be a request to a model."""
    call, outer = posted(url, content, headers) if logs else None, _call_in_flight()
    if call is None or (outer and call.unread):
        yield None
    elif outer and outer.body == call.body:
        # One client on top of another, a redirect, or an in-process proxy: the inner one is nearer the provider.
        outer.url, outer.caller, outer.names_provider = url, call.caller, call.names_provider
        yield outer
    else:
        with in_flight(call):
            yield call


def posted(url: str, content: bytes | None, headers: object) -> WatchedCall | None:
    """`content` is None for a body that could not be copied."""
    if content == b"":
        return None
    fields, unread = _lowered(headers), None
    if content is None:
        unread = "a request whose body is a stream or an object that cannot be copied"
    elif "content-encoding" in fields:
        content = uncompressed(content) or content
        if not content.lstrip().startswith(b"{"):
            unread = "a request compressed with something other than gzip, deflate or Zstandard"
    if not (names_model_endpoint(url) if unread else may_hold_request(content or b"", url)):
        return None
    call = WatchedCall(url, content or b"", Caller.of(fields), unread=unread)
    call.names_provider = "anthropic-version" in fields
    return call


def status_of(result: Any) -> int | None:
    """The HTTP status of any client's response, or of its error."""
    while isinstance(result, tuple):  # botocore's endpoint gives ((response, parsed), error)
        result = result[0]
    status = getattr(result, "status_code", None) or getattr(result, "status", None)
    return status if isinstance(status, int) else None


def caller_of(headers: object) -> Caller:
    return Caller.of(_lowered(headers))


def _lowered(headers: object) -> dict[str, str]:
    pairs = headers.items() if isinstance(headers, Mapping) else ()
    return {_text(name).lower(): _text(value) for name, value in pairs}


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
