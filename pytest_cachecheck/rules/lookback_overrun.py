"""A marker is too far past the last cached block to find it.

Each marker checks 20 positions, its own included. When one turn adds more, the history is intact
and cached, yet is written again. On the Claude API a run of tool calls is one position, and so is a
run of results; Bedrock counts every block, so ten parallel calls are enough.

Keep a second marker where the previous request had its last one.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread",)
TAGS = ("placement",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, reached, cached = turn.prompt, turn.reached, turn.cached
    if turn.parent is None or turn.change or cached <= reached or turn.served_in_full:
        return
    nearest = next((point for point in prompt.breakpoints if point.index >= cached), None)
    if nearest is None or not turn.outcome.marks:
        return
    between = prompt.blocks[cached + 1 : nearest.index + 1]
    if any(block.is_server_result for block in between):
        return  # the provider adds breakpoints of its own after its tools' results
    skips_turns = any(block.role == "assistant" for block in prompt.blocks[cached + 1 : turn.place.reply.start])
    if skips_turns and turn.mode.in_bulk and not turn.account.counted:
        return  # the requests in between are not in the log, and will have left entries of their own
    reach = prompt.route.cache.lookback - 1
    finding = Finding(
        pointer=nearest.pointer,
        message=f"the marker is {len(between)} blocks past the last cached one, and looks back only {reach}",
        fix="keep a second marker where the previous request had its last one",
    )
    loss = turn.account.loss(turn.account.size(reached), turn.account.size(cached))
    yield PendingFinding(finding, loss, accidental=True)
