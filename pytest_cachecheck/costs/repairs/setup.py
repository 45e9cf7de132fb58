"""Repairs to what comes before the history: the model, the parameters, the tools and the system prompt."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Self

from msgspec.structs import replace

from ...groups import group_leaders
from ...model import Prompt, Tier, kinds
from ...model.prompt import chained_seeds
from ..sent import SentRequest
from . import Repair, Stage


class HoldParameters(Repair, frozen=True, gc=False):
    """Two models, or two sets of parameters, count as one. Each request keeps its own model's prices."""

    stage = Stage.PARAMETERS
    bases: tuple[tuple[int, int, int], tuple[int, int, int]]

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        held = group_leaders(repair.bases for repair in repairs)
        return (_with_setup(it, held.get(it.bases, it.bases), {}) for it in traffic)


class HoldBlocks(Repair, frozen=True, gc=False):
    """Two versions of the tools, or of the system prompt, count as one."""

    tier: ClassVar[Tier]
    digests: tuple[tuple[int, int], ...]
    """Each version's `content_digest`, wherever an entry may end."""
    request: int = -1
    index: int = 0
    varying: int = 0
    """The tokens from `index` on that are news in this request, and so are still sent, behind its markers."""

    @classmethod
    def between(cls, earlier: Prompt, later: Prompt, first: int) -> Self:
        """`first` is the index in `later` of the first block to differ."""
        tier = cls.tier
        ends = earlier.span(tier).stop - 1, later.span(tier).stop - 1
        marked = [point.index for point in later.breakpoints if first <= point.index < ends[1]]
        places = [ends, *((index + ends[0] - ends[1], index) for index in marked)]
        return cls(tuple((_digest(earlier, tier, old), _digest(later, tier, new)) for old, new in places))

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        held = group_leaders(pair for repair in repairs for pair in repair.digests)
        with_news: dict[int, list[Self]] = {}
        for repair in repairs:
            if repair.varying:
                with_news.setdefault(repair.request, []).append(repair)
        for request in traffic:
            for repair in with_news.get(request.number, ()):
                request = request.with_tokens_moved_back(repair.index, repair.varying)
            yield _with_setup(request, request.bases, held)


class HoldTools(HoldBlocks, frozen=True, gc=False):
    stage, tier = Stage.TOOLS, Tier.TOOLS


class HoldSystem(HoldBlocks, frozen=True, gc=False):
    stage, tier = Stage.SYSTEM, Tier.SYSTEM


def _digest(prompt: Prompt, tier: Tier, index: int) -> int:
    """An empty tier has the tier's number, so that no tools is never taken for no system prompt."""
    return prompt.content_digest(index) if index in prompt.span(tier) else int(tier)


def _with_setup(request: SentRequest, bases: tuple[int, int, int], held: dict[int, int]) -> SentRequest:
    """With the keys that it would have under these bases, and with `held` digests in place of its own."""
    bounds, old_seeds = (0, request.system_start, request.messages_start), request.seeds
    tools, system = (
        [held.get(digest := key ^ old_seeds[tier], digest) for key in request.keys[bounds[tier] : bounds[tier + 1]]]
        for tier in (0, 1)
    )
    seeds = chained_seeds(bases, tools[-1] if tools else held.get(0, 0), system[-1] if system else held.get(1, 1))
    if seeds == old_seeds:
        return request
    shift = old_seeds[2] ^ seeds[2]
    keys = [digest ^ seeds[0] for digest in tools] + [digest ^ seeds[1] for digest in system]
    keys += [key ^ shift for key in request.keys[request.messages_start :]]
    return replace(request, keys=keys, bases=bases, seeds=seeds)


class CacheInstructions(Repair, frozen=True, gc=False):
    """Fixed text that was sent behind every breakpoint opens the prompt instead, and is marked."""

    stage = Stage.SHARED_TEXT
    tokens: int

    @classmethod
    def apply(cls, repairs: list[Self], traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
        fixed = min(repair.tokens for repair in repairs)
        for request in traffic:
            start, tokens = request.system_start, min(fixed, request.tokens - request.size(len(request.keys) - 1))
            key, size = hash((request.seeds[1], fixed)), request.size(start - 1) + tokens
            moved = request.spliced(start, start, [key], [size], kinds.SYSTEM, tokens)
            yield replace(moved, tokens=request.tokens).marked_at(start)
