"""A request stops short of what its conversation has already cached.

The provider looks for entries only at and before a marker. The history is intact, but this request
has no marker at or after the point that an earlier one cached, so it pays in full for tokens that
were there to be read. The usual cause is a code path that does not mark: a retry, a streaming call,
or a final message of another shape.

Mark the final message on every path.
"""

from collections.abc import Iterator

from ..cache.estimate import about
from ..model import Finding, last_markable
from ._turn import Turn

EFFECT = "miss"
TAGS = ("unmarked",)
YIELDS_TO = ("misplaced-marker", "malformed-marker")


def check(turn: Turn) -> Iterator[Finding]:
    prompt, reusable = turn.prompt, turn.reusable
    if reusable is None or reusable.index <= turn.outcome.hit or reusable.index <= prompt.last_marked:
        return
    if prompt.inherited or prompt.prewarm or turn.cache_unasked:
        return
    lost = prompt.tokens(reusable.index) - prompt.tokens(turn.outcome.hit)
    yield Finding(
        severity="error" if turn.answered or turn.mode.one_conversation else "warning",
        pointer=prompt.pointer(max(last_markable(prompt.blocks), reusable.index)),
        message=f"no marker reaches what an earlier request cached, so {about(lost)} are paid for again",
        fix="mark the last eligible block of the final message on every code path",
        tokens_lost=lost,
        details=(f"request {reusable.request + 1} cached up to block {reusable.index + 1} of {len(prompt.blocks)}",),
    )
