"""Files in, Exchanges out. A reader knows how traffic is stored and never interprets a prompt."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any, TypeVar

from msgspec.structs import replace

from ..errors import InputError
from ..jsonio import slice_text, slice_value
from ..model import Exchange
from .bodies import request_body
from .content import SourceText
from .continuations import by_conversation
from .damage import EXHAUSTED, UNUSABLE, NotARecording, UnknownLayout, explain, too_much
from .formats import exchanges_in
from .formats.log import OutOfOrder
from .layouts import LOG
from .paths import value_at
from .rows import exchange_of, is_envelope
from .sources import Source, find_recordings

__all__ = [
    "NotARecording",
    "Source",
    "UnknownLayout",
    "by_conversation",
    "exchange_from",
    "find_recordings",
    "read",
    "read_together",
    "value_at",
]

T = TypeVar("T")


def read(source: Source, consume: Callable[[Iterable[Exchange]], T]) -> T:
    """Stream the source's exchanges to `consume` in the order they were sent, and return its result.

    Nearly every log is in time order, so that is assumed. If one proves not to be, `consume` is
    abandoned and called again from scratch. The iterable raises InputError after the last good
    entry of a damaged file. This function raises it, or NotARecording, when there is no good entry.
    """
    try:
        return read_together([source], lambda streams: consume(_started(streams[0])))
    except EXHAUSTED as error:
        raise too_much(error, source.name) from None


def read_together(sources: Iterable[Source], consume: Callable[[list[Iterable[Exchange]]], T]) -> T:
    """Like `read`, with an iterable for each source. Each raises its own InputError, NotARecording included."""
    sources = list(sources)
    opened: dict[Source, SourceText] = {}
    with ExitStack() as files:

        def exchanges(source: Source, reorder: bool) -> Iterator[Exchange]:
            if source not in opened:
                opened[source] = files.enter_context(SourceText(source))
            yield from exchanges_in(opened[source], reorder=reorder)

        with suppress(OutOfOrder):
            return consume([exchanges(source, False) for source in sources])
        return consume([exchanges(source, True) for source in sources])


def exchange_from(body: dict[str, Any] | str | bytes, url: str = "", **fields: Any) -> Exchange:
    """Freeze one live request. `fields` are those of Exchange.

    With a `url`, `body` is whatever was sent there, JSON or not. Without one it must be a request
    body or a log entry, and anything else raises InputError.
    """
    try:
        if url and not isinstance(body, dict):
            sliced, unreadable = request_body(body)
            return Exchange(sliced, url, unreadable=unreadable, **fields)
        entry = slice_value(body) if isinstance(body, dict) else slice_text(body)
        return replace(Exchange(entry, url) if url or not is_envelope(entry) else exchange_of(entry, LOG), **fields)
    except (*UNUSABLE, TypeError) as error:
        raise InputError(f"cannot use the request: {explain(error)}") from None


def _started(stream: Iterable[Exchange]) -> Iterator[Exchange]:
    """Read as far as the first exchange, so that `consume` never meets NotARecording."""
    exchanges = iter(stream)
    return chain(list(islice(exchanges, 1)), exchanges)
