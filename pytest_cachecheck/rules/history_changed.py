"""An earlier message is changed, moved or dropped.

The cache is lost from that point on. Typical causes are a sliding window, old tool results cut to
fit a budget, ids minted afresh, a database that reorders keys, context injected for one request
only, and thinking dropped on a model that keeps it.

A fork (an edited or regenerated last message) is not a finding. Nor is a one-off compaction, where
several turns give way to a summary; one on consecutive requests is. Dropping a third or more of the
history at once is a warning, and so is a change only to whitespace at the edge of a text, whose
effect is not documented.

Treat the history as append-only, and store exactly what was sent. Trim seldom, in large steps.
"""

from collections.abc import Iterator

from ._changes import changed, is_compacted_once
from ._turn import PendingFinding, Turn

EFFECT = "miss"
TAGS = ("prefix",)
NEEDS = "change"
YIELDS_TO = ("thinking-unbound", "thinking-altered")

_WORDING = {
    "dropped-turns": (
        "earlier turns were dropped",
        "a window that slides loses the cache each time; trim seldom, in large steps",
    ),
    "compaction": ("earlier turns were summarised", "compact seldom, in large steps"),
    "thinking-dropped": ("earlier thinking was dropped", "this model keeps thinking; send every block back as it came"),
    "truncation": ("an earlier message was shortened", "cut it before it is first sent, and never again"),
    "removed": (
        "an earlier block was removed",
        "store injected blocks with the history, or put them after the last breakpoint",
    ),
    "added": ("a block was inserted into the history", "append it to the newest message instead"),
}
_OTHERWISE = ("an earlier message changed", "store the history exactly as it was sent, and only append to it")
_LARGE_STEP_MESSAGES = 4


def check(turn: Turn) -> Iterator[PendingFinding]:
    if turn.change is None or turn.parent is None or is_compacted_once(turn):
        return
    cause = turn.change.diagnosis.cause
    if cause == "throwaway":
        return
    was, now = turn.parent.prompt.message_count, turn.prompt.message_count
    large_step = cause in ("dropped-turns", "compaction") and was - now >= max(_LARGE_STEP_MESSAGES, was / 3)
    one_off = large_step and turn.parent.changed.get("messages") != cause
    what, fix = _WORDING.get(cause or "", _OTHERWISE)
    fault = cause if cause in ("dropped-turns", "thinking-dropped") else ""
    yield from changed(turn, "messages", what, fix, severity="warning" if one_off else "error", fault=fault or "")
