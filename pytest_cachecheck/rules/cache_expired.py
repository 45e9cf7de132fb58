"""An entry expired shortly before it was needed.

An entry lasts five minutes, or an hour, from the start of the last request that wrote or read it.
This is a warning, since it rests on the recording's times. It is not raised when the entry had been
dead for over an hour, which no lifetime would have bridged, or when the recorded usage shows a hit.
Between separate conversations it is raised only if it happens more than once.

Ask for `"ttl": "1h"` where pauses are usual, on that marker and all before it. An hour's write
costs 2 times the input price against 1.25, so check with `replay --policy all`.
"""

from collections.abc import Iterator

from ..cache.estimate import about
from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, lapse, hour = turn.prompt, turn.outcome.lapse, turn.prompt.route.cache.longest_life
    if lapse is None or lapse.idle > lapse.ttl + hour or turn.served_in_full:
        return
    lost = prompt.tokens(lapse.index) - prompt.tokens(turn.outcome.hit)
    bridged = lapse.idle <= hour
    finding = Finding(
        severity="warning",
        pointer=next(point.pointer for point in prompt.breakpoints if point.index >= lapse.index),
        message=f"an entry expired after {lapse.idle / 60:.1f} idle minutes, so {about(lost)} are written again",
        fix='ask for "ttl": "1h" on this marker and those before it'
        if bridged
        else "renew it with a max_tokens: 0 request",
        tokens_lost=lost,
    )
    family = turn.conversation.family
    family.lapses += turn.parent is None
    yield PendingFinding(finding, unless=None if turn.parent else lambda: family.lapses < 2)
