"""The last marker is on a block that the next request no longer has.

A status line, a reminder, a prefill or a judge's closing question is added for one request and
marked. The entry that this writes ends with that block, so it is never read, and the history before
it is written again on every turn. It is not a finding when another marker sits just before the block.

Mark the last block that stays in the history, and put the throwaway after it. Or keep it in the
history.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..conversations.changes import Diagnosis
from ..costs.repairs.markers import MarkNewest
from ._changes import changes_in, loss_from
from ._raised import Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("messages",)
TAGS = ("prefix",)

_FIX = "mark the last block that stays in the history, and put the throwaway after it"


def check(turn: Turn) -> Iterator[Loss]:
    for change, parent in changes_in(turn, "messages"):
        earlier = parent.prompt
        first_passing = len(earlier.blocks) - change.passing_blocks
        if change.passing_blocks:  # behind an edit further back, which has a rule of its own
            change = replace(change, diagnosis=Diagnosis(earlier.pointer(first_passing), "throwaway"))
        elif change.diagnosis.cause == "throwaway":
            first_passing = change.before
        if first_passing > earlier.last_marked or not earlier.route.cache.takes_markers:
            continue
        is_marked_ahead = any(point.index == first_passing - 1 for point in earlier.breakpoints)
        was_refused = earlier.blocks[earlier.last_marked].unmarkable and not earlier.implicit
        if not (is_marked_ahead or was_refused):
            block = "marked block" if earlier.marker_count else "block at the implicit breakpoint"
            repair = MarkNewest(parent.number, len(earlier.blocks) - first_passing, parent.opens)
            yield loss_from(turn, change, f"the {block} was dropped", _FIX, repair=repair)
