"""Repairs for calls that are known only by their usage."""

from collections.abc import Iterable, Iterator
from typing import Self

from ...model import kinds
from ..sent import SentRequest
from . import Repair, Stage


class MarkSmallestPrompt(Repair, frozen=True, gc=False):
    """The calls start with the same marked text, which is as long as the shortest of them."""

    stage = Stage.SHARED_MARKERS
    request: int
    tokens: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        numbers, shared = {repair.request for repair in repairs}, min(repair.tokens for repair in repairs)
        for request in traffic:
            if request.number in numbers:
                request = request.spliced(0, 0, [hash((cls, shared))], [shared], kinds.SYSTEM.upper(), 0).marked_at(0)
            yield request


class WriteNothing(Repair, frozen=True, gc=False):
    """The call marks only what it read."""

    stage = Stage.NEEDLESS_MARKERS
    request: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        numbers = {repair.request for repair in repairs}
        for request in traffic:
            if request.number in numbers:
                request = request.with_breakpoints(
                    point for point in request.breakpoints if request.sizes[point.index] <= request.warm
                )
            yield request
