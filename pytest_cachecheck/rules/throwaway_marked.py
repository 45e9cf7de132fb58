"""The last marker is on a block that the next request no longer has.

A status line, a reminder, a prefill or a judge's closing question is added for one request and
marked. The entry that this writes ends with that block, so it is never read, and the history before
it is written again on every turn. It is not a finding when another marker sits just before the block.

Mark the last block that stays in the history, and put the throwaway after it. Or keep it in the
history.
"""

from collections.abc import Iterator

from ._changes import changed
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change",)
TAGS = ("prefix",)
YIELDS_TO = ("thinking-unbound",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    change, parent = turn.change, turn.parent
    if change is None or parent is None or change.diagnosis.cause != "throwaway":
        return
    if any(finding.rule == "unmarkable-block" for finding in parent.findings):
        return  # it was refused, and cached nothing
    marks = parent.prompt.breakpoints
    if parent.prompt.route.cache.takes_markers and not any(point.index == change.before - 1 for point in marks):
        fix = "mark the last block that stays in the history, and put the throwaway after it"
        block = "marked block" if parent.prompt.marker_count else "block at the implicit breakpoint"
        yield from changed(turn, "messages", f"the {block} was dropped", fix)
