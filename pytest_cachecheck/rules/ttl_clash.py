"""The top-level marker lands on a block that is marked with another lifetime.

The provider answers 400. With the same `ttl` on both, the request is accepted.

Use one lifetime for both, or drop the block's marker and let the top-level one do the work.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import breakpoint_lines
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("markers",)


def check(turn: Turn) -> Iterator[Finding]:
    points = turn.prompt.breakpoints
    if not points or not (top := points[-1]).automatic:
        return
    for point in points[:-1]:
        if point.index == top.index and point.ttl != top.ttl:
            yield Finding(
                pointer=top.pointer,
                message=f"the top-level marker asks for {top.ttl}, but its block is marked {point.ttl}",
                fix="give both the same ttl, or drop one",
                details=breakpoint_lines(turn),
            )
            return
