"""One-shot requests share a long prefix, but no marker is at its end.

Entries exist only at markers. When the only marker is on a question that never recurs, as it is
with automatic caching, every request pays 1.25 times for the whole prompt and none reads it. That
is a warning the first time and an error from the third request on. With no marker at all it is a
warning. The shared part must be over the model's minimum, and nothing is raised if any of these
requests turns into a conversation. Pre-warming that marks only its placeholder is the same fault,
and an error at once.

Put a marker on the last block that the requests share, and none on the question. Shared text that
is joined to the question in one block has to be split from it first, and a shared document has to
come before the question.
"""

from collections.abc import Iterator

from ..cache.estimate import MARGIN, about
from ..conversations.text import shared_start
from ..model import Finding, Prompt
from ._turn import PendingFinding, Turn

EFFECT = "miss"
YIELDS_TO = ("misplaced-marker", "malformed-marker", "cache-expired", "too-short-to-cache")

_MARK = "put a marker on the last block that they share, and none on the question"
_SPLIT = "the cache matches whole blocks; give the shared text blocks of its own, and mark the last"


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, family = turn.prompt, turn.conversation.family
    minimum = prompt.route.cache.minimum
    if turn.parent or not minimum or not (sibling := turn.tracker.recent.opener(prompt.setup)):
        return
    # Pre-warming has no other purpose than to be read, so its failure needs no hindsight.
    warmed_in_vain = sibling.prompt.prewarm and sibling.prompt.marks_history
    if family.continued and not warmed_in_vain:
        return
    if prompt.partial or turn.cache_unasked or sibling.follow_up.continued:
        return
    shared = _last_shared(sibling.prompt, prompt)
    recurs = warmed_in_vain or family.conversations > 2
    finding = _uncovered(turn, sibling.prompt, shared, minimum, recurs) or _displaced(
        sibling.prompt, prompt, shared, minimum
    )
    if finding:
        yield PendingFinding(finding, unless=None if warmed_in_vain else lambda: family.continued)


def _uncovered(turn: Turn, earlier: Prompt, shared: int, minimum: int, recurs: bool) -> Finding | None:
    """The requests start alike for longer than any marker reaches."""
    prompt = turn.prompt
    covered = max([turn.outcome.hit, *[point.index for point in prompt.breakpoints if point.index <= shared]])
    inside = _shared_inside(earlier, prompt, shared + 1)
    lost = inside + (prompt.tokens(shared) - prompt.tokens(covered) if covered < shared else 0)
    wasted, is_certain = prompt.last_marked > shared, lost >= minimum * MARGIN
    if lost < minimum or not (wasted or is_certain):
        return None
    where = "the only marker after them is on a part that never recurs" if wasted else "no marker caches them"
    return Finding(
        severity="error" if wasted and recurs and is_certain else "warning",
        pointer=prompt.breakpoints[-1].pointer if wasted else prompt.pointer(shared + (inside >= minimum)),
        message=f"one-shot requests share {about(lost)}, but {where}",
        fix=_SPLIT if inside >= minimum else _MARK,
        tokens_lost=lost,
    )


def _displaced(earlier: Prompt, later: Prompt, shared: int, minimum: int) -> Finding | None:
    """What the requests share is marked, but comes after what they do not."""
    marked = later.blocks[shared + 2 : later.last_marked + 1]
    known = {block.digest for block in earlier.blocks} if marked else set()
    lost = sum([block.tokens for block in marked if block.digest in known])
    if lost < minimum:
        return None
    return Finding(
        severity="warning",
        pointer=later.pointer(shared + 1),
        message=f"one-shot requests share {about(lost)}, but this block differs ahead of them",
        fix="put what the requests share first, mark it, and let the question follow",
        fault="order",
        tokens_lost=lost,
    )


def _last_shared(earlier: Prompt, later: Prompt) -> int:
    pairs = zip(earlier.trail[earlier.messages_start :], later.trail[later.messages_start :], strict=False)
    return later.messages_start - 1 + sum(ours == theirs for ours, theirs in pairs)


def _shared_inside(earlier: Prompt, later: Prompt, index: int) -> int:
    """Tokens that the first block to differ has in common at its start."""
    before = index - later.messages_start + earlier.messages_start
    if index >= len(later.blocks) or before >= len(earlier.blocks):
        return 0
    return shared_start(earlier.blocks[before], later.blocks[index])
