"""The final message has no breakpoint, so the next request pays for it again.

Entries are written only at markers. With only tools and system marked, or a marker that lags or
stays on an old turn, the history is billed in full on every request. The final message is marked
when its last eligible block is, or when top-level automatic caching is on.

In a case, an assertion or a marked test, an unmarked final message fails whatever its size.
Elsewhere it is judged by what the conversation goes on to send again, less what the extra writes
would cost. So one-shot questions, pre-warming, a marker placed ahead of content that will change,
a short system line after the marker, and small calls that never asked for caching are healthy.
On OpenAI only explicit mode needs markers, and to `check` a request with none has opted out.

Mark the last eligible block of the final message on every request.
"""

from collections.abc import Iterator

from ..cache.account import FEW_DOZEN, Loss
from ..cache.estimate import MARGIN, USUAL_MINIMUM
from ..conversations.past import PastRequest
from ..model import Finding, Prompt, last_markable, readable
from ._changes import may_be_a_side_call
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread", "any_size")
TAGS = ("unmarked",)
PART_OF = ("marker-dropped",)
YIELDS_TO = ("marker-dropped", "misplaced-marker", "malformed-marker", "unmarkable-block")

_NOT_SMALL = 256
"""Tokens that make one unmarked message of a conversation that caches a fault by itself."""


def check(turn: Turn) -> Iterator[Finding | PendingFinding]:
    prompt, parent = turn.prompt, turn.parent
    if turn.mode.any_size:
        target = last_markable(prompt.blocks, _final_message_start(prompt))
        if target > prompt.last_marked and _should_mark(prompt):
            yield Finding(pointer=prompt.pointer(target), message="the final message is not marked", fix=_fix(prompt))
    elif parent and turn.answered and parent.last_marked < len(parent.prompt.blocks) - 1:
        yield from _resent(turn, parent)


def _resent(turn: Turn, parent: PastRequest) -> Iterator[PendingFinding]:
    earlier, account, agent = parent.prompt, turn.account, parent.agent
    target = _last_that_stays(turn, earlier)
    if target <= earlier.last_marked or not _should_mark(earlier) or earlier.opts_out or earlier.hides_history:
        return
    if turn.cache_unasked or may_be_a_side_call(turn):
        return
    end = turn.size_in_parent(target)
    loss = account.loss(max(turn.size_in_parent(earlier.last_marked), account.size(turn.cached)), end)
    minimum = earlier.route.cache.minimum
    if not loss.tokens or not (parent.conversation.marked or end >= (minimum or USUAL_MINIMUM * MARGIN)):
        return
    premium = account.rates.write_premium
    if not turn.is_warm(parent):
        loss = Loss(0, -premium * loss.tokens, loss.billed)  # it would have been written again
    # What a thread's server does with the markers of earlier turns is not documented.
    is_certain = not earlier.inherited and (parent.conversation.marked or minimum is not None)
    # To mark from the second turn on spares the one-shots a premium, and a recording may not show how many there are.
    is_certain &= not (parent.opens and turn.prompt.last_marked >= turn.place.asked)
    message = "the final message is not marked" if earlier.breakpoints else "nothing is marked"
    finding = Finding(
        severity="error" if is_certain else "warning",
        pointer=earlier.pointer(target),
        message=f"{message}, and the conversation goes on to pay for it again",
        fix=_fix_for_loss(earlier, target),
        details=tuple(
            f"a marker pays only once {readable(change.diagnosis.pointer)} stops changing as well"
            for change in turn.changes[:1]
            if change.part != "messages"
        ),
    )
    left_unmarked = turn.size_in_parent(len(earlier.blocks) - 1) - end
    per_token = premium * account.scale
    yield PendingFinding(
        finding,
        loss.plus(premium * left_unmarked),
        about=parent,
        breaks=parent.conversation.marked and loss.billed and loss.tokens >= _NOT_SMALL,
        fix_costs=lambda open_ended: per_token * (agent.unmarked - agent.last_new * open_ended),
    )


def _last_that_stays(turn: Turn, earlier: Prompt) -> int:
    """The last block of the parent's history that can be marked, and that this request still starts with."""
    rewritten = [change.before for change in turn.changes if change.part == "messages"]
    stop = rewritten[0] if rewritten else len(earlier.blocks)
    # A system line is as short in production as in a test, so its size can be believed.
    while stop and earlier.blocks[stop - 1].role == "system" and earlier.blocks[stop - 1].tokens <= FEW_DOZEN:
        stop -= 1
    return last_markable(earlier.blocks, earlier.messages_start, stop)


def _should_mark(prompt: Prompt) -> bool:
    if prompt.prewarm or prompt.route.counts_tokens or prompt.implicit:
        return False
    return bool(prompt.breakpoints) or prompt.route.facts.family in ("claude", "openai", "unknown")


def _final_message_start(prompt: Prompt) -> int:
    """A system message with nothing to mark does not count as the final one."""
    start = len(prompt.blocks)
    for segment in prompt.segments[:1:-1]:
        start -= len(segment.blocks)
        if segment.role != "system" or not all(block.unmarkable for block in segment.blocks):
            break
    return start


def _fix_for_loss(prompt: Prompt, target: int) -> str:
    """Its price includes what conversations share, so it says how to win that too."""
    if target < last_markable(prompt.blocks):
        return "mark the last block that stays in the history, ahead of what is added for one request"
    if prompt.last_marked < prompt.system_start <= last_markable(prompt.blocks, stop=prompt.messages_start):
        return "mark the end of the system prompt, and the last eligible block of the final message on every request"
    return _fix(prompt)


def _fix(prompt: Prompt) -> str:
    if fix := prompt.route.cache.fixes.mark_history or (not prompt.breakpoints and prompt.route.dialect.first_marker):
        return fix
    if len(prompt.breakpoints) >= prompt.route.cache.limit:
        return "older markers fill every slot; clear those of earlier turns, then mark the final message"
    if prompt.marks_history:
        return "the marker is behind; move it to the last eligible block on every request, tool results included"
    return "mark the last eligible block of the final message on every request"
