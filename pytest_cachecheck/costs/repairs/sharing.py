"""Repairs that let separate conversations read what they have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from ...groups import group_leaders
from ...model import kinds
from ..sent import SentRequest
from . import Repair, Stage


class Sharer(NamedTuple):
    """Who has a shared text, and where."""

    holder: int
    """For text ahead of the history a setup, and so every request under it. Otherwise the number of one request."""
    offset: int
    """The block's index, less `messages_start`."""


def _index(request: SentRequest, sharer: Sharer) -> int:
    return min(max(request.messages_start + sharer.offset, 0), len(request.keys) - 1)


class MarkShared(Repair, frozen=True, gc=False):
    """Requests that start alike get a marker on the last block of that start."""

    stage = Stage.SHARED_MARKERS
    sharers: tuple[Sharer, Sharer]

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        by_holder: defaultdict[int, set[Sharer]] = defaultdict(set)
        for sharer in (sharer for repair in repairs for sharer in repair.sharers):
            by_holder[sharer.holder].add(sharer)
        for request in traffic:
            holders = request.recorded_setup, request.number, request.parent
            if sharers := set().union(*[by_holder[holder] for holder in holders if holder in by_holder]):
                by_holder[request.number] = sharers  # its later turns start the same way, even under another setup
            for sharer in sharers:
                request = request.marked_at(_index(request, sharer))
            yield request


class PutSharedFirst(Repair, frozen=True, gc=False):
    """Text that requests share, within or behind a block that differs, gets a marked block ahead of that one."""

    stage = Stage.SHARED_TEXT
    sharers: tuple[Sharer, Sharer]
    tokens: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        groups = group_leaders((it.sharers[0].holder, it.sharers[1].holder) for it in repairs)
        shared = {sharer.holder: (sharer, it.tokens) for it in reversed(repairs) for sharer in it.sharers}
        for request in traffic:
            own = shared.get(request.recorded_setup) or shared.get(request.number)
            if (found := own or shared.get(request.parent)) and request.keys:
                shared[request.number] = found  # its later turns have the text too, even under another setup
                sharer, tokens = found
                index = _index(request, sharer)
                key = hash((request.keys[index - 1] if index else request.seeds[0], groups[sharer.holder]))
                size = min(request.size(index - 1) + tokens, request.sizes[-1])
                request = request.spliced(index, index, [key], [size], kinds.SYSTEM, 0).marked_at(index)
            yield request
