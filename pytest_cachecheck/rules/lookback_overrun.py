"""A marker is too far past the last cached block to find it.

Each marker checks 20 positions, its own included. When one turn adds more, the history is intact
and cached, yet is written again. On the Claude API a run of tool calls is one position, and so is a
run of results; Bedrock counts every block, so ten parallel calls are enough.

From GPT-5.6 on a marker does not look back at all. In explicit mode, moving it to the newest message
loses the whole history. Implicit mode also checks the ends of the last 20 user messages and runs of
tool results, but not a place inside a message that has grown since.

Keep a second marker where the previous request had its last one.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread",)
TAGS = ("placement",)

_KEEP = "keep a second marker where the previous request had its last one"


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, reached, cached = turn.prompt, turn.reached, turn.cached
    if turn.parent is None or turn.change or cached <= reached or turn.served_in_full:
        return
    nearest = next((point for point in prompt.breakpoints if point.index >= cached), None)
    if nearest is None or not turn.outcome.marks or prompt.hides_history:
        return
    between = prompt.blocks[cached + 1 : nearest.index + 1]
    if any(block.is_server_result for block in between):
        return  # the provider adds breakpoints of its own after its tools' results
    skips_turns = any(block.role == "assistant" for block in prompt.blocks[cached + 1 : turn.place.reply.start])
    if skips_turns and turn.mode.by_loss and not turn.account.counted:
        return  # the requests in between are not in the log, and will have left entries of their own
    finding = Finding(
        pointer=nearest.pointer or prompt.pointer(cached),
        message=prompt.route.cache.out_of_reach(len(between)),
        fix=_KEEP if nearest.pointer else f"append a new message instead of adding to the last, or {_KEEP}",
    )
    loss = turn.account.loss(turn.account.size(reached), turn.account.size(cached))
    # Where the provider places the breakpoint, the builder has only added to a message, which may be meant.
    yield PendingFinding(finding, loss, accidental=bool(nearest.pointer))
