"""Repairs that move a conversation's markers, or change how long they last."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec.structs import replace

from ...model import Breakpoint, kinds
from ..sent import SentRequest
from . import Repair, Stage


class MarkNewest(Repair, frozen=True, gc=False):
    """The request's last marker is on the newest block that stays in its history."""

    stage = Stage.NEWEST_MARKERS
    request: int
    passing_blocks: int
    """How many blocks follow that one."""
    opens: bool

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        """A builder cannot know which request will be a conversation's last, so it pays to mark those too."""
        passing = {repair.request: repair.passing_blocks for repair in repairs}
        in_openings = Counter(repair.passing_blocks for repair in repairs if repair.opens).most_common(1)
        for request in traffic:
            blocks = passing.get(request.number, passing.get(request.parent))
            if blocks is None and request.parent < 0 and in_openings:
                blocks = in_openings[0][0]
            yield request if blocks is None else _ending_at(request, len(request.keys) - 1 - blocks)


def _ending_at(request: SentRequest, index: int) -> SentRequest:
    if index < request.messages_start or index == request.last_marked:
        return request
    # A second marker at the end of the previous turn costs nothing, and finds that entry from any distance.
    previous = kinds.before_last_reply(request.kinds[: index + 1])
    marked = request.marked_at(index).marked_at(previous if previous >= request.messages_start else index)
    return marked.with_breakpoints(point for point in marked.breakpoints if point.index <= index)


class MarkPrevious(Repair, frozen=True, gc=False):
    """The request has a second marker, where its conversation's last entry ends."""

    stage = Stage.NEWEST_MARKERS
    request: int
    later_blocks: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        later = {repair.request: repair.later_blocks for repair in repairs}
        return (it.marked_at(len(it.keys) - 1 - later[it.number]) if it.number in later else it for it in traffic)


class Unmark(Repair, frozen=True, gc=False):
    """The request has no marker on its last blocks."""

    stage = Stage.NEEDLESS_MARKERS
    request: int
    blocks: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        unmarked = {repair.request: repair.blocks for repair in repairs}
        for request in traffic:
            if request.number in unmarked:
                stop = len(request.keys) - unmarked[request.number]
                request = request.with_breakpoints(point for point in request.breakpoints if point.index < stop)
            yield request


class SetLifetime(Repair, frozen=True, gc=False):
    """All of the agent's markers, or those ahead of its histories, ask for the model's longer or shorter life."""

    stage = Stage.LIFETIMES
    long: bool
    history_too: bool = True

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        distinct = sorted(set(repairs), key=lambda repair: (repair.long, repair.history_too))
        for request in traffic:
            for repair in distinct:
                request = replace(request, breakpoints=repair._breakpoints(request))
            yield request

    def _breakpoints(self, request: SentRequest) -> tuple[Breakpoint, ...]:
        model = request.route.cache
        ttl = (self.long and model.long_ttl) or model.short_ttl
        stop = len(request.keys) if self.history_too else request.messages_start
        return tuple([replace(point, ttl=ttl) if point.index < stop else point for point in request.breakpoints])
