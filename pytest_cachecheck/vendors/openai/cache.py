"""OpenAI's two caches: breakpoints from GPT-5.6 on, and before that any prefix, unasked."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter

from ...facts import FACTS, ModelFacts, PlatformFacts, Prices
from ...model import Breakpoint, CacheModel, CacheRequest, Dialect, Usage, kinds
from ...model.cache import Size

_OPENAI = FACTS.openai
_USER_END, _RESULT_END = kinds.USER.upper(), kinds.RESULT.upper()
_AHEAD_OF_THE_HISTORY = kinds.TOOL + kinds.TOOL.upper() + kinds.SYSTEM + kinds.SYSTEM.upper() + kinds.HIDDEN


class BreakpointCache(CacheModel, frozen=True, kw_only=True):
    """Entries are written at the latest breakpoints, and found only at the request's own boundaries."""

    def breakpoints(self, request: CacheRequest, size: Size | None = None) -> tuple[Breakpoint, ...]:
        points = (point for point in request.breakpoints[-self.limit :] if point.index >= 0)
        # Of two on one block, the longer life is the one that counts.
        by_index = {point.index: point for point in sorted(points, key=lambda point: self.lifetimes[point.ttl])}
        return self._long_enough(sorted(by_index.values(), key=attrgetter("index")), size)

    def window(self, request: CacheRequest, marked: int) -> Iterable[int]:
        explicit = [point.index for point in request.breakpoints if not point.automatic]
        first, latest = _OPENAI.markers_searched
        boundaries = {*explicit[:first], *explicit[-latest:]}
        if len(explicit) < len(request.breakpoints):
            endings = islice(eligible_endings(request.kinds), self.lookback)
            boundaries.update((marked, request.messages_start - 1), endings)
        return sorted((index for index in boundaries if 0 <= index <= marked), reverse=True)

    def out_of_reach(self, blocks: int) -> str:
        return "no marker is where the last cached prefix ends, and this model does not look back from a later one"


def eligible_endings(letters: str) -> Iterator[int]:
    """The end of each user message, each run of tool results and the opening developer messages, last first."""
    history_start = len(letters) - len(letters.lstrip(_AHEAD_OF_THE_HISTORY))
    precedes_result = False
    for index in range(len(letters) - 1, history_start - 1, -1):
        if (kind := letters[index]).islower():
            continue
        if kind == _USER_END or (kind == _RESULT_END and not precedes_result):
            yield index
        precedes_result = kind == _RESULT_END
    if (opening := letters.rfind(kinds.SYSTEM.upper(), 0, history_start)) >= 0:
        yield opening


class AutomaticCache(CacheModel, frozen=True, kw_only=True):
    """Every prefix is kept, for nothing and with no promise."""

    def breakpoints(self, request: CacheRequest, size: Size | None = None) -> tuple[Breakpoint, ...]:
        rendered = (index for index, kind in enumerate(request.kinds) if kind != kinds.HIDDEN)
        return self._long_enough([Breakpoint(index, self.short_ttl, "", True) for index in rendered], size)

    def window(self, request: CacheRequest, marked: int) -> Iterable[int]:
        return (marked,)

    def reported(self, usage: Usage) -> Usage:
        read = usage.cache_read - usage.cache_read % self.step
        return Usage(usage.prompt - read, read, output=usage.output)

    def implied(self, usage: Usage) -> Usage:
        cached = usage.prompt - usage.prompt % self.step if usage.prompt >= (self.minimum or 0) else 0
        written = max(cached - usage.cache_read, 0)
        return Usage(usage.prompt - usage.cache_read - written, usage.cache_read, written, output=usage.output)


def cache_of(platform: PlatformFacts, facts: ModelFacts, dialect: Dialect, batch: bool) -> CacheModel:
    lifetimes, minimum = _OPENAI.ttl_seconds, facts.minimum or 0
    short, long = lifetimes
    marked = facts.takes_breakpoints
    return (BreakpointCache if marked else AutomaticCache)(
        lifetimes=lifetimes if marked else {short: lifetimes[short]},
        short_ttl=short,
        long_ttl=long if marked else None,
        limit=_OPENAI.breakpoints_written,
        refuses_extra=False,
        best_effort=not marked,
        lookback=_OPENAI.lookback,
        minimum=facts.minimum,
        sure_minimum=minimum if marked else max(minimum, _OPENAI.automatic_sure_minimum),
        step=0 if marked else _OPENAI.automatic_step,
        usual_prices=Prices(1, 1.25, 2.5, 0.1) if marked else Prices(1, 1, 1, 0.1),
        works_unasked=True,
    )
