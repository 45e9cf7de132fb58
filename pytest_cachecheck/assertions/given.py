"""Reads what a test hands to an assertion: bodies in any of their forms, or a path."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from msgspec.structs import replace

from ..audit import Audit, Mode, Turn
from ..capture.arguments import body_for
from ..config import Settings
from ..conformance.raw import decode_blocks
from ..dialects import is_model_request
from ..errors import InputError
from ..jsonio import thaw
from ..model import Exchange
from ..readers import NotARecording, exchange_from, find_recordings, read

RequestBody: TypeAlias = Mapping[str, Any] | str | bytes
Requests: TypeAlias = RequestBody | Iterable[RequestBody] | os.PathLike[str]


class SentRequest(dict[str, Any]):
    """The body of a watched request. It remembers where it went, since some platforms name the model only there."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(thaw(exchange.body))
        self.exchange = exchange

    @property
    def url(self) -> str:
        return self.exchange.url

    @property
    def origin(self) -> str | None:
        """`file:line` of the code that sent it."""
        return self.exchange.origin


def exchanges_of(requests: object, url: str) -> Iterator[Exchange]:
    """Each body is frozen as it is reached, so a generator may yield one growing object. Raises InputError."""
    several = isinstance(requests, Iterable) and not isinstance(requests, Mapping | str | bytes | bytearray)
    bodies: Any = requests if several else [requests]
    for number, body in enumerate(bodies):
        exchange = _exchange(body, url)
        # A log entry may be of other traffic. A bare body was meant as a request, and must not pass unread.
        if exchange.url == url and not (exchange.body and is_model_request(exchange.body)):
            raise InputError(f"request {number + 1} has no list of `messages`")
        yield replace(exchange, request=number)


def turns_of(requests: object, url: str, settings: Settings, mode: Mode) -> list[Turn]:
    """Each request to a model, in the light of those before it. Raises InputError."""

    def turns(exchanges: Iterable[Exchange]) -> list[Turn]:
        return list(filter(None, map(Audit(settings, mode).add, exchanges)))

    if not isinstance(requests, os.PathLike):
        return turns(exchanges_of(requests, url))
    found = []
    for source in find_recordings([requests]):
        with suppress(*[] if source.named else [NotARecording]):
            found += read(source, turns)
    return found


def _exchange(body: object, url: str) -> Exchange:
    if isinstance(body, Exchange):
        return body
    if isinstance(body, Mapping):
        exchange = _from_arguments(body, url)
        return (
            replace(body.exchange, body=exchange.body, url=url or body.url)
            if isinstance(body, SentRequest)
            else exchange
        )
    if not isinstance(body, str | bytes | bytearray):
        raise InputError(f"a request is a dict, JSON text or bytes, not {type(body).__name__}")
    if isinstance(body, str) and not body.lstrip().startswith("{"):
        raise InputError("a str must be the JSON text of one request; name a file with a pathlib.Path")
    exchange = exchange_from(body if isinstance(body, str) else bytes(body))
    return replace(exchange, url=url) if url else exchange


def _from_arguments(arguments: Mapping[str, Any], url: str) -> Exchange:
    if "modelId" in arguments and "body" in arguments:  # boto3's invoke_model
        return _exchange(arguments["body"], url or f"/model/{arguments['modelId']}/invoke")
    if "extra_body" not in arguments:
        with suppress(InputError):  # nearly every body is plain data, and needs no walk through it
            return exchange_from(decode_blocks(dict(arguments)), url)
    try:
        return exchange_from(decode_blocks(body_for(arguments)), url)
    except TypeError as error:
        raise InputError(f"the request cannot be written as JSON: {error}") from None
    except RecursionError:
        raise InputError("the request cannot be written as JSON: it contains itself, or nests too deeply") from None
