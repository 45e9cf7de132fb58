"""Separate conversations start with the same text, but no marker is at its end.

Entries exist only at markers. When the only marker is on a question that never recurs, as it is
with automatic caching, every conversation pays 1.25 times for the system prompt, notes, examples or
document that it shares with the others, and none reads them. The shared start must be over the
model's minimum. It is a warning the first two times, but pre-warming that marks only its
placeholder is an error at once. In OpenAI's implicit mode it is a warning unless usage shows it,
since reports disagree on whether a shared developer message is read. In a log without prompts it is a
warning for large prompts that never use the cache.

Put a marker on the last block of the shared start. Shared text that is joined to the question in one
block has to be split from it first, and a shared document has to come before the question.
"""

from collections.abc import Iterator

from ..conversations.past import PastRequest
from ..conversations.sharing import LARGE
from ..conversations.text import common_start
from ..costs.repairs.rows import MarkSmallestPrompt
from ..costs.repairs.sharing import MarkShared, PutSharedFirst
from ..model import Finding, last_markable, readable
from ..model.estimate import about
from ._raised import Grounds, Loss
from ._row import Row
from ._sharing import Overlap, overlap, sharer
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("unread", "opening")

_MOSTLY = 0.75
_SPLIT = "the cache matches whole blocks; give the shared text blocks of its own, and mark the last"
_REORDER = "put the text that every request has first, mark it, and let the rest follow"


def check(turn: Turn) -> Iterator[Loss]:
    prompt, place, minimum = turn.prompt, turn.place, turn.prompt.route.cache.minimum
    if not minimum or prompt.stands_alone or turn.cache_unasked or not prompt.route.cache.caches:
        return
    if prompt.opts_out or prompt.hides_history or (turn.parent and not _keeps_only_its_head(turn, turn.parent)):
        return
    shared, inside, needs_marker = overlap(turn), 0, prompt.route.cache.takes_markers
    if shared and shared.change.part == "messages":
        inside = _shared_inside(turn, shared)
        yield from _displaced(turn, shared, inside, minimum)
    if not needs_marker:
        return
    if shared and inside:
        yield from _uncovered(turn, shared.other, place.sent_before, inside, minimum)
        return
    losses = list(_uncovered(turn, place.source, place.sent_before, 0, minimum)) if place.source else []
    marks_system = any(prompt.system_start <= point.index < prompt.messages_start for point in prompt.breakpoints)
    if shared and shared.change.part != "messages" and not (losses or marks_system):
        # Once the setups are made the same, they are still shared only if a marker ends them.
        yield from _uncovered(turn, shared.other, prompt.messages_start - 1, 0, minimum)
    yield from losses


def check_row(row: Row) -> Iterator[Loss]:
    """Counts cannot show that prompts start alike, so the price is the most that marking could save."""
    for opening, grounds in () if row.route.cache.works_unasked else row.unread_openings(Grounds.UNPROVEN):
        if not opening.recorded.cached and opening.recorded.prompt >= row.least_size:
            finding = Finding(
                message="large prompts never use the cache",
                fix="if they start alike, put a marker at the end of what they share",
                fault="usage",
                details=("the price assumes that they share as much as the shortest of them holds",),
            )
            yield Loss(finding, MarkSmallestPrompt(opening.number, opening.recorded.prompt), grounds, about=opening)


def _keeps_only_its_head(turn: Turn, parent: PastRequest) -> bool:
    """As under a sliding window, where the head is all that a marker could serve."""
    sent = turn.place.sent_before
    return (
        turn.answered and parent.last_marked < sent == turn.prompt.messages_start - 1 and parent.setup == turn.own.setup
    )


def _uncovered(turn: Turn, other: PastRequest, last: int, inside: int, minimum: int) -> Iterator[Loss]:
    """The requests start alike up to the block `last`, and for `inside` tokens more. No marker reaches that far."""
    prompt, reached = turn.prompt, turn.reached
    # No request ends with a reply, so a fork from one has nothing to read there.
    is_fork = all(block.role == "assistant" for block in prompt.blocks[reached + 1 : last + 1])
    is_fork |= other.conversation is turn.own.conversation and reached >= prompt.messages_start
    start, end = turn.size(reached), turn.size(reached if is_fork else last) + inside
    if end - start < LARGE or end < minimum or turn.is_another_tenant(other):
        return
    # A passage that happens to come first again is a small part of its request, and not in the one just before.
    is_small_part = end - start < minimum and 2 * (end - start) < turn.size(len(prompt.blocks) - 1) - start
    if is_small_part and other.number != turn.own.agent.latest_opening:
        return
    index = last + 1 if inside else last_markable(prompt.blocks, stop=last + 1)
    if index < 0 or (not inside and any(point.index == index for point in prompt.breakpoints)):
        return  # this request has the marker, and the other's lack of it is no habit
    is_wasted = prompt.last_marked > last
    where = "the only marker after it is on a part that never recurs" if is_wasted else "no marker caches it"
    finding = Finding(
        pointer=prompt.pointer(index),
        message=f"requests share a start of {about(end - start)}, but {where}",
        fix=_SPLIT if inside else f"mark {readable(prompt.pointer(index))}, where the start that they share ends",
    )
    offset = index - prompt.messages_start
    sharers = sharer(other, offset), sharer(turn.own, offset)
    repair = PutSharedFirst(sharers, inside) if inside else MarkShared(sharers)
    yield Loss(finding, repair, _grounds(turn, other, last), shares_with=other.agent, is_trade_off=True)


def _grounds(turn: Turn, other: PastRequest, last: int) -> Grounds:
    if (turn.prompt.implicit and not turn.has_evidence) or turn.exchange.hides_system:
        return Grounds.UNPROVEN
    # Pre-warming has no other purpose than to be read, so its failure needs no pattern.
    return Grounds.CERTAIN if other.prewarm and other.last_marked > last else Grounds.GUESS


def _displaced(turn: Turn, shared: Overlap, inside: int, minimum: int) -> Iterator[Loss]:
    """What the requests share comes after what they do not. Passages that merely recur are a small part of theirs."""
    prompt, change = turn.prompt, shared.change
    tokens, rest = shared.tokens_behind(turn, change), turn.size(len(prompt.blocks) - 1) - turn.size(change.after - 1)
    if tokens - inside < minimum or tokens - inside < _MOSTLY * (rest - inside):
        return
    finding = Finding(
        pointer=change.diagnosis.pointer,
        message=f"requests share {about(tokens - inside)}, but they come after text that differs",
        fix=_REORDER,
        fault="order",
    )
    offset = change.after - prompt.messages_start
    repair = PutSharedFirst((sharer(shared.other, offset), sharer(turn.own, offset)), tokens)
    yield Loss(finding, repair, Grounds.UNPROVEN, shares_with=shared.other.agent)


def _shared_inside(turn: Turn, shared: Overlap) -> int:
    """Tokens that the first block to differ has in common at its start, if that is worth a block of its own."""
    change, blocks = shared.change, turn.prompt.blocks
    if change.after != turn.place.sent_before + 1 or change.after == len(blocks):
        return 0
    old, new = shared.other.prompt.blocks[change.before], blocks[change.after]
    tokens = new.tokens * common_start(old.text, new.text) // len(new.text) if old.text and new.text else 0
    return turn.scaled(tokens) if tokens >= LARGE else 0
