"""A marker is too far past the last cached block to find it.

Each marker checks 20 positions, its own included. When one turn adds more, the history is intact
and cached, yet is written again. On the Claude API a run of tool calls is one position, and so is a
run of results; Bedrock counts every block, so ten parallel calls are enough.

Keep a second marker where the previous request had its last one.
"""

from collections.abc import Iterator

from ..cache.estimate import about
from ..model import Finding
from ._turn import Turn

EFFECT = "miss"
TAGS = ("placement",)


def check(turn: Turn) -> Iterator[Finding]:
    prompt, reusable = turn.prompt, turn.reusable
    if reusable is None or reusable.index <= turn.outcome.hit or turn.served_in_full:
        return
    nearest = next((point for point in prompt.breakpoints if point.index >= reusable.index), None)
    if nearest is None or min(prompt.route.cache.window(prompt, nearest.index), default=0) <= reusable.index:
        return
    between = prompt.blocks[reusable.index + 1 : nearest.index + 1]
    if any(block.is_server_result for block in between):
        return  # the provider adds breakpoints of its own after its tools' results
    lost = prompt.tokens(reusable.index) - prompt.tokens(turn.outcome.hit)
    yield Finding(
        pointer=nearest.pointer,
        message=(
            f"the marker is {len(between)} blocks past the last cached one and looks back only "
            f"{prompt.route.cache.lookback - 1}, so {about(lost)} are written again"
        ),
        fix="keep a second marker where the previous request had its last one",
        tokens_lost=lost,
    )
