"""Where a log leaves out the system prompt, a block stands in for it. Usage shows that block's size and its marker."""

from bisect import insort
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from ..bounded import keep
from ..model import Breakpoint, Prompt, Usage

_MOST_SETUPS = 10_000


class _Measured(NamedTuple):
    tokens: int
    messages: int
    """The messages' size in the request that showed `tokens`. The smaller, the less an error in its estimate adds."""
    was_written_for_long: bool


class UnloggedSystems:
    def __init__(self) -> None:
        self._by_setup: dict[int, _Measured] = {}

    def filled_in(self, prompt: Prompt, used: Usage) -> Prompt:
        """What was billed beyond the body is the system prompt."""
        measured = _Measured(max(used.prompt - prompt.tokens, 0), prompt.message_count, bool(used.cache_write_1h))
        if known := self._by_setup.get(prompt.setup):
            is_long = measured.was_written_for_long or known.was_written_for_long
            measured = min(measured, known, key=attrgetter("messages"))._replace(was_written_for_long=is_long)
        keep(self._by_setup, prompt.setup, measured, _MOST_SETUPS)

        start, points = prompt.system_start, list(prompt.breakpoints)
        if _may_be_marked(prompt, used):
            marker = Breakpoint(start, _lifetime(prompt, measured), prompt.pointer(start))
            insort(points, marker, key=attrgetter("index"))
        sizes = prompt.sizes[:start] + [size + measured.tokens for size in prompt.sizes[start:]]
        tokens, traits = prompt.tokens + measured.tokens, prompt.traits | {"unlogged-system"}
        return replace(prompt, breakpoints=tuple(points), sizes=sizes, tokens=tokens, traits=traits)


def _may_be_marked(prompt: Prompt, used: Usage) -> bool:
    """False if the messages were cached without a marker: then a gateway places the markers, and none is known."""
    history = prompt.tokens - prompt.size(prompt.system_start)
    is_gateways_work = not prompt.breakpoints and 2 * used.input < history
    return bool(used.cached) and prompt.marker_count < prompt.route.cache.limit and not is_gateways_work


def _lifetime(prompt: Prompt, measured: _Measured) -> str:
    """A short life may not come before a long one."""
    short, long = prompt.route.cache.short_ttl, prompt.route.cache.long_ttl
    if long is None or any(it.ttl == short for it in prompt.breakpoints if it.index < prompt.system_start):
        return short
    return long if measured.was_written_for_long or any(it.ttl == long for it in prompt.breakpoints) else short
