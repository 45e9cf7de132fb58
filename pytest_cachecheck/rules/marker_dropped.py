"""A request stops short of what its conversation has already cached.

The provider looks for entries only at and before a marker. The history is intact, but this request
has no marker at or after the point that an earlier one cached, so it pays in full for tokens that
were there to be read. The usual cause is a code path that does not mark: a retry, a streaming call,
or a final message of another shape.

Mark the final message on every path.
"""

from collections.abc import Iterator

from ..costs.repairs.markers import MarkNewest
from ..model import Finding, last_markable
from ._markers import NEWEST_MARKER
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("unread",)
TAGS = ("unmarked",)


def check(turn: Turn) -> Iterator[Loss]:
    prompt, cached, mode = turn.prompt, turn.cached, turn.mode
    if turn.parent is None or cached <= max(turn.reached, prompt.last_marked):
        return
    if prompt.inherited or prompt.prewarm or turn.cache_unasked or not (entry := turn.cache.entry(prompt.keys[cached])):
        return
    target = max(last_markable(prompt.blocks), cached)
    finding = Finding(
        pointer=prompt.pointer(target),
        message="no marker reaches what an earlier request marked",
        fix=prompt.route.vendor.fixes.mark_on_every_path,
        details=(f"request {entry.writer + 1} marked up to block {cached + 1} of {len(prompt.blocks)}",),
    )
    if (turn.answered and not prompt.opts_out) or mode.one_conversation:
        grounds = Grounds.DEMANDED if mode.demands_prefix or mode.demands_marker else Grounds.CERTAIN
    else:
        grounds = Grounds.GUESS
    repair = MarkNewest(turn.own.number, len(prompt.blocks) - 1 - target, opens=False)
    yield Loss(finding, repair, grounds, mends=NEWEST_MARKER)
