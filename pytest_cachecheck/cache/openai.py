"""OpenAI's two caches: breakpoints from GPT-5.6 on, and before that any prefix, unasked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter

from ..facts import FACTS, ModelFacts, Prices
from ..model import Breakpoint, Prompt, Segment, Usage
from .models import CacheModel, Fixes, RouteLimit, Size

_OPENAI = FACTS.openai


class _OpenAICache(CacheModel, frozen=True, kw_only=True):
    def is_plain(self, prompt: Prompt) -> bool:
        """Any number of markers, with lifetimes in any order. What is refused is among the prompt's flaws."""
        return True

    def unsupported(self, prompt: Prompt) -> Iterator[RouteLimit]:
        for flaw in prompt.flaws:
            if flaw.kind == "unsupported":
                key = flaw.pointer.rpartition("/")[2]
                fix = f"leave out `{key}` for this model"
                yield RouteLimit(key, flaw.pointer, flaw.what, fix, certain=flaw.certain, disputed=True)


class BreakpointCache(_OpenAICache, frozen=True, kw_only=True):
    """Entries are written at the latest breakpoints, and found only at the request's own boundaries."""

    def implicit_breakpoint(self, segments: Sequence[Segment], blocks: int) -> int:
        return next(_eligible_endings(segments, blocks), -1)

    def breakpoints(self, prompt: Prompt, size: Size | None = None) -> tuple[Breakpoint, ...]:
        points = (point for point in prompt.breakpoints[-self.limit :] if point.index >= 0)
        # Of two on one block, the longer life is the one that counts.
        by_index = {point.index: point for point in sorted(points, key=lambda point: self.lifetimes[point.ttl])}
        return self._long_enough(sorted(by_index.values(), key=attrgetter("index")), size)

    def window(self, prompt: Prompt, marked: int) -> Iterator[int]:
        explicit = [point.index for point in prompt.breakpoints if not point.automatic]
        first, latest = _OPENAI.markers_searched
        boundaries = {*explicit[:first], *explicit[-latest:]}
        if len(explicit) < len(prompt.breakpoints):
            endings = _eligible_endings(prompt.segments, len(prompt.blocks))
            boundaries.update((marked, prompt.messages_start - 1), islice(endings, self.lookback))
        return iter(sorted((index for index in boundaries if 0 <= index <= marked), reverse=True))

    def out_of_reach(self, blocks: int) -> str:
        return "no marker is where the last cached prefix ends, and this model does not look back from a later one"


def _eligible_endings(segments: Sequence[Segment], blocks: int) -> Iterator[int]:
    """Last first: of each user message, of each run of tool results, and of the opening developer messages."""
    opening = next((at for at in range(2, len(segments)) if segments[at].role != "system"), len(segments)) - 1
    end, precedes_result = blocks - 1, False
    for position in range(len(segments) - 1, 1, -1):
        if not (segment := segments[position]).blocks:
            continue
        is_result = segment.blocks[-1].kind == "tool_result"
        if position == opening or (segment.role == "user" and not (is_result and precedes_result)):
            yield end
        end, precedes_result = end - len(segment.blocks), is_result


class AutomaticCache(_OpenAICache, frozen=True, kw_only=True):
    """Every prefix is kept, for nothing and with no promise."""

    def implicit_breakpoint(self, segments: Sequence[Segment], blocks: int) -> int:
        return blocks - 1

    def breakpoints(self, prompt: Prompt, size: Size | None = None) -> tuple[Breakpoint, ...]:
        rendered = (index for index in range(len(prompt.blocks)) if index not in prompt.hidden)
        points = [Breakpoint(index, self.short_ttl, "", True) for index in rendered]
        return self._long_enough(points, size)

    def window(self, prompt: Prompt, marked: int) -> Iterator[int]:
        yield marked

    def reported(self, usage: Usage) -> Usage:
        read = usage.cache_read - usage.cache_read % self.step
        return Usage(usage.prompt - read, read, output=usage.output)

    def implied(self, usage: Usage) -> Usage:
        cached = usage.prompt - usage.prompt % self.step if usage.prompt >= (self.minimum or 0) else 0
        written = max(cached - usage.cache_read, 0)
        return Usage(usage.prompt - usage.cache_read - written, usage.cache_read, written, output=usage.output)


_FIXES = Fixes(
    marker='send {"mode": "explicit"}, with "ttl": "12h" for twelve hours',
    marker_place="put the marker on a content part, turning string content into one text part first",
    mark_history="keep every earlier marker and mark the final message too, or leave `prompt_cache_options.mode` out",
    longer_life='ask for "ttl": "12h" on this marker',
    shorter_life='drop "ttl": "12h": pauses of over half an hour are too rare to pay for it',
    renew="renew it with a pre-warming request",
    write_less='set `prompt_cache_options.mode` to "explicit", and mark only what recurs within the entry\'s life',
    same_tools="send the same tools on every request, and narrow the choice with `tool_choice`",
    late="into the newest message",
)


def openai_cache(facts: ModelFacts) -> CacheModel:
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
        errors_from=minimum if marked else max(minimum, _OPENAI.automatic_sure_minimum),
        step=0 if marked else _OPENAI.automatic_step,
        usual_prices=Prices(1, 1.25, 2.5, 0.1) if marked else Prices(1, 1, 1, 0.1),
        fixes=_FIXES,
    )
