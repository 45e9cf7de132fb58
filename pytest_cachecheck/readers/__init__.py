"""Files in, Exchanges out. A reader knows how traffic is stored and never interprets a prompt."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import TypeVar

from ..model import Exchange
from .content import Content
from .damage import EXHAUSTED, NotARecording, too_much
from .formats import exchanges_in
from .formats.log import OutOfOrder, exchange_from
from .sources import Source, find_recordings

__all__ = ["NotARecording", "Source", "exchange_from", "find_recordings", "read", "read_together"]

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
    opened: dict[Source, Content] = {}
    with ExitStack() as files:

        def exchanges(source: Source, reorder: bool) -> Iterator[Exchange]:
            if source not in opened:
                opened[source] = files.enter_context(Content(source))
            yield from exchanges_in(opened[source], reorder=reorder)

        with suppress(OutOfOrder):
            return consume([exchanges(source, False) for source in sources])
        return consume([exchanges(source, True) for source in sources])


def _started(stream: Iterable[Exchange]) -> Iterator[Exchange]:
    """Read as far as the first exchange, so that `consume` never meets NotARecording."""
    exchanges = iter(stream)
    return chain(list(islice(exchanges, 1)), exchanges)
