"""Reads what a test hands to an assertion: bodies in any of their forms, or paths."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from itertools import chain, islice, tee
from typing import Any, Self, TypeAlias

from msgspec.structs import replace

from ..builders.raw import decode_blocks
from ..capture.arguments import body_for, invoke_url
from ..capture.sent import SentBody
from ..config import Settings
from ..dialects import address_of, history_of, is_model_request
from ..engine.audit import Audit, audit
from ..engine.files import check_paths
from ..errors import InputError
from ..jsonio import Body
from ..model import Exchange, Report
from ..readers.damage import NotARecording
from ..readers.live import exchange_from
from ..readers.reading import read
from ..readers.sources import find_recordings
from ..rules import Mode, Turn

RequestBody: TypeAlias = Mapping[str, Any] | str | bytes
Requests: TypeAlias = RequestBody | Iterable[RequestBody] | os.PathLike[str] | Iterable[os.PathLike[str]]


class Inputs:
    """Recordings or bodies. Bodies are read once, and frozen as they are reached: a generator may edit one object."""

    def __init__(self, requests: object, url: str = "") -> None:
        is_one = isinstance(requests, Mapping | str | bytes | bytearray) or _is_mock_call(requests)
        items = iter(requests if isinstance(requests, Iterable) and not is_one else [requests])
        leading: list[Any] = list(islice(items, 1))
        if leading and isinstance(leading[0], os.PathLike):
            leading += items
        self.paths = leading if all(isinstance(item, os.PathLike) for item in leading) else []
        bodies = () if self.paths else chain(leading, items)
        self._exchanges: Iterator[Exchange] = _exchanges(bodies, url)

    def spare(self) -> Self:
        """A copy, for going through the requests a second time."""
        spare = copy(self)
        self._exchanges, spare._exchanges = tee(self._exchanges)
        return spare

    def report(self, settings: Settings, mode: Mode) -> Report:
        return check_paths(self.paths, settings, mode) if self.paths else audit(self._exchanges, settings, mode)

    def turns(self, settings: Settings, mode: Mode) -> list[Turn]:
        """Each request to a model, in the light of those before it. Raises InputError."""

        def turns_of(exchanges: Iterable[Exchange]) -> list[Turn]:
            return list(filter(None, map(Audit(settings, mode).add, exchanges)))

        turns = turns_of(self._exchanges)
        for source in find_recordings(self.paths, settings.log):
            try:
                turns += read(source, turns_of)
            except NotARecording:
                if source.named:
                    raise
        return turns


_SHARED_HISTORY = (
    "requests {} and {} hold the very same `messages` list, so they show how it ended and not what each one sent. "
    "A mock keeps its arguments without copying them: pass `cachecheck.requests`, from the `cachecheck` fixture, "
    "or copy each body as it is sent"
)


def _is_mock_call(value: object) -> bool:
    return isinstance(value, tuple) and isinstance(getattr(value, "kwargs", None), dict)


def _exchanges(bodies: Iterable[Any], url: str) -> Iterator[Exchange]:
    """Raises InputError at the end if requests share a history that was never seen to change."""
    holders: dict[int, list[tuple[int, object, object]]] = {}
    for number, body in enumerate(bodies):
        body = body.kwargs if _is_mock_call(body) else body
        exchange = _numbered(body, number, url)
        messages = body.get("messages", body.get("input")) if isinstance(body, Mapping) else None
        if isinstance(messages, list) and exchange.body:
            # The list itself is kept, or another could get its id.
            holders.setdefault(id(messages), []).append((number, messages, history_of(exchange.body)))
        yield exchange
    for (first, messages, then), *later in holders.values():
        if later and all(frozen == then for *_, frozen in later) and _holds_a_reply(messages):
            raise InputError(_SHARED_HISTORY.format(first + 1, later[0][0] + 1))


def _holds_a_reply(messages: Any) -> bool:
    """A lone question that is asked twice has no history to hide."""
    items = (item for item in messages if isinstance(item, Mapping))
    return any(item.get("role") == "assistant" or "call_id" in item for item in items)


def _numbered(body: object, number: int, url: str) -> Exchange:
    exchange = _exchange(body, url)
    # A log entry may be of other traffic. A bare body was meant as a request, and must not pass unread.
    if exchange.url == url and not (exchange.body and _has_history(exchange.body, url)):
        raise InputError(f"request {number + 1} has no list of `messages`, nor the `input` of a Responses request")
    return replace(exchange, request=number)


def _has_history(body: Body, url: str) -> bool:
    dialect = address_of(url).dialect
    return is_model_request(body) or (dialect is not None and dialect.takes_bare_text and "model" in body)


def _exchange(body: object, url: str) -> Exchange:
    if isinstance(body, Exchange):
        return body
    if isinstance(body, SentBody):  # the test may have edited it
        return replace(body.exchange, body=_from_arguments(body, url).body, url=url or body.url)
    if isinstance(body, Mapping):
        return _from_arguments(body, url)
    if isinstance(body, os.PathLike):
        raise InputError("give either paths or bodies, not both")
    if not isinstance(body, str | bytes | bytearray):
        raise InputError(f"a request is a dict, JSON text or bytes, not {type(body).__name__}")
    if isinstance(body, str) and not body.lstrip().startswith("{"):
        raise InputError("a str must be the JSON text of one request; name a file with a pathlib.Path")
    exchange = exchange_from(body if isinstance(body, str) else bytes(body))
    return replace(exchange, url=url) if url else exchange


def _from_arguments(arguments: Mapping[str, Any], url: str) -> Exchange:
    if invoked := invoke_url(arguments):
        return _exchange(arguments["body"], url or invoked)
    if "extra_body" not in arguments:
        with suppress(InputError):  # nearly every body is plain data, and needs no walk through it
            return exchange_from(decode_blocks(dict(arguments)), url)
    try:
        return exchange_from(decode_blocks(body_for(arguments)), url)
    except TypeError as error:
        raise InputError(f"the request cannot be written as JSON: {error}") from None
    except RecursionError:
        raise InputError("the request cannot be written as JSON: it contains itself, or nests too deeply") from None
