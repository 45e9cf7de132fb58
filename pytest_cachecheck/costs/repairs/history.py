"""Repairs that let a request go on from what an earlier one cached."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from msgspec.structs import replace

from ...model import kinds
from ..sent import SentRequest
from . import Repair, Stage

_ENDS_A_TURN = kinds.USER.upper()


class _Ending(NamedTuple):
    """A place in a history where an entry may end. Its figures leave out the setup, which has repairs of its own."""

    digest: int
    size: int

    @classmethod
    def at(cls, request: SentRequest, index: int) -> Self:
        return cls(request.keys[index] ^ request.seeds[2], request.sizes[index] - _head_size(request))


class _KeptHistory(NamedTuple):
    """A parent's history, in place of the first blocks of an edited one."""

    endings: list[_Ending]
    replaced: int
    """How many blocks."""
    last_replaced: int
    """The digest by which a later request shows that it still starts with those blocks."""

    def fits(self, request: SentRequest) -> bool:
        return _digest_after(request, self.replaced) == self.last_replaced

    def put_into(self, request: SentRequest) -> SentRequest:
        start, head = request.messages_start, _head_size(request)
        keys = [ending.digest ^ request.seeds[2] for ending in self.endings]
        sizes = [ending.size + head for ending in self.endings]
        stop = start + self.replaced
        return request.spliced(start, stop, keys, sizes, _ENDS_A_TURN, sizes[-1] - request.size(stop - 1))


class KeepHistory(Repair, frozen=True, gc=False):
    """The request starts with its parent's history as that was sent, and adds only its newest turn."""

    stage = Stage.HISTORY
    request: int
    parent: int
    new_blocks: int
    """How many blocks the newest turn has."""
    passing_blocks: int = 0
    """How many blocks at the parent's end were there for that one request."""
    passing_tokens: int = 0
    """The tokens in the parent's last message that should have been."""

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        by_request, by_parent = {it.request: it for it in repairs}, {it.parent: it for it in repairs}
        endings: dict[int, list[_Ending]] = {}
        kept: dict[int, _KeptHistory] = {}
        for request in traffic:
            repair, history = by_request.get(request.number), kept.get(request.parent)
            if repair and endings.get(repair.parent):
                history = _unless_too_long(request, repair, endings[repair.parent])
            if history and history.fits(request):
                kept[request.number] = history
                request = history.put_into(request)
            if repair := by_parent.get(request.number):
                last = len(request.keys) - 1 - repair.passing_blocks
                request = request.with_tokens_moved_back(last, repair.passing_tokens)
                places = sorted({min(request.last_marked, last), last})
                endings[request.number] = [_Ending.at(request, at) for at in places if at >= request.messages_start]
            yield request


def _unless_too_long(request: SentRequest, repair: KeepHistory, endings: list[_Ending]) -> _KeptHistory | None:
    """What was dropped is kept until reading it once costs more than the write that dropping it forces."""
    replaced = len(request.keys) - request.messages_start - repair.new_blocks
    rewritten = request.size(request.messages_start + replaced - 1) - _head_size(request)
    prices = request.route.cache.usual_prices
    if (endings[-1].size - rewritten) * prices.read > rewritten * prices.write_5m:
        return None
    return _KeptHistory(endings, replaced, _digest_after(request, replaced))


def _head_size(request: SentRequest) -> int:
    return request.size(request.messages_start - 1)


def _digest_after(request: SentRequest, blocks: int) -> int:
    """The digest of the history's first blocks; 0 for none, and if it has fewer."""
    index = request.messages_start + blocks - 1
    return request.keys[index] ^ request.seeds[2] if blocks and index < len(request.keys) else 0


class AppendToConversation(Repair, frozen=True, gc=False):
    """A side call starts with all that a conversation has marked, and appends what is its own."""

    stage = Stage.SIDE_CALLS
    request: int
    conversation: int
    """The number of the latest request in the conversation that the side call borrows."""
    replaced: int
    """The side call's tokens that the conversation's make needless."""

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        by_request, borrowed = {it.request: it for it in repairs}, {it.conversation for it in repairs}
        entries: dict[int, tuple[int, int]] = {}
        for request in traffic:
            repair = by_request.get(request.number) or by_request.get(request.parent)
            if repair and repair.conversation in entries:
                by_request[request.number] = repair  # a sub-agent's later turns start the same way
                key, size = entries[repair.conversation]
                stop = sum(own <= repair.replaced for own in request.sizes)
                request = request.spliced(0, stop, [key], [size], _ENDS_A_TURN, size - repair.replaced).marked_at(0)
                request = (
                    replace(request, new_blocks=len(request.keys) - 1) if request.number == repair.request else request
                )
            if request.number in borrowed and (last := request.last_marked) >= 0:
                entries[request.number] = request.keys[last], request.sizes[last]
            yield request
