"""From a log's entries in file order to its responses, each once and in time order."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from math import inf
from operator import itemgetter
from typing import IO, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ...jsonio import dumps, slice_text
from ...model import Exchange
from ..content import SourceText
from ..counts import against_convention
from ..entries import Layout
from ..layouts import CARRIERS_TIME
from ..repeats import Mention, corrected, corrections_for, responses_in
from ..rows import exchange_of
from .format import NeedsWholeFile


class Place(Struct, frozen=True, gc=False):
    """Where an entry is in its file. Calling it reads the entry again."""

    content: SourceText
    offset: int
    size: int
    logged: str | None
    layout: Layout
    request: int
    line: int | None

    def __call__(self) -> Exchange:
        entry = slice_text(self.content.read_at(self.offset, self.size))
        if self.logged:
            entry[CARRIERS_TIME] = self.logged
        return exchange_of(entry, self.layout, self.request, self.line, self.content.source.name, self, self.size)


Entry: TypeAlias = tuple[Exchange, Layout, Place | None]
"""One that came out of an export or a table has no place of its own."""


def as_they_come(entries: Iterable[Entry]) -> Iterator[Exchange]:
    """Raises NeedsWholeFile at the first entry that `in_time_order` might treat otherwise."""
    latest, seen = -inf, set[int]()
    for exchange, _, _ in entries:
        if exchange.time is not None:
            if exchange.time < latest:
                raise NeedsWholeFile
            latest = exchange.time
        if identity := exchange.identity:
            if identity.span or not seen.isdisjoint(ids := list(map(hash, identity.ids))):
                raise NeedsWholeFile
            seen.update(ids)
        if exchange.reply and exchange.reply.breaks_convention:
            raise NeedsWholeFile
        yield exchange


def in_time_order(entries: Iterable[Entry], content: SourceText) -> Iterator[Exchange]:
    """Sort an index and read each entry again, since the log itself may not fit in memory."""
    unpacked: IO[bytes] | None = None
    index: list[tuple[float, int, Callable[[], Exchange]]] = []
    mentions, unconventional, time, all_timed = [], set(), -inf, True
    for exchange, layout, place in entries:
        all_timed &= exchange.time is not None
        time = time if exchange.time is None else exchange.time  # an untimed entry stays behind its neighbour
        read = place or _set_aside(exchange, layout, unpacked := unpacked or content.temporary_file(), content)
        index.append((time, exchange.request, read))
        if exchange.identity:
            mentions.append(Mention.of(exchange, read))
        if exchange.reply and exchange.reply.breaks_convention:
            unconventional.add(_writer(exchange))
    corrections = corrections_for(responses_in(mentions))[0]
    del mentions
    if all_timed and all(a[0] >= b[0] for a, b in pairwise(index)) and index and index[0][0] > time:
        index.reverse()  # newest first, so within one second too
    index.sort(key=itemgetter(0))
    for _, request, read in index:
        if request not in corrections:
            exchange = read()
        elif reply := corrections[request]:
            exchange = corrected(read(), reply)
        else:
            continue
        if unconventional and exchange.reply and _writer(exchange) in unconventional:
            exchange = replace(exchange, reply=against_convention(exchange.reply))
        yield exchange


def _writer(exchange: Exchange) -> tuple[object, ...]:
    """One entry that breaks a library's convention shows how its writer counts in the other entries too."""
    span = exchange.identity and exchange.identity.span
    return exchange.reply and exchange.reply.convention, exchange.model, span and span.name


def _set_aside(exchange: Exchange, layout: Layout, file: IO[bytes], content: SourceText) -> Callable[[], Exchange]:
    offset, size = file.tell(), file.write(dumps(exchange.entry))
    return partial(_read_back, file, offset, size, layout, exchange.request, exchange.line, content.source.name)


def _read_back(
    file: IO[bytes], offset: int, size: int, layout: Layout, request: int, line: int | None, name: str
) -> Exchange:
    file.seek(offset)
    return exchange_of(slice_text(file.read(size)), layout, request, line, name)
