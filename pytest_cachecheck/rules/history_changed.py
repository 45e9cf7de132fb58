"""An earlier message is changed, moved or dropped.

The cache is lost from that point on. Typical causes are a sliding window, old tool results cut to
fit a budget, ids minted afresh, a database that reorders keys, context injected for one request
only, and thinking dropped on a model that keeps it.

A fork (an edited or regenerated last message) is not a finding. Nor is a change that comes after the
last marker, or a one-off compaction, where several turns give way to a summary. Dropping or
clearing a third or more of the history at once is at most a warning, unless it happens on
consecutive requests. So is a change whose effect is not documented: whitespace at the edge of a
text, or a link that is signed afresh.

Treat the history as append-only, and store exactly what was sent. Trim seldom, in large steps.
"""

from collections.abc import Iterator

from ..model import Prompt
from ._changes import changed, happened_last_turn, is_compacted_once
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change",)
TAGS = ("prefix",)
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
    "context-stripped": (
        "context was added to the newest message, marked, and then stripped",
        "store it with the history, or put it in a block of its own after the marker",
    ),
    "cleared": (
        "an earlier result was cleared",
        "clear seldom and many at once, or mark ahead of the ones that will go",
    ),
    "loaded-tool": (
        "a deferred tool changed after the history had loaded it",
        "keep a tool's definition as it was once a `tool_reference` names it",
    ),
    "moved": ("an attachment was moved to the newest message", "leave it in the message that first carried it"),
    "added": ("a block was inserted into the history", "append it to the newest message instead"),
}
_OTHERWISE = ("an earlier message changed", "store the history exactly as it was sent, and only append to it")
_LARGE_STEP_BLOCKS = 3


def check(turn: Turn) -> Iterator[PendingFinding]:
    if turn.change is None or turn.parent is None or is_compacted_once(turn):
        return
    cause = turn.change.diagnosis.cause
    if cause == "throwaway":
        return
    one_off = not happened_last_turn(turn) and _is_a_large_step(turn.parent.prompt, turn.prompt)
    what, fix = _WORDING.get(cause or "", _OTHERWISE)
    if one_off:
        fix = "a large step is the right way to trim; make it rarer, or take it when the cache has expired anyway"
    fault = cause if cause in ("dropped-turns", "thinking-dropped") else ""
    yield from changed(turn, "messages", what, fix, severity="warning" if one_off else "error", fault=fault or "")


def _is_a_large_step(earlier: Prompt, later: Prompt) -> bool:
    """Several blocks went at once, and a third of the history with them."""
    history, kept = earlier.blocks[earlier.messages_start :], {block.gist for block in later.blocks}
    known = {block.gist for block in history}
    gone = [block.tokens for block in history if block.gist not in kept]
    calls = {block.ref for block in history if block.ref}
    remains = sum(block.tokens for block in later.blocks if block.ref in calls and block.gist not in known)
    return len(gone) >= _LARGE_STEP_BLOCKS and 3 * (sum(gone) - remains) >= sum(block.tokens for block in history)
