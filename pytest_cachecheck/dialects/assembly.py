"""Segments -> Prompt: everything that depends on more than one message."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from operator import attrgetter
from typing import Any

from msgspec import Raw
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ..jsonio import Body, dumps, loads, thaw
from ..model import Block, Breakpoint, Flaw, Parameter, Prompt, Route, Segment, Tier, last_markable
from ..model.prompt import EVERY_TURN, Reading, segment_pointer
from .dialect import Dialect
from .draft import Draft, refuse_too_many
from .parameters import read_parameters, refused_in_prewarming, thinking_binding, thinking_turns
from .visibility import HIDING_TRAITS, hidden_blocks, load_referenced_tools, withhold_programmatic_results

_GENERATION_BYTES = 8 << 20
_OVERHEAD_BYTES = 500


class Memo:
    """Segments by the digest of their bytes. What a whole generation goes without using is forgotten."""

    def __init__(self, role: str, read: Callable[[Any, Draft], None], reading: Reading) -> None:
        self._role = role
        self._reading = reading
        self._read = read
        self._young: dict[int, Segment] = {}
        self._old: dict[int, Segment] = {}
        self._weight = 0
        self._items = 0

    def each(self, items: list[Raw]) -> list[Segment]:
        """A segment for each item. A known item costs a hash and a lookup, both without a Python frame."""
        self._items = len(items)
        refuse_too_many(self._items)
        keys = list(map(xxh3_64_intdigest, items))
        found = map(self._young.get, keys)
        return [known or self._recall(key, loads, item) for known, key, item in zip(found, keys, items, strict=True)]

    def whole(self, value: Any) -> Segment:
        """One segment for all of a sliced value."""
        self._items = 0
        key = xxh3_64_intdigest(b",".join(value), 1) if isinstance(value, list) else xxh3_64_intdigest(dumps(value))
        return self._young.get(key) or self._recall(key, thaw, value)

    def _recall(self, key: int, decode: Callable[[Any], object], encoded: object) -> Segment:
        segment = self._old.get(key)
        if segment is None:
            draft = Draft(self._role, self._reading)
            self._read(decode(encoded), draft)
            segment = draft.finish()
            self._items += draft.items
            refuse_too_many(self._items)
            # Only new content ages a generation, so a long history that is in use stays whole.
            self._weight += draft.weight + _OVERHEAD_BYTES * (1 + draft.items)
            if self._weight > _GENERATION_BYTES:
                self._old, self._young, self._weight = self._young, {}, 0
        self._young[key] = segment
        return segment


@cache
def _memos(dialect: Dialect, reading: Reading) -> tuple[Memo, ...]:
    readers = {"tool": dialect.read_tools, "system": dialect.read_system, "user": dialect.read_message}
    return tuple(Memo(role, read, reading) for role, read in readers.items())


_THINKING_TURNS = {True: EVERY_TURN, False: 0, None: None}
# Content whose mere presence, anywhere, is part of a tier's key.
_KEYED_TRAITS = {"citations": Tier.SYSTEM, "image": Tier.MESSAGES}
_blocks_of = attrgetter("blocks")
_NO_TRAITS: frozenset[str] = frozenset()
_NONE_HIDDEN: frozenset[int] = frozenset()


def parse(route: Route, body: Body, history: Sequence[Segment] = ()) -> Prompt:
    """The prompt of a request. `history` is what a thread's server holds: tools, system, then messages."""
    dialect = route.dialect
    tools_memo, system_memo, message_memo = _memos(dialect, route.reading)
    segments = list(history) or [tools_memo.whole(dialect.tools_of(body)), system_memo.whole(body.get("system"))]
    inherited = len(segments) - 2
    flaws: list[Flaw] = []
    if isinstance(items := body.get("messages"), list):
        segments += message_memo.each(items)
    elif "prompt" not in body and "promptVariables" not in body:  # Text Completions and stored prompts have none
        flaws.append(Flaw("invalid", "/messages", "`messages` is not a list"))

    refuse_too_many(sum(map(len, map(_blocks_of, segments))))
    blocks: list[Block] = []
    breakpoints: list[Breakpoint] = []
    traits, size = _NO_TRAITS, 0
    for position, segment in enumerate(segments):
        if segment.notable:
            if not segment.traits <= traits:
                traits |= segment.traits
            if segment.breakpoints or segment.flaws:
                base = segment_pointer(route, position, inherited)
                for point in segment.breakpoints:
                    pointer = base if base == "/thread" else base + point.pointer
                    breakpoints.append(Breakpoint(len(blocks) + point.index, point.ttl, pointer))
                for flaw in segment.flaws:
                    flaws.append(replace(flaw, pointer=base + flaw.pointer))
        blocks += segment.blocks
        size += segment.tokens

    system_start = messages_start = len(segments[0].blocks)
    for position in range(1, len(segments)):
        if segments[position].role != "system":
            break
        messages_start += len(segments[position].blocks)

    holders = dialect.parameters_of(body)
    parameters = read_parameters(holders, route.facts)
    turns = _THINKING_TURNS[route.facts.keeps_thinking]
    if parameters:
        turns = thinking_turns(parameters, turns)
    hidden = _NONE_HIDDEN
    if traits:
        parameters += tuple(
            [Parameter(name, tier, "", "true") for name, tier in _KEYED_TRAITS.items() if name in traits]
        )
        if "programmatic" in traits:
            withhold_programmatic_results(blocks)
        if "references" in traits:
            size += load_referenced_tools(blocks, system_start)
        if not HIDING_TRAITS.isdisjoint(traits):
            hidden = hidden_blocks(blocks, messages_start, traits, turns)

    if (automatic := body.get("cache_control")) is not None:
        _place_automatic(route, thaw(automatic), blocks, breakpoints, flaws)

    if body.get("diagnostics") is not None:
        flaws.append(Flaw("diagnostics", "/diagnostics", "cache diagnostics"))

    if prewarm := body.get("max_tokens") == 0:
        flaws += refused_in_prewarming(route, body, parameters)

    digests = [block.digest for block in blocks]
    for index in hidden:
        digests[index] = 0
        size -= blocks[index].tokens
    head = _head_trail(tuple(digests[:messages_start]))
    return Prompt(
        route,
        segments,
        blocks,
        system_start,
        messages_start,
        tuple(breakpoints),
        tuple(flaws),
        parameters,
        traits,
        hidden,
        [*head, *accumulate(digests[messages_start:], _link)],
        _seeds(route.facts.id, route.platform.name, head[-1] if head else 0, parameters),
        size,
        prewarm=prewarm,
        inherited=inherited,
        thinking_binding=thinking_binding(holders, route.facts) if "thinking" in traits else "never",
        thinking_turns=turns,
    )


