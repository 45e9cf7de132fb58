"""Entries are written at markers, and found by looking back from them."""

from collections.abc import Iterator

from ...facts import FACTS, ModelFacts, PlatformFacts
from ...model import CacheModel, CacheRequest, Dialect, kinds

_RUNS = {letter: kind + kind.upper() for kind in (kinds.CALL, kinds.RESULT) for letter in (kind, kind.upper())}
"""A run of tool calls is one position in a marker's window, and so is a run of their results.
Vertex and Foundry do not document this, so they get the same reading, which raises no alarm."""


class ClaudeCache(CacheModel, frozen=True, kw_only=True):
    uncounted: str
    """The kinds of block that take no position."""

    def window(self, request: CacheRequest, marked: int) -> Iterator[int]:
        letters, positions, run = request.kinds, 0, ""
        for index in range(marked, -1, -1):
            if (kind := letters[index]) == kinds.HIDDEN:
                continue
            if kind not in run and kind not in self.uncounted:
                positions += 1
                if positions > self.lookback:
                    return
                run = _RUNS.get(kind, "")
            yield index

    def out_of_reach(self, blocks: int) -> str:
        return f"the marker is {blocks} blocks past the last cached one, and looks back only {FACTS.lookback - 1}"


def cache_of(platform: PlatformFacts, facts: ModelFacts, dialect: Dialect, batch: bool) -> CacheModel:
    short, long = FACTS.ttl_seconds
    return ClaudeCache(
        lifetimes=FACTS.ttl_seconds,
        short_ttl=short,
        long_ttl=long,
        limit=FACTS.max_breakpoints,
        refuses_extra=platform.rejects_extra_markers,
        may_repair=platform.may_repair_markers and dialect.name == "chat",
        best_effort=batch,
        lookback=platform.lookback or FACTS.lookback,
        uncounted=kinds.THINKING + kinds.THINKING.upper() if platform.lookback_skips_thinking else "",
        minimum=facts.minimum,
        caches=dialect.name not in platform.uncached_dialects,
    )
