"""Files in, Exchanges out. A reader knows how traffic is stored and never interprets a prompt."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from ..model import Exchange
from .content import Content
from .damage import NotARecording
from .formats import exchanges_in
from .log import OutOfOrder, exchange_from
from .sources import Source, find_recordings

__all__ = ["NotARecording", "Source", "exchange_from", "find_recordings", "read"]

T = TypeVar("T")


def read(source: Source, consume: Callable[[Iterable[Exchange]], T]) -> T:
    """Stream the source's exchanges to `consume` in the order they were sent, and return its result.

    Nearly every log is in time order, so that is assumed. If one proves not to be, `consume` is
    abandoned and called again from scratch. The iterable raises InputError after the last good
    entry of a damaged file. This function raises it, or NotARecording, when there is no good entry.
    """
    with Content(source) as content:
        try:
            return consume(_started(exchanges_in(content, reorder=False)))
        except OutOfOrder:
            pass  # retried below, once the traceback has let go of the first attempt's memory
        return consume(_started(exchanges_in(content, reorder=True)))


def _started(exchanges: Iterator[Exchange]) -> Iterator[Exchange]:
    """Read as far as the first exchange, so that `consume` never meets NotARecording."""
    return chain(list(islice(exchanges, 1)), exchanges)
