"""The responses keep showing a miss although the prefix is intact and marked.

Nothing in the requests explains it. If no response shows a write either, something on the way is
dropping the markers. Otherwise the prompt is changed after it is logged, or requests reach different
caches. This is a warning, raised from the second miss, and not for a few among many hits, since no
provider promises every one. A batch promises none and nor do OpenAI's models before GPT-5.6, so they
are never blamed.

Log the request where it leaves the last proxy, and on the Claude API ask for cache diagnostics.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("evidence",)
YIELDS_TO = ("route-changed", "cold-fan-out", "misplaced-marker", "nested-marker")
PART_OF = ("route-changed",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    loss, earlier = turn.unserved, turn.parent or turn.place.source
    if not loss.tokens or turn.change or (earlier and turn.is_another_tenant(earlier)):
        return
    if not turn.account.usage.cached:
        message = "the prompt is marked and long enough, but the response shows no write and no read"
        fix, fault = "a proxy or gateway is dropping the markers; make it pass them on", "markers"
    elif earlier and earlier.recorded and not earlier.recorded.cached:
        return  # there was nothing to read
    else:
        message = "the prefix is intact and marked, but the response shows that it was not read"
        fix, fault = "log the request where it leaves the last proxy, and ask for cache diagnostics", ""
    yield PendingFinding(Finding(severity="warning", message=message, fix=fix, fault=fault), loss, least=2)
