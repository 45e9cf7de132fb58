"""The first place, in cache order, where a request departs from an earlier one."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from ..model import Prompt, Setting, Tier
from .diagnosis import Diagnosis, diagnose
from .kinship import extends

_PARTS: tuple[Literal["tools", "system", "messages"], ...] = ("tools", "system", "messages")


class Change(Struct, frozen=True, gc=False):
    part: Literal["model", "tools", "system", "parameters", "messages"]
    before: int
    """Index of the earlier request's first block that cannot be reused."""
    after: int
    """The same place in the later request; its length if it ends there."""
    tokens_lost: int
    """An estimate of what the earlier request had cached from there on; 0 if it had cached none of it."""
    diagnosis: Diagnosis
    settings: tuple[Setting | None, Setting | None] = (None, None)

    @property
    def reason(self) -> str:
        """In the words of the provider's cache diagnostics, which count a change of speed as one of model."""
        is_speed = any(setting and setting.name == "speed" for setting in self.settings)
        return "model_changed" if is_speed else f"{self.part}_changed"


def compare(earlier: Prompt, later: Prompt) -> Change | None:
    """None if `later` starts with all of `earlier`, or differs only by the provider's own doing."""
    return next(changes(earlier, later), None)


def changes(earlier: Prompt, later: Prompt) -> Iterator[Change]:
    """The first change in each part, in cache order."""
    if earlier.seeds != later.seeds:
        old, new = earlier.route, later.route
        if (old.facts.id, old.platform.name) != (new.facts.id, new.platform.name):
            yield Change("model", 0, 0, _lost(earlier, 0), Diagnosis(new.model_pointer))
        for tier in Tier:
            if changed := _changed_setting(earlier, later, tier):
                before, after = _span(earlier, tier).start, _span(later, tier).start
                pointer = next(setting.pointer for setting in reversed(changed) if setting)
                yield Change("parameters", before, after, _lost(earlier, before), Diagnosis(pointer), changed)
            if tier != Tier.MESSAGES:
                yield from _changed_blocks(earlier, later, tier)
    if not extends(earlier, later):
        yield from _changed_blocks(earlier, later, Tier.MESSAGES)


def _changed_blocks(earlier: Prompt, later: Prompt, tier: Tier) -> Iterator[Change]:
    if place := _first_difference(earlier, later, tier):
        before, after = range(place[0], _span(earlier, tier).stop), range(place[1], _span(later, tier).stop)
        yield Change(_PARTS[tier], *place, _lost(earlier, before.start), diagnose(earlier, later, before, after))


def _span(prompt: Prompt, tier: Tier) -> range:
    bounds = (0, prompt.system_start, prompt.messages_start, len(prompt.blocks))
    return range(bounds[tier], bounds[tier + 1])


def _changed_setting(earlier: Prompt, later: Prompt, tier: Tier) -> tuple[Setting | None, Setting | None] | None:
    # A setting without a pointer comes from content, such as a first image. Sending that is no fault.
    old, new = (
        {it.name: it for it in prompt.settings if it.tier == tier and it.pointer} for prompt in (earlier, later)
    )
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name), new.get(name)
        if (was.value if was else "") != (now.value if now else ""):
            return was, now
    return None


def _first_difference(earlier: Prompt, later: Prompt, tier: Tier) -> tuple[int, int] | None:
    old, new = _span(earlier, tier), _span(later, tier)
    ours = [index for index in old if index not in earlier.hidden]
    theirs = [index for index in new if index not in later.hidden]
    if tier == Tier.MESSAGES:
        if _compactions(later) != _compactions(earlier):
            return None
        if "thinking" in earlier.traits and not later.route.facts.keeps_thinking:
            ours, theirs = _less_stripped_thinking(earlier, later, ours, theirs)
        theirs = theirs[: len(ours)]
    for before, after in zip_longest(ours, theirs):
        if before is None or after is None or earlier.blocks[before].digest != later.blocks[after].digest:
            return old.stop if before is None else before, new.stop if after is None else after
    return None


def _compactions(prompt: Prompt) -> list[int]:
    """The last block by which the provider itself compacted the history, if any."""
    found = (
        [block.digest for block in prompt.blocks if block.kind == "compaction"] if "compaction" in prompt.traits else []
    )
    return found[-1:]


def _less_stripped_thinking(
    earlier: Prompt, later: Prompt, ours: list[int], theirs: list[int]
) -> tuple[list[int], list[int]]:
    """Once a new user turn arrives, this model drops earlier thinking whether or not the builder does."""
    if sum(later.blocks[index].starts_turn for index in theirs) <= sum(
        earlier.blocks[index].starts_turn for index in ours
    ):
        return ours, theirs
    return [n for n in ours if not earlier.blocks[n].is_thinking], [
        n for n in theirs if not later.blocks[n].is_thinking
    ]


def _lost(earlier: Prompt, start: int) -> int:
    """Tokens between the last breakpoint that survives and the last one of all."""
    if earlier.last_marked < start:
        return 0
    kept = max([point.index for point in earlier.breakpoints if point.index < start], default=-1)
    return max(earlier.tokens(earlier.last_marked) - earlier.tokens(kept), 1)