def _place_automatic(
    route: Route, marker: object, blocks: list[Block], breakpoints: list[Breakpoint], flaws: list[Flaw]
) -> None:
    if not route.dialect.takes_automatic:
        flaws.append(Flaw("misplaced", "/cache_control", "at the top level, which Converse does not read", False))
        return
    draft = Draft("")
    draft.mark("/cache_control", marker)
    target = last_markable(blocks)
    breakpoints.append(replace(draft.breakpoints[0], index=target, automatic=True))
    flaws += draft.flaws


def _link(trail: int, digest: int) -> int:
    """A hidden block's digest is 0, and leaves the trail as it was."""
    return hash((trail, digest)) if trail and digest else trail or digest


@lru_cache(maxsize=64)
def _head_trail(digests: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(accumulate(digests, _link))


@lru_cache(maxsize=64)
def _seeds(model: str, platform: str, head: int, parameters: tuple[Parameter, ...]) -> tuple[int, int, int]:
    def seed(tier: Tier) -> int:
        keyed = sorted(
            (parameter.name, parameter.value) for parameter in parameters if parameter.value and parameter.tier <= tier
        )
        return hash((model, platform, head if tier == Tier.MESSAGES else 0, tier == Tier.MESSAGES, *keyed))

    return seed(Tier.TOOLS), seed(Tier.SYSTEM), seed(Tier.MESSAGES)
