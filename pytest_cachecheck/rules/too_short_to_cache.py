"""A marked prefix is under the model's minimum, so the provider ignores the marker.

The minimum runs from 512 to 4,096 tokens, by model. This is a warning, raised only when recorded
usage shows it or the estimate is under the minimum by a wide margin, and not for a conversation
that grows past the minimum. It is also raised when the only system marker is on a short preamble
ahead of the long part. It is one entry for a whole run.

Test prompts are tiny, so the rule is off inside pytest unless `check-minimum-size` is set.

Move the marker to the end of the stable text, or accept that a prompt this short is not cached.
"""

from collections.abc import Iterator

from ..model import Finding
from ..model.estimate import at_most, may_be_cached
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("short",)
ONCE_A_RUN = True


def check(turn: Turn) -> Iterator[Loss]:
    prompt, conversation, marks = turn.prompt, turn.own.conversation, turn.outcome.marks
    minimum = prompt.route.cache.minimum
    if not (turn.mode.sizes and minimum and marks) or prompt.partial or not prompt.marker_count:
        return
    if may_be_cached(prompt, marks[-1].index, turn.recorded):
        yield from _short_preamble(turn, minimum)
        return
    finding = Finding(
        pointer=marks[-1].pointer or prompt.breakpoints[0].pointer,
        message=f"the marked prefix is under the {minimum:,} tokens that {prompt.route.facts.id} needs to cache it",
        fix="mark a longer prefix, or accept that this one is not cached",
        fault=prompt.route.facts.id,
    )
    yield Loss(finding, None, lambda: Grounds.CLEARED if conversation.cacheable else Grounds.UNPROVEN, scope="run")


def _short_preamble(turn: Turn, minimum: int) -> Iterator[Loss]:
    prompt = turn.prompt
    end = prompt.messages_start - 1
    points = [point for point in turn.outcome.marks if point.index <= end]
    if not points or not prompt.system_start <= points[-1].index < end:
        return
    if at_most(prompt, points[-1].index) < minimum <= prompt.size(end):
        finding = Finding(
            pointer=points[-1].pointer,
            message=f"this prefix is under {minimum:,} tokens, so conversations cannot share the system prompt",
            fix="move the marker to the last system block that all conversations share",
            fault="preamble",
        )
        yield Loss(finding, None, Grounds.UNPROVEN)
