"""Segments -> Prompt: everything that depends on more than one message."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter, xor

from msgspec.structs import replace

from ..jsonio import Body, thaw
from ..model import Block, Breakpoint, Flaw, Parameter, Prompt, Route, Segment, Tier, last_markable
from ..model.prompt import EVERY_TURN, segment_pointer
from . import openai
from .draft import NO_TRAITS, Draft, refuse_too_many
from .memo import memos
from .parameters import read_parameters, refused_in_prewarming, thinking_binding, thinking_turns
from .visibility import HIDING_TRAITS, hidden_blocks, load_referenced_tools, withhold_programmatic_results

_THINKING_TURNS = {True: EVERY_TURN, False: 0, None: None}
# Content whose mere presence, anywhere, is part of a tier's key.
_KEYED_TRAITS = {"citations": Tier.SYSTEM, "image": Tier.MESSAGES}
_blocks_of = attrgetter("blocks")
_digest_of = attrgetter("digest")
_FEW_SEGMENTS = 16
_NONE_HIDDEN: frozenset[int] = frozenset()


def parse(route: Route, body: Body, history: Sequence[Segment] = ()) -> Prompt:
    """The prompt of a request. `history` is what a thread's server holds: tools, system, then messages."""
    dialect = route.dialect
    tools_memo, system_memo, message_memo = memos(dialect, route.reading)
    if history:
        segments = [*history]
    else:
        segments = [tools_memo.whole(dialect.tools_of(body)), system_memo.whole(body.get(dialect.system_key))]
    inherited = len(segments) - 2
    flaws: list[Flaw] = []
    if type(items := body.get(dialect.history_key)) is list:
        segments += message_memo.each(items)
    elif dialect.takes_bare_text and isinstance(items, str | None):
        segments += [message_memo.whole(items)] if items else []
    elif "prompt" not in body and "promptVariables" not in body:  # Text Completions and stored prompts have none
        flaws.append(Flaw("invalid", f"/{dialect.history_key}", f"`{dialect.history_key}` is not a list"))

    if len(segments) > _FEW_SEGMENTS:  # one message may be repeated until it fills the memory
        refuse_too_many(sum(map(len, map(_blocks_of, segments))))
    blocks: list[Block] = []
    breakpoints: list[Breakpoint] = []
    traits, size, position = NO_TRAITS, 0, 0
    for segment in segments:
        if segment.notable:
            if segment.traits:
                traits |= segment.traits
            if segment.breakpoints or segment.flaws:
                base = segment_pointer(route, position, inherited)
                for point in segment.breakpoints:
                    pointer = base if base == dialect.held_pointer else base + point.pointer
                    breakpoints.append(Breakpoint(len(blocks) + point.index, point.ttl, pointer))
                for flaw in segment.flaws:
                    flaws.append(replace(flaw, pointer=base + flaw.pointer))
        blocks += segment.blocks
        size += segment.tokens
        position += 1  # noqa: SIM113 (quicker than enumerate, on the hottest loop)
    if len(blocks) > _FEW_SEGMENTS:
        refuse_too_many(len(blocks))

    system_start = messages_start = len(segments[0].blocks)
    position = 1
    while position < len(segments) and segments[position].role == "system":
        messages_start += len(segments[position].blocks)
        position += 1

    holders, turns = dialect.parameters_of(body), _THINKING_TURNS[route.facts.keeps_thinking]
    if for_openai := route.reading.for_openai:
        parameters, turns = openai.keyed_parameters(route, body), openai.reasoning_turns(body, turns)
    elif parameters := read_parameters(holders, route.facts):
        turns = thinking_turns(parameters, turns)
    hidden, trailing = _NONE_HIDDEN, 0
    if traits:
        if not for_openai:
            parameters += _keyed_traits(traits)
        if "trailing" in traits:
            trailing = segments[1].tokens
        if "programmatic" in traits:
            withhold_programmatic_results(blocks)
        if "references" in traits:
            size += load_referenced_tools(blocks, system_start)
        if not HIDING_TRAITS.isdisjoint(traits):
            hidden = hidden_blocks(blocks, messages_start, traits, turns)

    if for_openai:
        breakpoints, prewarm = openai.placed(route, body, segments, breakpoints), openai.prewarms(body)
        flaws += openai.refused_options(route, body)
    else:
        if (automatic := body.get("cache_control")) is not None:
            _place_automatic(route, thaw(automatic), blocks, breakpoints, flaws)
        if body.get("diagnostics") is not None:
            flaws.append(Flaw("diagnostics", "/diagnostics", "cache diagnostics"))
        if prewarm := body.get("max_tokens") == 0:
            flaws += refused_in_prewarming(route, body, parameters)

    digests = list(map(_digest_of, blocks))
    for index in hidden:
        digests[index] = 0
        size -= blocks[index].tokens
    head, seeds = _head(route.facts.id, route.platform.name, parameters, *digests[:messages_start])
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
        [*head, *_trail(digests[messages_start:], bool(hidden))],
        seeds,
        size,
        prewarm,
        inherited,
        thinking_binding(holders, route.facts) if "thinking" in traits else "never",
        turns,
        trailing,
        for_openai and bool(breakpoints) and breakpoints[-1].automatic,
    )


def _keyed_traits(traits: frozenset[str]) -> tuple[Parameter, ...]:
    return tuple([Parameter(name, tier, "", "true") for name, tier in _KEYED_TRAITS.items() if name in traits])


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


def _trail(digests: Sequence[int], has_hidden: bool) -> Iterator[int]:
    """For each block, a digest of all so far and their order. A hidden block's digest is 0, and changes nothing."""
    if not has_hidden:
        return accumulate(map(hash, enumerate(digests)), xor)
    numbered = map(hash, enumerate(filter(None, digests)))
    return accumulate([digest and next(numbered) for digest in digests], xor)


@lru_cache(maxsize=4096)
def _head(
    model: str, platform: str, parameters: tuple[Parameter, ...], *digests: int
) -> tuple[tuple[int, ...], tuple[int, int, int]]:
    """The trail of the tools and system prompt, and the seed of each tier."""
    trail = tuple(_trail(digests, True))
    keyed = sorted([(it.tier, it.name, it.value) for it in parameters if it.value])
    tools, system = (
        hash((model, platform, *[it for it in keyed if it[0] <= tier])) for tier in (Tier.TOOLS, Tier.SYSTEM)
    )
    return trail, (tools, system, hash((model, platform, trail[-1] if trail else 0, *keyed)))
