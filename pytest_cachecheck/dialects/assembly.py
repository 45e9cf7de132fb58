"""Segments -> Prompt: everything that depends on more than one message."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from ..jsonio import Body
from ..model import Block, Breakpoint, Dialect, Flaw, Parameter, Prompt, Route, Segment, Tier
from ..model.kinds import HIDDEN
from ..model.prompt import chained_seeds, segment_pointer
from .draft import MOST_ITEMS, NO_TRAITS, TooManyItems
from .memo import memos
from .visibility import HIDING_TRAITS, hidden_blocks, load_referenced_tools, withhold_programmatic_results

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
    traits, kinds = NO_TRAITS, ""
    for position, segment in enumerate(segments):
        if segment.notable:
            if segment.breakpoints:
                breakpoints += _in_place(segment.breakpoints, len(blocks), dialect, position, inherited)
            if segment.traits:
                traits |= segment.traits
            for flaw in segment.flaws:
                flaws.append(replace(flaw, pointer=segment_pointer(dialect, position, inherited) + flaw.pointer))
        blocks += segment.blocks
        kinds += segment.kinds
        if len(blocks) > MOST_ITEMS:  # at once, since one message may be repeated until it fills the memory
            raise TooManyItems

    system_start = messages_start = len(segments[0].blocks)
    position = 1
    while position < len(segments) and segments[position].role == "system":
        messages_start += len(segments[position].blocks)
        position += 1

    options, hidden, trailing = route.vendor.read_options(route, body, traits), _NONE_HIDDEN, 0
    if traits:
        if "trailing" in traits:
            trailing = sum([block.tokens for block in segments[1].blocks])
        if "programmatic" in traits:
            withhold_programmatic_results(blocks)
        if "references" in traits:
            load_referenced_tools(blocks, system_start)
        if not HIDING_TRAITS.isdisjoint(traits):
            hidden = hidden_blocks(blocks, messages_start, traits, options.thinking_turns)
            kinds = "".join([HIDDEN if index in hidden else kind for index, kind in enumerate(kinds)])
    breakpoints = route.vendor.place_breakpoints(route, body, blocks, kinds, breakpoints)

    bases = _bases(route.facts.id, route.platform.name, options.parameters)
    overhead = route.facts.tool_overhead if system_start else 0
    setup_keys, setup_sizes, seeds = _setup_prefixes(bases, overhead, *segments[:position])
    keys, sizes = setup_keys.copy(), setup_sizes.copy()
    shown = [None if index in hidden else block for index, block in enumerate(blocks)] if hidden else blocks
    _add_tier(keys, sizes, shown[messages_start:], 2, seeds[2])
    sizes = route.facts.scale_prefixes(sizes, overhead)
    return Prompt(
        route,
        segments,
        blocks,
        system_start,
        messages_start,
        tuple(breakpoints),
        (*flaws, *options.flaws),
        options.parameters,
        traits,
        hidden,
        kinds,
        keys,
        bases,
        seeds,
        seeds[2],
        sizes,
        sizes[-1] + trailing if sizes else 0,
        route.counts_tokens,
        options.prewarm,
        inherited,
        options.thinking_binding,
        options.thinking_turns,
        trailing,
        route.cache.works_unasked and bool(breakpoints) and breakpoints[-1].automatic,
    )


@lru_cache(maxsize=1024)
def _in_place(
    points: tuple[Breakpoint, ...], start: int, dialect: Dialect, position: int, inherited: int
) -> tuple[Breakpoint, ...]:
    """A segment's breakpoints, with the indices and pointers that they have in the prompt."""
    base = segment_pointer(dialect, position, inherited)
    is_held = base == dialect.held_pointer
    return tuple([Breakpoint(start + it.index, it.ttl, base if is_held else base + it.pointer) for it in points])


@lru_cache(maxsize=256)
def _bases(model: str, platform: str, parameters: tuple[Parameter, ...]) -> tuple[int, int, int]:
    keyed = sorted([(it.tier, it.name, it.value) for it in parameters if it.value])
    tools, system, messages = (hash((model, platform, *[it for it in keyed if it[0] <= tier])) for tier in Tier)
    return tools, system, messages


@lru_cache(maxsize=32)  # an agent's requests open with the same tools and system prompt
def _setup_prefixes(
    bases: tuple[int, int, int], overhead: int, tools: Segment, *system: Segment
) -> tuple[list[int], list[int], tuple[int, int, int]]:
    """The key and the size of each prefix ahead of the messages, and the seeds."""
    blocks = [block for segment in (tools, *system) for block in segment.blocks]
    if any("references" in segment.traits for segment in system):
        load_referenced_tools(blocks, len(tools.blocks))
    shown = [block if block.rendered else None for block in blocks]
    keys: list[int] = []
    sizes = [overhead]
    tools_digest = _add_tier(keys, sizes, shown[: len(tools.blocks)], 0, bases[0])
    system_digest = _add_tier(keys, sizes, shown[len(keys) :], 1, chained_seeds(bases, tools_digest, 1)[1])
    return keys, sizes[1:], chained_seeds(bases, tools_digest, system_digest)


def _add_tier(keys: list[int], sizes: list[int], blocks: Sequence[Block | None], tier: int, seed: int) -> int:
    """Gives the tier's digest. It starts afresh, so that a history is known under any setup.

    None stands for a hidden block, which adds to neither the key nor the size.
    """
    digest, size = tier, sizes[-1] if sizes else 0
    for block in blocks:
        if block is not None:
            digest = hash((digest, block.digest))
            size += block.tokens
        keys.append(seed ^ digest)
        sizes.append(size)
    return digest
