"""From a log's entries in file order to its responses, each once and in time order."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import inf
from operator import itemgetter
from typing import IO, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ...jsonio import Body, dumps, slice_text
from ...model import Exchange
from ..content import SourceText
from ..counts import against_convention
from ..entries import Layout
from ..layouts import CARRIERS_TIME
from ..repeats import Mention, corrected, corrections_for, responses_in
from ..rows import exchange_of
from ..sessions import Context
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
    context: Context

    def __call__(self) -> Exchange:
        name = self.content.source.name
        return exchange_of(self.entry(), self.layout, self.request, self.line, name, self, self.size, self.context)

    def entry(self) -> Body:
        entry = slice_text(self.content.read_at(self.offset, self.size))
        if self.logged:
            entry[CARRIERS_TIME] = self.logged
        return entry


class _SetAside(Struct, frozen=True, gc=False):
    """Where an entry that has no place of its own waits in a temporary file."""

    file: IO[bytes]
    offset: int
    size: int
    layout: Layout
    request: int
    line: int | None
    name: str

    def __call__(self) -> Exchange:
        return exchange_of(self.entry(), self.layout, self.request, self.line, self.name)

    def entry(self) -> Body:
        self.file.seek(self.offset)
        return slice_text(self.file.read(self.size))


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
    index: list[tuple[float, Place | _SetAside, Exchange | None]] = []
    mentions, unconventional, time, all_timed = [], set(), -inf, True
    for exchange, layout, place in entries:
        all_timed &= exchange.time is not None
        time = time if exchange.time is None else exchange.time  # an untimed entry stays behind its neighbour
        stored = place or _set_aside(exchange, layout, unpacked := unpacked or content.temporary_file(), content)
        # Usage alone is small, and slow to work out again.
        index.append((time, stored, replace(exchange, entry=None) if exchange.usage_only else None))
        if exchange.identity:
            mentions.append(Mention.of(exchange, stored))
        if exchange.reply and exchange.reply.breaks_convention:
            unconventional.add(_writer(exchange))
    corrections = corrections_for(responses_in(mentions))[0]
    del mentions
    if all_timed and all(a[0] >= b[0] for a, b in pairwise(index)) and index and index[0][0] > time:
        index.reverse()  # newest first, so within one second too
    index.sort(key=itemgetter(0))
    for _, stored, usage_alone in index:
        if (reply := corrections.get(stored.request)) is None and stored.request in corrections:
            continue
        exchange = replace(usage_alone, entry=stored.entry()) if usage_alone else stored()
        exchange = corrected(exchange, reply) if reply else exchange
        if unconventional and exchange.reply and _writer(exchange) in unconventional:
            exchange = replace(exchange, reply=against_convention(exchange.reply))
        yield exchange


def _writer(exchange: Exchange) -> tuple[object, ...]:
    """One entry that breaks a library's convention shows how its writer counts in the other entries too."""
    span = exchange.identity and exchange.identity.span
    return exchange.reply and exchange.reply.convention, exchange.model, span and span.name


def _set_aside(exchange: Exchange, layout: Layout, file: IO[bytes], content: SourceText) -> _SetAside:
    offset, size = file.tell(), file.write(dumps(exchange.entry))
    return _SetAside(file, offset, size, layout, exchange.request, exchange.line, content.source.name)
