"""From a log's entries in file order to its responses, each once and in time order."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import inf
from operator import attrgetter
from typing import IO, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ...model import Exchange, Reply
from ..content import SourceText
from ..counts import against_convention
from ..entries import Layout
from ..repeats import ROUNDING, Mention, Response, corrected, corrections_for, responses_in
from .format import NeedsWholeFile
from .places import Place, SetAside, set_aside

WINDOW = 2048
"""By how many entries a log may be out of order before all of it must be indexed."""


Entry: TypeAlias = tuple[Exchange, Layout, Place | None]
"""An entry that came out of an export or a table has no Place."""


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


class _Held(Struct, frozen=True, gc=False):
    """What is kept of an entry while others may yet come before it, or repeat it."""

    time: float
    stored: Place | SetAside
    usage_alone: Exchange | None
    """The exchange of a row of usage, without its entry. It is small, and slow to work out again."""
    mention: Mention | None

    @property
    def until(self) -> float:
        """An entry that starts before then may be a part of this one."""
        span = self.mention.identity.span if self.mention else None
        return span.end + ROUNDING if span else self.time


def in_time_order(entries: Iterable[Entry], content: SourceText, *, whole: bool) -> Iterator[Exchange]:
    """Sort an index and read each entry again, since the log itself may not fit in memory.

    A log is seldom far out of order, so unless `whole`, the index holds only the latest entries. NeedsWholeFile is then
    raised at an entry that bears on those which have left it.
    """
    unpacked: IO[bytes] | None = None
    index, time, all_timed = _Index(), -inf, True
    for exchange, layout, place in entries:
        all_timed &= exchange.time is not None
        time = time if exchange.time is None else exchange.time  # an untimed entry stays behind its neighbour
        stored = place or set_aside(exchange, layout, unpacked := unpacked or content.temporary_file(), content)
        index.add(exchange, time, stored)
        if not whole and len(index.held) >= index.capacity:
            yield from index.release(keep=WINDOW)
    held = index.held
    if all_timed and held and held[0].time > time and all(a.time >= b.time for a, b in pairwise(held)):
        held.reverse()  # newest first, so within one second too
    yield from index.release(keep=0)


class _Index:
    def __init__(self) -> None:
        self.held: list[_Held] = []
        self.capacity = 2 * WINDOW
        self._unconventional: set[object] = set()
        self._released_until: float | None = None
        self._released_ids: set[int] = set()

    def add(self, exchange: Exchange, time: float, stored: Place | SetAside) -> None:
        reply, identity = exchange.reply, exchange.identity
        is_first_to_break = (
            reply is not None and reply.breaks_convention and _writer(exchange) not in self._unconventional
        )
        if self._released_until is not None:
            is_repeat = identity is not None and not self._released_ids.isdisjoint(map(hash, identity.ids))
            if is_first_to_break or is_repeat or time < self._released_until:
                raise NeedsWholeFile
        if is_first_to_break:
            self._unconventional.add(_writer(exchange))
        usage_alone = replace(exchange, entry=None) if exchange.usage_only else None
        self.held.append(_Held(time, stored, usage_alone, Mention.of(exchange, stored) if identity else None))

    def release(self, keep: int) -> Iterator[Exchange]:
        """The earliest responses, leaving about `keep` entries."""
        responses = responses_in(it.mention for it in self.held if it.mention)
        corrections = corrections_for(responses)[0]
        left_out = {request for request, reply in corrections.items() if reply is None}
        held = sorted(self.held, key=attrgetter("time"))
        ready = held[: _first_unfinished(held, keep)]
        if keep and ready:
            self._forget(ready, responses, left_out)
        self.capacity = 2 * max(WINDOW, len(self.held))
        for it in ready:
            if it.stored.request not in left_out:
                yield self._exchange(it, corrections.get(it.stored.request))

    def _forget(self, ready: list[_Held], responses: list[Response], left_out: set[int]) -> None:
        """All of a response's entries leave the index together with the entry that is billed."""
        gone = {it.stored.request for it in ready if not it.mention}
        early = {it.stored.request for it in ready}
        for response in responses:
            requests = {mention.request for mention in response}
            if (requests - left_out or requests) <= early:
                gone |= requests
                self._released_ids.update(hash(id) for mention in response for id in mention.identity.ids)
        self.held = [it for it in self.held if it.stored.request not in gone]
        self._released_until = max(self._released_until or -inf, *(it.until for it in ready))

    def _exchange(self, held: _Held, fuller: Reply | None) -> Exchange:
        exchange = replace(held.usage_alone, entry=held.stored.entry()) if held.usage_alone else held.stored()
        exchange = corrected(exchange, fuller) if fuller else exchange
        if self._unconventional and exchange.reply and _writer(exchange) in self._unconventional:
            return replace(exchange, reply=against_convention(exchange.reply))
        return exchange


def _first_unfinished(held: list[_Held], keep: int) -> int:
    """The position of the first entry that must stay. A running span may prove to add up those within it."""
    if not keep:
        return len(held)
    running = next((it for it in held[:-keep] if it.until > held[-keep].time), None)
    return bisect_left(held, running.time - ROUNDING, key=attrgetter("time")) if running else len(held) - keep


def _writer(exchange: Exchange) -> tuple[object, ...]:
    """One entry that breaks a library's convention shows how its writer counts in the other entries too."""
    span = exchange.identity and exchange.identity.span
    return exchange.reply and exchange.reply.convention, exchange.model, span and span.name
