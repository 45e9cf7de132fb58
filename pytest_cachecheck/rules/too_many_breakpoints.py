"""A request has more than four breakpoints.

The provider answers 400. Markers on tools, on system blocks, on message blocks and nested inside
those all count, and so does the top-level marker, even when it lands on a block that is already
marked. In a thread, so do the markers on the tools and system prompt that it was created with.
Through LiteLLM's chat endpoint it is a warning, since `drop_params` trims the markers to four.

The usual cause is a builder that writes each turn's marker into the stored history, which works for
three turns and then fails for good. Copy a message before marking it, and count the caller's
markers before adding any.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import breakpoint_lines, left_over_from, unless_repaired
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("markers",)
TAGS = ("placement",)


def check(turn: Turn) -> Iterator[Finding]:
    points, limit = turn.prompt.breakpoints, turn.prompt.route.cache.limit
    if len(points) <= limit or not turn.prompt.route.cache.refuses_extra:
        return
    history = [point for point in points if point.index >= turn.prompt.messages_start and not point.automatic]
    # A reply is never the final message, so a marker on one is not left over from an earlier turn.
    marks_replies = any(turn.prompt.blocks[point.index].role == "assistant" for point in history)
    if not marks_replies and sum(left_over_from(turn, point.index) is not None for point in history) > 1:
        fix = "markers are being written into the stored history; copy a message before marking it"
    elif points[0].pointer == turn.prompt.route.dialect.held_pointer:
        fix = "the markers on a thread's tools and system prompt count on every turn; leave room for them"
    elif points[-1].automatic:
        fix = f"the top-level marker takes a slot too; keep at most {limit - 1} on blocks"
    else:
        fix = "a marker caches everything before it; keep the last of the tools, of the system and of the messages"
    yield Finding(
        severity=unless_repaired(turn),
        pointer=points[limit].pointer,
        message=f"{len(points)} breakpoints, the provider allows {limit}",
        fix=fix,
        details=breakpoint_lines(turn),
    )
