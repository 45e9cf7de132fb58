"""The final message has no breakpoint, so the next request pays for it again.

Entries are written only at markers. With only tools and system marked, or a marker that lags or
stays on an old turn, the history is billed in full on every request. The final message is marked
when its last eligible block is, or when top-level automatic caching is on.

Asked outright (a case, an assertion, the marker), an unmarked final message fails whatever its
size. In bulk it fails once the conversation goes on to re-send what was left unmarked, provided
that it uses caching or is large enough to: an estimate between 1 and 1.5 times the model's minimum,
or an unknown model, gives a warning. One-shot questions, pre-warming, a changing block after the
last marker and small calls that never asked for caching are healthy.

Mark the last eligible block of the final message on every request.
"""

from collections.abc import Iterator

from ..cache.estimate import MARGIN, USUAL_MINIMUM, about, prompt_size
from ..conversations.matching import asked_until, last_reply
from ..conversations.tracking import PastRequest
from ..model import Finding, Prompt, Severity, last_markable
from ._turn import PendingFinding, Turn

EFFECT = "miss"
TAGS = ("unmarked",)
YIELDS_TO = ("marker-dropped", "misplaced-marker", "malformed-marker", "unmarkable-block")


def check(turn: Turn) -> Iterator[Finding | PendingFinding]:
    prompt, parent = turn.prompt, turn.parent
    if turn.mode.outright:
        target = last_markable(prompt.blocks, _final_message_start(prompt))
        if target > prompt.last_marked and _should_mark(prompt):
            yield Finding(pointer=prompt.pointer(target), message="the final message is not marked", fix=_fix(prompt))
    elif parent and turn.answered and parent.prompt.last_marked < len(parent.prompt.blocks) - 1:
        yield from _resent(turn, parent)


def _resent(turn: Turn, parent: PastRequest) -> Iterator[PendingFinding]:
    earlier, later = parent.prompt, turn.prompt
    if not _should_mark(earlier) or turn.cache_unasked or not (severity := _severity(parent)):
        return
    history = {
        block.digest for block in later.blocks[later.messages_start : last_reply(later, asked_until(later)).start]
    }
    unmarked = range(len(earlier.blocks) - 1, max(earlier.last_marked, earlier.messages_start - 1), -1)
    blocks = earlier.blocks
    target = next(
        (index for index in unmarked if blocks[index].digest in history and not blocks[index].unmarkable), None
    )
    if target is None:
        return
    lost = earlier.tokens(target) - earlier.tokens(earlier.last_marked)
    if parent.recorded and target == len(blocks) - 1:
        lost = max(lost, parent.recorded.input)  # the estimate leans low for files and server tools
    what = "the final message is not marked" if earlier.breakpoints else "nothing is marked"
    finding = Finding(
        severity=severity,
        pointer=earlier.pointer(target),
        message=f"{what}, and the conversation goes on to pay for {about(lost)} again",
        fix=_fix(earlier),
        tokens_lost=lost,
    )
    yield PendingFinding(finding, about=parent)


def _should_mark(prompt: Prompt) -> bool:
    if prompt.prewarm or prompt.route.counts_tokens:
        return False
    return bool(prompt.breakpoints) or prompt.route.facts.family in ("claude", "unknown")


def _severity(parent: PastRequest) -> Severity | None:
    prompt = parent.prompt
    # What a thread's server does with the markers of earlier turns is not documented.
    certain: Severity = "warning" if prompt.inherited else "error"
    if prompt.breakpoints or parent.conversation.marked:
        return certain
    minimum = prompt.route.cache.minimum
    tokens, counted = prompt_size(prompt, parent.recorded)
    if minimum is None:
        return "warning" if tokens >= USUAL_MINIMUM * MARGIN else None
    if tokens < minimum:
        return None
    return certain if counted or tokens >= minimum * MARGIN else "warning"


def _final_message_start(prompt: Prompt) -> int:
    """A system message with nothing to mark does not count as the final one."""
    start = len(prompt.blocks)
    for segment in prompt.segments[:1:-1]:
        start -= len(segment.blocks)
        if segment.role != "system" or not all(block.unmarkable for block in segment.blocks):
            break
    return start


def _fix(prompt: Prompt) -> str:
    if len(prompt.breakpoints) >= prompt.route.cache.limit:
        return "older markers fill every slot; clear those of earlier turns, then mark the final message"
    if prompt.last_marked >= prompt.messages_start:
        return "the marker is behind; move it to the last eligible block on every request, tool results included"
    return "mark the last eligible block of the final message on every request"
