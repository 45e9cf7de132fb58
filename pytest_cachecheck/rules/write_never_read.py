"""Opening requests write large blocks that nothing goes on to read.

A write costs 1.25 times the input price, which only a later read wins back. Automatic caching, or a
marker on the final message, pays that for every document that is judged or summarised once. This is
a warning, raised from the third such write, and only if leaving them all unmarked would be cheaper.

Mark the end of what the requests share, and leave the part that never recurs unmarked.
"""

from collections.abc import Iterator

from ..cache.account import Loss
from ..cache.estimate import USUAL_MINIMUM, about
from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("opening",)
PART_OF = (
    "shared-prefix-uncached",
    "prefix-nearly-shared",
    "throwaway-marked",
    "history-changed",
    "system-changed",
    "tools-changed",
)


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, account, writes = turn.prompt, turn.account, turn.outcome.writes
    if (
        not writes
        or prompt.prewarm
        or not prompt.marks_history
        or turn.place.reply.stop - 1 > turn.place.sent_before >= 0
    ):
        return
    last = writes[-1]
    start = max([turn.place.sent_before, prompt.messages_start - 1, *[point.index for point in writes[:-1]]])
    written = min(account.size(last.index), account.usage.cached) - max(account.size(start), account.usage.cache_read)
    if written < (prompt.route.cache.minimum or USUAL_MINIMUM) or not turn.mode.in_bulk:
        return
    rates, key, cache = account.rates, prompt.key(last.index), turn.cache
    premium = rates.write_premium + rates.hour_premium * (last.ttl != "5m")
    finding = Finding(
        severity="warning",
        pointer=last.pointer,
        message=f"this marker writes {about(written)} that no later request reads",
        fix="mark the end of what the requests share, and leave what never recurs unmarked",
    )
    yield PendingFinding(
        finding,
        Loss(0, written * premium),
        unless=lambda: (entry := cache.entry(key)) is None or entry.was_read,
        least=3,
        if_cleared=written * (rates.input - rates.read),
    )
