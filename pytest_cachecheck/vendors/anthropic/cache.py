"""Entries are written at markers, and found by looking back from them."""

import re
from collections.abc import Iterable

from ...facts import FACTS, ModelFacts, PlatformFacts
from ...model import CacheModel, CacheRequest, Dialect, kinds


class ClaudeCache(CacheModel, frozen=True, kw_only=True):
    reach: re.Pattern[str]
    """Matches the kinds of the blocks in a marker's window, read backwards from the marker."""

    def window(self, request: CacheRequest, marked: int) -> Iterable[int]:
        reached = self.reach.match(request.kinds[marked::-1])
        assert reached is not None
        indices = range(marked, marked - reached.end(), -1)
        return [at for at in indices if request.kinds[at] != kinds.HIDDEN] if kinds.HIDDEN in reached[0] else indices

    def out_of_reach(self, blocks: int) -> str:
        return f"the marker is {blocks} blocks past the last cached one, and looks back only {FACTS.lookback - 1}"


def _reach(positions: int, uncounted: str) -> re.Pattern[str]:
    """A run of tool calls is one position in a marker's window, and so is a run of their results.

    Vertex and Foundry do not document this, so they get the same reading, which raises no alarm.
    """
    free = re.escape(kinds.HIDDEN) + uncounted + uncounted.upper()
    runs = (f"[{kind}{kind.upper()}][{kind}{kind.upper()}{free}]*" for kind in (kinds.CALL, kinds.RESULT))
    return re.compile(f"[{free}]*(?:{'|'.join(runs)}|.[{free}]*){{0,{positions}}}")


def cache_of(platform: PlatformFacts, facts: ModelFacts, dialect: Dialect, batch: bool) -> CacheModel:
    short, long = FACTS.ttl_seconds
    lookback = platform.lookback or FACTS.lookback
    return ClaudeCache(
        lifetimes=FACTS.ttl_seconds,
        short_ttl=short,
        long_ttl=long,
        limit=FACTS.max_breakpoints,
        refuses_extra=platform.rejects_extra_markers,
        may_repair=platform.may_repair_markers and dialect.name == "chat",
        best_effort=batch,
        lookback=lookback,
        reach=_reach(lookback, kinds.THINKING if platform.lookback_skips_thinking else ""),
        minimum=facts.minimum,
        caches=dialect.name not in platform.uncached_dialects,
    )
