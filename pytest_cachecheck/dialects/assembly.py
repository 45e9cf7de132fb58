"""Segments -> Prompt: everything that depends on more than one message."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from ..jsonio import Body, thaw
from ..model import Block, Breakpoint, Flaw, Parameter, Prompt, Route, Segment, Tier, last_markable
from ..model.prompt import EVERY_TURN, segment_pointer
from . import openai
from .dialect import Dialect
from .draft import MOST_ITEMS, NO_TRAITS, Draft, TooManyItems
from .memo import memos
from .parameters import read_parameters, refused_in_prewarming, thinking_binding, thinking_turns
from .visibility import HIDING_TRAITS, hidden_blocks, load_referenced_tools, withhold_programmatic_results

_THINKING_TURNS = {True: EVERY_TURN, False: 0, None: None}
# Content whose mere presence, anywhere, is part of a tier's key.
_KEYED_TRAITS = {"citations": Tier.SYSTEM, "image": Tier.MESSAGES}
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

    blocks: list[Block] = []
    breakpoints: list[Breakpoint] = []
    traits = NO_TRAITS
    for position, segment in enumerate(segments):
        if segment.notable:
            if segment.breakpoints:
                breakpoints += _in_place(segment.breakpoints, len(blocks), dialect, position, inherited)
            if segment.traits:
                traits |= segment.traits
            for flaw in segment.flaws:
                flaws.append(replace(flaw, pointer=segment_pointer(dialect, position, inherited) + flaw.pointer))
        blocks += segment.blocks
        if len(blocks) > MOST_ITEMS:  # at once, since one message may be repeated until it fills the memory
            raise TooManyItems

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
            trailing = sum([block.tokens for block in segments[1].blocks])
        if "programmatic" in traits:
            withhold_programmatic_results(blocks)
        if "references" in traits:
            load_referenced_tools(blocks, system_start)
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

    seeds = _seeds(route.facts.id, route.platform.name, parameters)
    keys, sizes, setup = _prefixes(blocks, hidden, system_start, messages_start, seeds)
    sizes = route.facts.scale_prefixes(sizes, with_tools=system_start > 0)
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
        keys,
        (seeds[0], seeds[1], setup),
        setup,
        sizes,
        sizes[-1] + trailing if sizes else 0,
        route.counts_tokens,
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


@lru_cache(maxsize=1024)
def _in_place(
    points: tuple[Breakpoint, ...], start: int, dialect: Dialect, position: int, inherited: int
) -> tuple[Breakpoint, ...]:
    """A segment's breakpoints, with the indices and pointers that they have in the prompt."""
    base = segment_pointer(dialect, position, inherited)
    is_held = base == dialect.held_pointer
    return tuple([Breakpoint(start + it.index, it.ttl, base if is_held else base + it.pointer) for it in points])


@lru_cache(maxsize=256)
def _seeds(model: str, platform: str, parameters: tuple[Parameter, ...]) -> list[int]:
    """For each tier, a digest of what its keys depend on besides blocks."""
    keyed = sorted([(it.tier, it.name, it.value) for it in parameters if it.value])
    return [hash((model, platform, *[it for it in keyed if it[0] <= tier])) for tier in Tier]


def _prefixes(
    blocks: list[Block], hidden: frozenset[int], system_start: int, messages_start: int, seeds: list[int]
) -> tuple[list[int], list[int], int]:
    """The key and the size of each prefix, and the setup. A hidden block adds to neither."""
    shown = [None if index in hidden else block for index, block in enumerate(blocks)] if hidden else blocks
    keys: list[int] = []
    sizes: list[int] = []
    digest = size = 0
    for seed, stop in ((seeds[0], system_start), (seeds[1], messages_start), (seeds[2], None)):
        if stop is None:  # the messages' digest starts afresh, so that a history is known under any setup
            seed, digest = hash((seed, digest)), 0
        for block in shown[len(keys) : stop]:
            if block is not None:
                digest = hash((digest, block.digest))
                size += block.tokens
            keys.append(seed ^ digest)
            sizes.append(size)
    return keys, sizes, seed
