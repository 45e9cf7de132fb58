"""A row of usage as a request that a cache can serve, so that fixes are priced on it as on any other.

Its blocks end where its counts, or its parent's, show that something ends. Within a conversation, prefixes of the same
size are taken to be the same prefix.
"""

from ..conversations.rows import RowPlace
from ..costs.sent import SentRequest
from ..model import Breakpoint, Exchange, Route, kinds


def request_of(place: RowPlace, route: Route, exchange: Exchange) -> SentRequest:
    own, parent, used, cache = place.own, place.parent, place.own.recorded, route.cache
    cached, cached_for_long = used.cached, used.cache_read + used.cache_write_1h if used.cache_write_1h else 0
    marked = {used.cache_read, cached_for_long, cached}
    key_at = {size: hash((own.conversation.number, size)) for size in (*marked, used.prompt)}
    is_compacted = "compaction" in exchange.events
    if parent and not is_compacted:
        if (resent := parent.recorded.prompt) < used.prompt:
            key_at[resent] = hash((own.conversation.number, resent))
        key_at[min(parent.recorded.cached, cached or used.prompt)] = parent.cached_key
        marked.add(min(parent.recorded.cached, cached))
    if has_shared_start := 0 < (shared := place.agents_rows.shared_start) <= cached:
        key_at[shared] = hash((own.agent.name, shared))
        marked.add(shared)
    own.cached_key = key_at[cached]

    sizes = sorted(key_at.keys() - {0})
    points = [
        Breakpoint(index, (size <= cached_for_long and cache.long_ttl) or cache.short_ttl)
        for index, size in enumerate(sizes)
        if size in marked
    ]
    old_size = used.prompt if is_compacted else parent.recorded.prompt if parent else 0
    return SentRequest(
        route,
        [key_at[size] for size in sizes],
        sizes,
        kinds.USER.upper() * len(sizes),
        0,
        int(has_shared_start),
        tuple(points),
        used.prompt,
        exchange.time,
        number=own.number,
        parent=parent.number if parent else -1,
        new_blocks=sum(size > old_size for size in sizes),
        warm=used.cache_read,
        recorded=used,
        is_row=True,
    )
