"""Opening requests write large blocks that nothing goes on to read.

A write costs 1.25 times the input price, which only a later read wins back. Automatic caching, or a
marker on the final message, pays that for every document that is judged or summarised once, and so
does a job that runs less often than its entries last. This is a warning, raised from the third such write,
and only if leaving them all unmarked would be cheaper.

Mark the end of what the requests share, and leave the part that never recurs unmarked.
"""

from collections.abc import Iterator
from itertools import pairwise

from ..cache.account import Loss
from ..cache.estimate import USUAL_MINIMUM, about
from ..model import Finding
from ._sharing import overlap
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("opening", "unread")
YIELDS_TO = ("cache-expired", "prefix-nearly-shared")
PART_OF = (
    "shared-prefix-uncached",
    "prefix-nearly-shared",
    "throwaway-marked",
    "history-changed",
    "system-changed",
    "tools-changed",
)


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, place, account, writes = turn.prompt, turn.place, turn.account, turn.outcome.writes
    if turn.parent or place.has_new_reply or not (writes and turn.mode.by_loss) or prompt.prewarm:
        return
    if not account.rates.write_premium:
        return
    # What it shares with a warm request could have been read, which is another rule's.
    shared = overlap(turn)
    known = place.sent_before if place.source and turn.is_warm(place.source) else turn.outcome.hit
    floor = max(account.size(known), account.usage.cache_read)
    ends = [floor, *[max(min(account.size(point.index), account.usage.cached), floor) for point in writes]]
    sizes = [end - start - (shared.tokens if shared else 0) for start, end in pairwise(ends)]
    large = [position for position, size in enumerate(sizes) if size >= (prompt.route.cache.minimum or USUAL_MINIMUM)]
    if not large:
        return
    position = large[-1]
    written, last = sizes[position], writes[position]
    rates, key, cache, writer = account.rates, prompt.keys[last.index], turn.cache, turn.own.request
    later_keys = [prompt.keys[point.index] for point in writes[position + 1 :]]
    premium = rates.write_premium + rates.hour_premium * (last.ttl == prompt.route.cache.long_ttl)
    what = "this marker" if last.pointer else "the implicit breakpoint"
    finding = Finding(
        severity="warning",
        pointer=last.pointer or prompt.pointer(last.index),
        message=f"{what} writes {about(written)} that no later request reads",
        fix=prompt.route.cache.fixes.write_less,
    )
    yield PendingFinding(
        finding,
        Loss(0, written * premium),
        unless=lambda: not all(cache.went_unread(it, writer) for it in (key, *later_keys)),
        least=3,
        if_cleared=written * (rates.input - rates.read),
    )
