"""Recorded usage gives a request its sizes, and outranks the simulator about what it read."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ..model import Breakpoint, Usage
from .ruler import SAME_PREFIX_WITHIN, Ruler
from .sent import SentRequest


def measured(traffic: Iterable[SentRequest]) -> Iterator[SentRequest]:
    """A count does not say where the setup ends, so that is worked out from the agent's earlier requests."""
    setup_density = history_density = 0.0
    for request in traffic:
        if (used := request.recorded) is None or request.is_row or not request.sizes:
            yield request
            continue
        setup_end = request.messages_start - 1
        setup, new = request.size(setup_end), request.tokens - request.size(_last_old(request))
        ruler = _ruler(request, used)
        if request.parent < 0 and history_density:
            ruler.pin(setup_end, round(used.prompt - (request.tokens - setup) * history_density))
        elif request.parent >= 0 and setup_density:
            ruler.pin(setup_end, round(setup * setup_density))
        yield _with_counts(request, used, ruler)
        if request.parent < 0 and setup:
            setup_density = ruler(setup_end) / setup
        elif request.parent_size and new > 0:
            history_density = max(used.prompt - request.parent_size, 0) / new


def _last_old(request: SentRequest) -> int:
    return len(request.sizes) - 1 - request.new_blocks


def _ruler(request: SentRequest, used: Usage) -> Ruler:
    is_all_cached = used.cached and request.last_marked == len(request.sizes) - 1 and request.route.cache.takes_markers
    tail = used.input if is_all_cached else min(request.tokens - request.sizes[-1], used.input)
    return Ruler(request.sizes, used.prompt / max(request.tokens, 1), tail)


def _with_counts(sent: SentRequest, used: Usage, ruler: Ruler) -> SentRequest:
    """Later pins outrank earlier ones, so the surest come last."""
    request, model = replace(sent, tokens=used.prompt), sent.route.cache
    last, marked, hit, read = len(sent.sizes) - 1, sent.last_marked, sent.simulated_hit, used.cache_read
    if sent.parent_size:
        ruler.pin(_last_old(sent), sent.parent_size)
    ruler.pin(last, used.prompt - ruler.tail)
    if used.cached and marked < 0:  # a gateway placed a marker
        marked = min(range(last + 1), key=lambda index: abs(ruler(index) - used.cached))
        request.breakpoints = (Breakpoint(marked, model.short_ttl),)
    if used.cached and model.takes_markers:
        ruler.pin(marked, used.cached)
    expected = ruler(hit)
    is_as_simulated = abs(expected - read) <= read * SAME_PREFIX_WITHIN and not sent.was_missed
    request.warm = min(sent.warm, read)
    if is_as_simulated and 0 <= hit < marked and read < used.cached and model.takes_markers:
        ruler.pin(hit, read)
    elif read > expected:
        request.warm, request.is_rerun = read, not used.cache_write
    elif read < expected - model.step and expected >= (model.minimum or 0):
        request.unserved = expected
    request.sizes = ruler.table()
    return request
