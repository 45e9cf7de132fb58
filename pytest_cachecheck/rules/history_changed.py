"""An earlier message is changed, moved or dropped.

The cache is lost from that point on. Typical causes are a sliding window, old tool results cut to
fit a budget, ids minted afresh, a database that reorders keys, context injected for one request
only, and thinking dropped on a model that keeps it.

A fork (an edited or regenerated last message) is not a finding, and nor is a change to what a request
had behind its last marker. A compaction, the trim after a prompt that was too long, and an edit to a
cold cache are one-offs, until they strike one conversation a third time. Dropping a third or more of
the history at once may be meant, unless it happens on consecutive requests. A change whose effect is
not documented is a warning unless usage shows the miss: whitespace at the edge of a text, or a link
that is signed afresh.

Treat the history as append-only, and store exactly what was sent. Trim seldom, in large steps.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..conversations.changes import ACCIDENTS, Change, rewrites_history
from ..conversations.matching import shared_tokens
from ..conversations.past import PastRequest
from ..costs.repairs.history import KeepHistory
from ..model import Prompt
from ._changes import changes_in, happened_last_turn, loss_from
from ._raised import Grounds, Loss
from ._row import Row, loss_for_reason
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("messages",)
TAGS = ("prefix",)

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


def check(turn: Turn) -> Iterator[Loss]:
    for change, parent in changes_in(turn, "messages"):
        cause = change.diagnosis.cause
        if cause == "throwaway" or not (change.tokens_lost or rewrites_history(change)):
            continue
        is_large_step = not happened_last_turn(turn, change) and _is_a_large_step(parent.prompt, turn.prompt)
        what, fix = _WORDING.get(cause or "", _OTHERWISE)
        if is_large_step:
            fix = "a large step is the right way to trim; make it rarer, or take it when the cache has expired anyway"
        loss = loss_from(
            turn,
            change,
            what,
            fix,
            repair=_keeping(turn, parent, change),
            at_most=Grounds.GUESS if is_large_step else Grounds.ACCIDENT,
            fault=cause if cause in ("dropped-turns", "thinking-dropped") else "",
        )
        yield replace(loss, is_trade_off=is_large_step)


def check_row(row: Row) -> Iterator[Loss]:
    wording = _WORDING["compaction"] if "compaction" in row.exchange.events else _OTHERWISE
    return loss_for_reason(row, "messages_changed", *wording)


def _keeping(turn: Turn, parent: PastRequest, change: Change) -> KeepHistory:
    """What is cut from the newest message as soon as it is answered was never meant to stay, so it is not kept."""
    earlier, later = parent.prompt, turn.prompt
    new_start = turn.place.reply.start if turn.answered else len(later.blocks)
    passing, cut = change.passing_blocks, 0
    if change.is_at_end and change.diagnosis.cause not in ACCIDENTS:
        newest, resent = earlier.blocks[change.before :], later.blocks[change.after : new_start]
        cut = turn.scaled(sum([block.tokens for block in newest]) - shared_tokens(newest, resent))
    return KeepHistory(turn.own.number, parent.number, len(later.blocks) - new_start, passing, cut)


def _is_a_large_step(earlier: Prompt, later: Prompt) -> bool:
    """Several blocks went at once, and a third of the history with them."""
    history, kept = earlier.blocks[earlier.messages_start :], {block.gist for block in later.blocks}
    known = {block.gist for block in history}
    gone = [block.tokens for block in history if block.gist not in kept]
    calls = {block.ref for block in history if block.ref}
    remains = sum(block.tokens for block in later.blocks if block.ref in calls and block.gist not in known)
    return len(gone) >= _LARGE_STEP_BLOCKS and 3 * (sum(gone) - remains) >= sum(block.tokens for block in history)
