"""Opens sources and streams their exchanges, starting afresh if a file cannot be taken entry by entry."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import TypeVar

from ..model import Exchange
from .content import SourceText
from .damage import EXHAUSTED, too_much
from .formats import exchanges_in
from .formats.format import NeedsWholeFile
from .repeats import corrected, digest_of_id
from .sources import Overlap, Source

T = TypeVar("T")


def read(source: Source, consume: Callable[[Iterable[Exchange]], T]) -> T:
    """Stream the source's exchanges to `consume` in the order they were sent, and return its result.

    Nearly every log is in time order and has each response once, so that is assumed. If one proves otherwise,
    `consume` is abandoned and called again from scratch. The iterable raises InputError after the last good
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

        def exchanges(source: Source, whole: bool) -> Iterator[Exchange]:
            if source not in opened:
                opened[source] = files.enter_context(SourceText(source))
            found = exchanges_in(opened[source], whole=whole)
            yield from _among_other_files(found, source.overlap) if source.overlap else found

        with suppress(NeedsWholeFile):
            return consume([exchanges(source, False) for source in sources])
        return consume([exchanges(source, True) for source in sources])


def _among_other_files(exchanges: Iterable[Exchange], overlap: Overlap) -> Iterator[Exchange]:
    for exchange in exchanges:
        if identity := exchange.identity:
            overlap.ids.extend(map(digest_of_id, identity.all_ids))
            if identity.session:
                (overlap.retold_sessions if identity.retold else overlap.own_sessions).add(identity.session)
        if exchange.request not in overlap.corrections:
            yield exchange
        elif reply := overlap.corrections[exchange.request]:
            yield corrected(exchange, reply)


def _started(stream: Iterable[Exchange]) -> Iterator[Exchange]:
    """Read as far as the first exchange, so that `consume` never meets NotARecording."""
    exchanges = iter(stream)
    return chain(list(islice(exchanges, 1)), exchanges)
