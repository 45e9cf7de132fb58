"""A marker is on a block that cannot take one.

The provider answers 400 for a marker on thinking or redacted thinking, on empty or blank text, on a
deferred tool, on a call made from code execution or its result, and on a turn-scoped system
message. Converse also refuses a cache point straight after a document that is neither a PDF nor
citation-enabled. LiteLLM may take a marker off thinking, so through its chat endpoint that is a
warning.

Step back to the nearest block that can be marked. The blocks that are stepped over are cached on
the next turn.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import unless_repaired
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("markers",)


def check(turn: Turn) -> Iterator[Finding]:
    for point in turn.prompt.breakpoints:
        block = turn.prompt.blocks[point.index] if point.index >= 0 else None
        if block and block.unmarkable and block.kind != "invalid":
            nearest = (
                "the last tool that is not deferred" if block.kind == "tool" else "the nearest block that can take one"
            )
            yield Finding(
                severity=unless_repaired(turn) if block.is_thinking else "error",
                pointer=point.pointer,
                message=f"a marker is on {block.unmarkable}",
                fix=f"put it on {nearest}",
                fault=block.unmarkable,
            )
