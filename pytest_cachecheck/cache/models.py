"""How one model's cache behaves on one platform. The rules, the simulator and the policies all ask here."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct

from ..facts import FACTS, ModelFacts, PlatformFacts, Prices
from ..model import Breakpoint, Effect, Prompt, Segment, Usage

Size: TypeAlias = Callable[[int], int]
"""Tokens in the prefix that ends with the block at an index."""

_RUN_KINDS = ("tool_use", "tool_result")


class RouteLimit(Struct, frozen=True):
    """Something that is valid elsewhere, but not on this route."""

    name: str
    pointer: str
    message: str
    fix: str
    effect: Effect = "rejected"
    certain: bool = True
    disputed: bool = False
    """The platform has been lifting this refusal model by model."""


class Fixes(Struct, frozen=True, kw_only=True):
    """The fixes that are not the same for every vendor. None leaves one to the dialect."""

    marker: str | None = None
    marker_place: str | None = None
    mark_history: str | None = None
    longer_life: str = 'ask for "ttl": "1h" on this marker and those before it'
    shorter_life: str = 'drop "ttl": "1h": pauses of over five minutes are too rare to pay for it'
    renew: str = "renew it with a max_tokens: 0 request"
    write_less: str = "leave unmarked what does not recur within the entry's life"
    same_tools: str = "send the same tools on every request, or defer those that come and go"
    late: str = "after the last breakpoint"
    """Where what varies does no harm."""


class CacheModel(Struct, frozen=True, eq=False, kw_only=True):
    """Claude's cache, from which the others differ: entries are written at markers, and found by looking back."""

    lifetimes: dict[str, int]
    """Seconds by `ttl`, shortest first."""
    short_ttl: str
    long_ttl: str | None
    """What `Usage.cache_write_1h` counts."""
    limit: int
    """The most breakpoints in a request."""
    refuses_extra: bool
    """One too many is a 400. Otherwise the last ones count."""
    may_repair: bool = False
    """A gateway may trim the markers to the limit and take them off thinking, so neither is a certain 400."""
    best_effort: bool
    """Requests run in any order and at any time, so no hit is promised."""
    lookback: int
    """Positions that a marker checks, its own included."""
    sure_reach: int = 0
    """How many blocks, its own included, are in a marker's window whatever they hold."""
    collapses_tool_runs: bool = False
    minimum: int | None
    """The shortest prefix that is cached, in tokens; None if unknown."""
    caches: bool = True
    """False where markers are accepted and ignored."""
    step: int = 0
    """If any prefix matches, marked or not and even within a block: the tokens that a read is a multiple of."""
    errors_from: int = 0
    """Where the loss decides, one in a prompt of fewer tokens is at most a warning."""
    usual_prices: Prices = Prices(input=1, write_5m=1.25, write_1h=2, read=0.1)
    """Most models' ratios. Without a price they still show whether a fix pays, and the dollars are never shown."""
    fixes: Fixes = Fixes()

    @property
    def takes_markers(self) -> bool:
        return not self.step

    @property
    def shortest_life(self) -> int:
        return self.lifetimes[self.short_ttl]

    @property
    def longest_life(self) -> int:
        return self.lifetimes[self.long_ttl or self.short_ttl]

    def breakpoints(self, prompt: Prompt, size: Size | None = None) -> tuple[Breakpoint, ...]:
        """Those that take effect. With `size`, one on a prefix under the minimum does not."""
        if prompt.route.counts_tokens or not self.caches:
            return ()
        points = prompt.breakpoints if self.refuses_extra else prompt.breakpoints[-self.limit :]
        if prompt.held_marker:
            points = tuple(sorted((*points, prompt.held_marker), key=lambda point: point.index))
        if not points:
            return points
        # They are in order, but for an automatic one, so the shortest is at an end.
        first, last = points[0].index, points[-1].index
        shortest = first if first < last else last
        if shortest >= 0 and (size is None or size(shortest) >= (self.minimum or 0)):
            return points
        return self._long_enough(points, size)

    def _long_enough(self, points: Sequence[Breakpoint], size: Size | None) -> tuple[Breakpoint, ...]:
        if size and self.minimum:
            return tuple([point for point in points if point.index >= 0 and size(point.index) >= self.minimum])
        return tuple([point for point in points if point.index >= 0])

    def window(self, prompt: Prompt, marked: int) -> Iterator[int]:
        """The blocks at which a marker looks for an entry, nearest first."""
        blocks, hidden = prompt.blocks, prompt.hidden
        positions, run = 0, None
        for index in range(marked, -1, -1):
            if index in hidden:
                continue
            kind = blocks[index].kind
            if kind != run:
                positions += 1
                if positions > self.lookback:
                    return
                run = kind if self.collapses_tool_runs and kind in _RUN_KINDS else None
            yield index

    def out_of_reach(self, blocks: int) -> str:
        """Why a marker does not find an entry that ends this many blocks before it."""
        return f"the marker is {blocks} blocks past the last cached one, and looks back only {self.lookback - 1}"

    def implicit_breakpoint(self, segments: Sequence[Segment], blocks: int) -> int:
        """Index of the block that the provider marks unasked; -1 if there is none."""
        return -1

    def reported(self, usage: Usage) -> Usage:
        """What the provider says of a request that reads and writes this much."""
        return usage

    def implied(self, usage: Usage) -> Usage:
        """The reverse: with the writes that it does not mention."""
        return usage

    def is_plain(self, prompt: Prompt) -> bool:
        """Whether its markers are of the kind that every route takes, so that no rule need look at them."""
        points, blocks = prompt.breakpoints, prompt.blocks
        for point in points:
            if point.automatic or point.ttl != self.short_ttl or point.index < 0 or blocks[point.index].unmarkable:
                return False
        return not points or (len(points) <= self.limit and self.caches and prompt.route.facts.family != "nova")

    def unsupported(self, prompt: Prompt) -> Iterator[RouteLimit]:
        platform, facts = prompt.route.platform, prompt.route.facts
        for flaw in prompt.flaws:
            if {"scope": not platform.takes_scope, "diagnostics": not platform.takes_diagnostics}.get(flaw.kind):
                message = f"{platform.name} does not take {flaw.what}"
                yield RouteLimit(flaw.what, flaw.pointer, message, f"remove `{flaw.kind}` on this route")
        if prompt.breakpoints and not self.caches:
            message = "Anthropic's OpenAI-compatible endpoint does not cache, and ignores markers"
            yield RouteLimit("chat", prompt.breakpoints[0].pointer, message, "use /v1/messages", "miss")
        if platform.legacy_automatic:
            return  # the rest concerns Bedrock's own API
        for point in prompt.breakpoints:
            if point.automatic and facts.legacy and not facts.bedrock_automatic:
                message = f"{platform.name} does not take the top-level marker for {facts.id}"
                yield RouteLimit("automatic", point.pointer, message, "mark the last block instead", disputed=True)
            if facts.family == "nova" and _is_among_tools(prompt, point):
                fix = "for this model, mark only the system prompt and the messages"
                yield RouteLimit("tools", point.pointer, "Nova takes no cache point in its tools", fix)
            if point.ttl == self.long_ttl and facts.bedrock_five_minutes_only:
                message = f"{platform.name} caches {facts.id} for five minutes only"
                yield RouteLimit("ttl", f"{point.pointer}/ttl", message, "drop `ttl`", certain=False)


def _is_among_tools(prompt: Prompt, point: Breakpoint) -> bool:
    """A cache point that opens a later list also follows the last tool. A policy's has no pointer."""
    in_list = not point.pointer or point.pointer.startswith(prompt.route.dialect.tools_pointer)
    return point.index < prompt.system_start and in_list


def claude_cache(platform: PlatformFacts, facts: ModelFacts, dialect: str, *, batch: bool = False) -> CacheModel:
    short, long = FACTS.ttl_seconds
    return CacheModel(
        lifetimes=FACTS.ttl_seconds,
        short_ttl=short,
        long_ttl=long,
        limit=FACTS.max_breakpoints,
        refuses_extra=platform.rejects_extra_markers,
        may_repair=platform.may_repair_markers and dialect == "chat",
        best_effort=batch,
        lookback=FACTS.lookback,
        sure_reach=FACTS.lookback,
        collapses_tool_runs=platform.collapses_tool_runs,
        minimum=facts.minimum,
        caches=dialect not in platform.uncached_dialects,
    )
