"""The final message has no breakpoint, so the next request pays for it again.

Entries are written only at markers. With only tools and system marked, or a marker that lags or
stays on an old turn, the history is billed in full on every request. The final message is marked
when its last eligible block is, or when top-level automatic caching is on. What a builder puts
behind its marker for one request, such as a clock or a reminder, need not be marked.

In a case, an assertion or a marked test, this fails whatever it costs. Elsewhere it is judged by
what the conversation goes on to send again, less what the extra writes would cost. So one-shot
questions, pre-warming, a short system line after the marker, and small calls that never asked for
caching are healthy. On OpenAI only explicit mode needs markers. With none at all it has opted out,
which is at most a warning.

Add the top-level marker, or mark the last eligible block of the final message on every request.
"""

from collections.abc import Callable, Iterator

from ..conversations.changes import last_that_stays
from ..conversations.past import PastRequest
from ..costs.repairs.markers import MarkNewest
from ..model import Finding, Prompt, last_markable
from ..model.estimate import FEW_DOZEN, MARGIN, USUAL_MINIMUM
from ._changes import may_be_a_side_call
from ._markers import NEWEST_MARKER, fix_for_unmarked
from ._raised import Grounds, Loss
from ._row import Row
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("unread", "demand")
TAGS = ("unmarked",)


def check(turn: Turn) -> Iterator[Loss]:
    prompt, parent = turn.prompt, turn.parent
    if turn.must_be_marked and _should_mark(prompt):
        target = last_markable(prompt.blocks, _final_message_start(prompt))
        if target > prompt.last_marked:
            fix = fix_for_unmarked(prompt, target)
            finding = Finding(pointer=prompt.pointer(target), message="the final message is not marked", fix=fix)
            yield Loss(finding, None, _demand(turn), mends=NEWEST_MARKER)
    if parent and turn.answered and parent.last_marked < len(parent.prompt.blocks) - 1:
        yield from _sent_again(turn, parent)


def check_row(row: Row) -> Iterator[Loss]:
    """What the conversation has in the cache stays as it was, while what it sends fresh grows by a whole turn."""
    if (parent := row.place.parent) is None or row.route.cache.works_unasked:
        return
    before, used = parent.recorded, row.used
    if used.cached <= before.cached and used.input > before.input + before.output and before.prompt >= row.least_size:
        finding = Finding(
            message="a conversation's history is sent fresh, and is paid for again on every turn",
            fix="add the top-level marker, or mark the last block of the final message",
        )
        repair = MarkNewest(parent.number, 0, parent.opens)
        yield Loss(finding, repair, row.if_a_conversation(Grounds.GUESS), about=parent, mends=NEWEST_MARKER)


def _demand(turn: Turn) -> Callable[[], Grounds]:
    """What a builder puts behind its marker for one request is its own affair. Only a next turn shows that it was."""
    prompt, own = turn.prompt, turn.own
    unmarked = last_markable(prompt.blocks) - prompt.last_marked if prompt.marks_history else None

    def in_hindsight() -> Grounds:
        is_passing = unmarked in own.agent.passing_endings if own.ending_stayed is None else not own.ending_stayed
        return Grounds.CLEARED if is_passing else Grounds.DEMANDED

    return in_hindsight


def _sent_again(turn: Turn, parent: PastRequest) -> Iterator[Loss]:
    earlier = parent.prompt
    target = _ahead_of_a_system_line(earlier, last_that_stays(earlier, turn.changes))
    if target <= earlier.last_marked or not _should_mark(earlier) or earlier.hides_history:
        return
    if turn.cache_unasked or may_be_a_side_call(turn):
        return
    minimum, has_asked = earlier.route.cache.minimum, parent.conversation.marked or turn.mode.in_scenario
    not_small = max(minimum, USUAL_MINIMUM) if minimum else USUAL_MINIMUM * MARGIN
    if not has_asked and _largest_size(turn, target) < not_small:
        return
    # What a thread's server does with the markers of earlier turns is not documented, and an opt-out is allowed.
    is_unproven = earlier.inherited or not (has_asked or minimum) or (earlier.opts_out and not has_asked)
    message = "the final message is not marked" if earlier.breakpoints else "nothing is marked"
    finding = Finding(
        pointer=earlier.pointer(target),
        message=f"{message}, and the conversation goes on to pay for it again",
        fix=fix_for_unmarked(earlier, target),
    )
    # To mark from the second turn on spares the one-shots a premium, and a recording may not show how many there are.
    spares_one_shots = parent.opens and turn.prompt.last_marked >= turn.place.asked
    if spares_one_shots and earlier.size(target) - earlier.size(earlier.messages_start - 1) <= FEW_DOZEN:
        return
    # One large follow-up does not show that an application that never asks for caching has a use for it.
    may_be_meant = spares_one_shots or (not has_asked and earlier.size(parent.sent_before) < not_small)
    yield Loss(
        finding,
        MarkNewest(parent.number, len(earlier.blocks) - 1 - target, parent.opens),
        Grounds.UNPROVEN if is_unproven else Grounds.GUESS if may_be_meant else Grounds.CERTAIN,
        about=parent,
        mends=NEWEST_MARKER,
        is_trade_off=spares_one_shots,
    )


def _largest_size(turn: Turn, target: int) -> int:
    """The most that a marker there would have cached. The provider itself caches the results of its own tools."""
    served = [index for index in turn.place.reply if turn.prompt.blocks[index].is_server_result]
    return turn.size(min(max([target, *served]), len(turn.prompt.blocks) - 1))


def _ahead_of_a_system_line(prompt: Prompt, index: int) -> int:
    """A system line is as short in production as in a test, so it may go unmarked."""
    while index >= 0 and prompt.blocks[index].role == "system" and prompt.blocks[index].tokens <= FEW_DOZEN:
        index = last_markable(prompt.blocks, prompt.messages_start, index)
    return index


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
