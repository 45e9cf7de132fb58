"""A request stops short of what its conversation has already cached.

The provider looks for entries only at and before a marker. The history is intact, but this request
has no marker at or after the point that an earlier one cached, so it pays in full for tokens that
were there to be read. The usual cause is a code path that does not mark: a retry, a streaming call,
or a final message of another shape.

Mark the final message on every path.
"""

from collections.abc import Iterator

from ..model import Finding, last_markable
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread",)
TAGS = ("unmarked",)
YIELDS_TO = ("misplaced-marker", "malformed-marker")


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, cached = turn.prompt, turn.cached
    if turn.parent is None or cached <= max(turn.reached, prompt.last_marked):
        return
    if prompt.inherited or prompt.prewarm or turn.cache_unasked or not (entry := turn.cache.entry(prompt.keys[cached])):
        return
    finding = Finding(
        severity="error" if (turn.answered and not prompt.opts_out) or turn.mode.one_conversation else "warning",
        pointer=prompt.pointer(max(last_markable(prompt.blocks), cached)),
        message="no marker reaches what an earlier request marked",
        fix=prompt.route.cache.fixes.mark_history
        or "mark the last eligible block of the final message on every code path",
        details=(f"request {entry.writer + 1} marked up to block {cached + 1} of {len(prompt.blocks)}",),
    )
    account, is_parents = turn.account, cached == turn.parent.last_marked and not turn.change
    loss = account.loss(account.size(turn.reached), turn.size_in_parent(cached) if is_parents else account.size(cached))
    yield PendingFinding(finding, loss, breaks=loss.billed)
