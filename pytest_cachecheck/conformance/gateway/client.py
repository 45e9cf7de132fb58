"""Sends a case to a gateway as a good client would, and finds what reached the provider for it."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from http import HTTPStatus
from itertools import count
from typing import Literal

from msgspec import Struct

from ... import dialects
from ...builders import Builder, BuilderError, BuilderInput, Built, Timeout, Unsupported
from ...builders.interface import Interface
from ...builders.process import script_among
from ...builders.raw import as_blocks, raw_blocks
from ...config import Settings
from ...engine.audit import Audit
from ...errors import InputError
from ...jsonio import Json, dumps, thaw
from ...model import Dialect, Exchange, Prompt
from ...provider.server import CacheServer
from ...reference import place_breakpoints
from ...rules import tagged
from ..blocks import Input
from ..cases import REQUIRED_FIELDS
from ..judging import MODE
from .server import Answer, Server

_HEADERS = {"content-type": "application/json", "anthropic-version": "2023-06-01"}
_CREDENTIALS = {"x-api-key": "dummy", "authorization": "Bearer dummy"}
_REFUSALS = (400, 403, 404, 413, 415, 422, 501)
"""Statuses by which a gateway says that it does not take a request, as opposed to having failed."""
_STARTING = (502, 503)
_SECONDS_BETWEEN_TRIES = 0.25
_START_FACTOR = 6
_OUTLIVES_EVERY_ENTRY = 24 * 3600
_FIX = "pass the request on with its markers, and its answer back"
_NOT_CONNECTED = (
    "a plain request to the gateway did not reach the fake provider. The gateway must take its upstream from a "
    "variable such as ANTHROPIC_BASE_URL; give its key with --header, and its name for a Claude model with --model"
)


class Manner(Struct, frozen=True):
    """How the client sends a conversation."""

    markers: Literal["placed", "the case's", "none"] = "placed"
    streams: bool = False
    marks_result_parts: bool = False
    """In chat, a result's marker is on its last part, and not on its message."""


class Call(Struct, frozen=True):
    """One request, as both ends saw it."""

    prompt: Prompt
    """What the client sent."""
    answer: Answer
    arrivals: list[Exchange]
    """A gateway that retries or hedges may return any of the answers."""


