"""Separate conversations start with the same text, but no marker is at its end.

Entries exist only at markers. When the only marker is on a question that never recurs, as it is
with automatic caching, every conversation pays 1.25 times for the system prompt, notes, examples or
document that it shares with the others, and none reads them. The shared start must be over the
model's minimum. It is a warning for two requests, and can be an error from the third on.
Pre-warming that marks only its placeholder is an error at once. In OpenAI's implicit mode it is
always a warning, since reports disagree on whether a shared developer message is read.

Put a marker on the last block that they share. Shared text that is joined to the question in one
block has to be split from it first, and a shared document has to come before the question.
"""

from collections.abc import Iterator

from ..cache.estimate import about
from ..conversations.past import PastRequest
from ..conversations.sharing import LARGE
from ..conversations.text import common_start
from ..model import Finding
from ._sharing import Overlap, has_shown, overlap, unshared
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread", "opening")
YIELDS_TO = ("misplaced-marker", "malformed-marker", "too-short-to-cache", "prefix-nearly-shared")
PART_OF = ("final-message-unmarked", "marker-dropped")

_MOSTLY = 0.75
_MARK = "put a marker on the last block that they share"
_SPLIT = "the cache matches whole blocks; give the shared text blocks of its own, and mark the last"
_REORDER = "put what the requests share first, mark it, and let the rest follow"


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, place, minimum = turn.prompt, turn.place, turn.prompt.route.cache.minimum
    if not minimum or prompt.stands_alone or turn.cache_unasked or not prompt.route.cache.caches:
        return
    if prompt.opts_out or prompt.hides_history:
        return
    if turn.parent and not _keeps_only_its_head(turn, turn.parent):
        return
    shared, inside, needs_marker = overlap(turn), 0, prompt.route.cache.takes_markers
    if shared and shared.change.part == "messages":
        inside = _shared_inside(turn, shared) if needs_marker else 0
        yield from _displaced(turn, shared, inside, minimum)
    if needs_marker and (other := shared.other if shared and inside else place.source):
        yield from _uncovered(turn, other, inside, minimum)


def _keeps_only_its_head(turn: Turn, parent: PastRequest) -> bool:
    """As under a sliding window, where the head is all that a marker could serve."""
    sent = turn.place.sent_before
    return (
        turn.answered and parent.last_marked < sent == turn.prompt.messages_start - 1 and parent.setup == turn.own.setup
    )


def _uncovered(turn: Turn, other: PastRequest, inside: int, minimum: int) -> Iterator[PendingFinding]:
    """The requests start alike for longer than any marker reaches."""
    prompt, account, reached, sent = turn.prompt, turn.account, turn.reached, turn.place.sent_before
    # No request ends with a reply, so a fork from one has nothing to read there.
    is_fork = all(block.role == "assistant" for block in prompt.blocks[reached + 1 : sent + 1])
    is_fork |= other.conversation is turn.own.conversation and reached >= prompt.messages_start
    start, end = account.size(reached), account.size(reached if is_fork else sent) + inside
    if end - start < LARGE or end < minimum or turn.is_another_tenant(other):
        return
    # A passage that happens to come first again is a small part of its request, and not in the one just before.
    if (
        end - start < minimum
        and 2 * (end - start) < account.usage.prompt - start
        and other.request != turn.own.agent.opened
    ):
        return
    is_repeat = has_shown(other, "shared-prefix-uncached")
    # Pre-warming has no other purpose than to be read, so its failure needs no pattern.
    warmed_in_vain = other.prewarm and other.last_marked > sent
    wasted = prompt.last_marked > sent
    where = "the only marker after it is on a part that never recurs" if wasted else "no marker caches it"
    finding = Finding(
        severity="error" if (is_repeat or warmed_in_vain) and not prompt.implicit else "warning",
        pointer=prompt.pointer(sent + bool(inside)),
        message=f"requests share a start of {about(end - start)}, but {where}",
        fix=_SPLIT if inside else _MARK,
    )
    is_first = not is_repeat and other.last_marked < sent + bool(inside)
    loss = unshared(turn, start, end, is_warm=turn.is_warm(other), is_first=is_first)
    yield PendingFinding(finding, loss, breaks=warmed_in_vain)


def _displaced(turn: Turn, shared: Overlap, inside: int, minimum: int) -> Iterator[PendingFinding]:
    """What the requests share comes after what they do not. Passages that merely recur are a small part of theirs."""
    account, behind = turn.account, shared.tokens - inside
    start = account.size(turn.place.sent_before) + inside
    if behind < minimum or behind < _MOSTLY * (account.usage.prompt - start):
        return
    finding = Finding(
        severity="warning",
        pointer=shared.change.diagnosis.pointer,
        message=f"requests share {about(behind)}, but this differs ahead of them",
        fix=_REORDER,
        fault="order",
    )
    is_first = not has_shown(shared.other, "shared-prefix-uncached") and account.usage.cached <= start
    yield PendingFinding(
        finding, unshared(turn, start, start + behind, is_warm=turn.is_warm(shared.other), is_first=is_first)
    )


def _shared_inside(turn: Turn, shared: Overlap) -> int:
    """Tokens that the first block to differ has in common at its start, if that is worth a block of its own."""
    change, blocks = shared.change, turn.prompt.blocks
    if change.after != turn.place.sent_before + 1 or change.after == len(blocks):
        return 0
    old, new = shared.other.prompt.blocks[change.before], blocks[change.after]
    tokens = new.tokens * common_start(old.text, new.text) // len(new.text) if old.text and new.text else 0
    return turn.account.scaled(tokens) if tokens >= LARGE else 0