class Gateway(Builder):
    """The client and the gateway together are the builder."""

    follows_clock = False
    last_call: Call

    def __init__(
        self, url: str, argv: Sequence[str], timeout: Timeout, *, headers: Mapping[str, str], model: str | None
    ) -> None:
        """`headers` has names in lower case. `model` replaces the name in every case."""
        super().__init__(timeout, Interface())
        self._server = Server(url, argv)
        self.dialect = _dialect_at(url)
        self.source = script_among(argv)
        self.manner = Manner()
        self.sent: Json = {}
        """The latest request, as the client sent it."""
        self._headers = _HEADERS | ({} if _CREDENTIALS.keys() & headers else _CREDENTIALS) | dict(headers)
        self.model = model
        self._serials = count()
        self._hash_seed = 1
        self._running = ExitStack()
        self._provider = self._running.enter_context(CacheServer())
        self._provider.script(latency=0)
        self._provider.provider.runaway.is_one_test = False  # so there is no limit on the number of cases
        self._running.callback(self._server.stop)

    def begin(self, manner: Manner) -> None:
        """A new conversation, on an empty cache, so that its usage has both writes and reads."""
        self.manner = manner
        self._provider.advance(_OUTLIVES_EVERY_ENTRY, app_clock=False)

    def load(self, clock: float | None) -> Interface:
        if not self._server.is_running:
            self.restart(self._hash_seed)
        return self.interface

    def restart(self, hash_seed: int) -> None:
        self._hash_seed, seconds = hash_seed, self.timeout.timeout * _START_FACTOR
        deadline = time.monotonic() + seconds
        self._server.start(self._provider.env | {"PYTHONHASHSEED": str(hash_seed)}, seconds)
        greeting = REQUIRED_FIELDS | {"messages": [{"role": "user", "content": f"Hello {hash_seed}."}]}
        while True:  # a gateway may listen before it is ready, and so may a container's port
            try:
                answer, arrivals = self._send(greeting, seconds)
                if arrivals:
                    return
                shown, may_be_starting = answer.quoted(), answer.status in _STARTING
            except BuilderError as error:
                shown, may_be_starting = f"{error.output}{error.message}", self._server.is_running
            if not may_be_starting or time.monotonic() > deadline:
                raise self._server.unusable(_NOT_CONNECTED, shown)
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def close(self) -> None:
        self._running.close()

    def build_within(self, call: BuilderInput, seconds: float) -> Built:
        body = self._spelled(call.request)
        prompt = _prompt_of_a_good_request(body, self.dialect)
        self._server.output.tail()  # what earlier requests logged is not this one's
        try:
            answer, arrivals = self._send(body, seconds)
            if not arrivals:
                raise self._why_nothing_arrived(body, prompt, answer, seconds)
        except BuilderError:
            if Input(call.request).has_blanks:
                raise Unsupported("the gateway takes no empty content, and nor does the provider") from None
            raise
        arrivals = _most_alike(arrivals, prompt)
        upstream = arrivals[-1]
        if answer.status != HTTPStatus.OK and not upstream.failed:
            raise self._failure(f"the provider answered, but the gateway gave a {answer.status}", answer)
        self.last_call = Call(prompt, answer, arrivals)
        return Built(thaw(upstream.body), upstream.url, caller=upstream.caller)

    def _spelled(self, request: Json) -> Json:
        if raw_blocks(request["messages"]):
            raise Unsupported("a client sends no raw blocks")
        if self.manner.markers == "placed":
            request = place_breakpoints(request)
        if self.dialect.from_messages is None:
            return request | {"stream": True} if self.manner.streams else request
        try:
            body = self.dialect.from_messages(request)
        except ValueError as reason:
            raise Unsupported(str(reason)) from None
        if self.manner.marks_result_parts:
            body["messages"] = list(map(_with_marker_on_a_part, body["messages"]))
        return body | {"stream": True, "stream_options": {"include_usage": True}} if self.manner.streams else body

    def _send(self, body: Json, seconds: float) -> tuple[Answer, list[Exchange]]:
        # No two requests are the same, so that a gateway's own cache of answers has none to give.
        max_tokens = body["max_tokens"] and body["max_tokens"] + next(self._serials)
        self.sent = body | {"model": self.model or body["model"], "max_tokens": max_tokens}
        log = self._provider.request_log.exchanges
        log.clear()
        answer = self._server.post(dumps(self.sent), self._headers, seconds)
        return answer, [it for it in log.copy() if not dialects.address_of(it.url).counts_tokens]

    def _why_nothing_arrived(self, body: Json, prompt: Prompt, answer: Answer, seconds: float) -> Exception:
        """A gateway may refuse a model or a kind of content. That is a fault of caching only if markers cause it."""
        if answer.status == HTTPStatus.OK:
            return Unsupported("the gateway answered without asking the provider")
        if prompt.breakpoints and self._send(dialects.strip_markers(body, self.dialect.usual_path), seconds)[1]:
            self.sent = body  # the request to show is the marked one
            return self._failure(f"the gateway gives a {answer.status}, but only if there are markers", answer)
        if answer.status in _REFUSALS:
            return Unsupported(f"the answer is a {answer.status}, whatever is marked")
        return self._failure(f"the gateway gave a {answer.status}, and sent nothing on", answer)

    def _failure(self, message: str, answer: Answer) -> BuilderError:
        return BuilderError(message, self._server.output.tail() + answer.quoted(), _FIX)


def _dialect_at(url: str) -> Dialect:
    address = dialects.address_of(url)
    if address.dialect is None or address.endpoint is None or address.endpoint.name not in ("messages", "chat"):
        raise InputError("the gateway's URL must end in /messages or /chat/completions, which says what to send it")
    return address.dialect


def _prompt_of_a_good_request(body: Json, dialect: Dialect) -> Prompt:
    """Raises Unsupported for a request that is at fault before any gateway has touched it."""
    turn = Audit(Settings(), MODE).add(Built(body, dialect.usual_path).exchange())
    if turn is None:
        raise Unsupported("it is no request to Claude")
    if fault := next((it.rule for it in turn.findings if it.rule not in tagged("unmarked")), None):
        raise Unsupported(f"a good client would not send it, as it breaks {fault}")
    if dialect.translated and "cache_control" in body:
        raise Unsupported("chat has no agreed form for a top-level marker")
    if dialect.translated and any(block.kind == "tool_use" for block in turn.prompt.blocks[-1:]):
        raise Unsupported("a good client would not send it, as chat wants every call answered")
    return turn.prompt


def _with_marker_on_a_part(message: Json) -> Json:
    if message["role"] != "tool" or "cache_control" not in message:
        return message
    *parts, last = as_blocks(message["content"])
    bare = {key: value for key, value in message.items() if key != "cache_control"}
    return bare | {"content": [*parts, last | {"cache_control": message["cache_control"]}]}


def _most_alike(arrivals: list[Exchange], sent: Prompt) -> list[Exchange]:
    """A gateway may make calls of its own, for a guardrail or a health check."""
    own = {block.across_dialects for block in sent.blocks}

    def shared_blocks(arrival: Exchange) -> int:
        route = dialects.route(arrival.url, arrival.body or {})
        blocks = dialects.parse(route, arrival.body or {}).blocks if route else ()
        return len(own.intersection(block.across_dialects for block in blocks))

    shares = list(map(shared_blocks, arrivals))
    return [arrival for arrival, share in zip(arrivals, shares, strict=True) if share == max(shares)]
