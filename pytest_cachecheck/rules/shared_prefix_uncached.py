"""One-shot requests share a long prefix, but no marker is at its end.

Entries exist only at markers. When the only marker is on a question that never recurs, as it is
with automatic caching, every request pays 1.25 times for the whole prompt and none reads it. That
is a warning the first time and an error from the third request on. With no marker at all it is a
warning. The shared part must be over the model's minimum, and nothing is raised if any of these
requests turns into a conversation. Pre-warming that marks only its placeholder is the same fault,
and an error at once.

Put a marker on the last block that the requests share, and none on the question. Shared text that
is joined to the question in one block has to be split from it first.
"""

from collections.abc import Iterator

from ..cache.estimate import MARGIN, about, shared_start
from ..model import Finding, Prompt
from ._turn import Claim, Turn

EFFECT = "miss"
YIELDS_TO = ("misplaced-marker", "malformed-marker", "cache-expired", "too-short-to-cache")

_MARK = "put a marker on the last block that they share, and none on the question"
_SPLIT = "the cache matches whole blocks; give the shared text blocks of its own, and mark the last"


def check(turn: Turn) -> Iterator[Claim]:
    prompt, family = turn.prompt, turn.conversation.family
    minimum = prompt.route.facts.minimum
    if turn.parent or not minimum or not (sibling := turn.lineage.recent.opener(prompt.setup)):
        return
    # Pre-warming has no other purpose than to be read, so its failure needs no hindsight.
    warmed_in_vain = sibling.prompt.prewarm and sibling.prompt.marks_history
    if family.continued and not warmed_in_vain:
        return
    shared = _last_shared(sibling.prompt, prompt)
    covered = max([turn.outcome.hit, *[point.index for point in prompt.breakpoints if point.index <= shared]])
    lost = prompt.tokens(shared) - prompt.tokens(covered) if covered < shared else 0
    inside = _shared_inside(sibling.prompt, prompt, shared + 1)
    lost += inside
    if lost < minimum or prompt.partial or turn.cache_unasked or sibling.fate.continued:
        return
    wasted = prompt.last_marked > shared
    if not wasted and lost < minimum * MARGIN:
        return
    where = "the only marker after them is on a part that never recurs" if wasted else "no marker caches them"
    finding = Finding(
        severity="error"
        if wasted and (warmed_in_vain or family.conversations > 2) and lost >= minimum * MARGIN
        else "warning",
        pointer=prompt.breakpoints[-1].pointer if wasted else prompt.pointer(shared + (inside >= minimum)),
        message=f"one-shot requests share {about(lost)}, but {where}",
        fix=_SPLIT if inside >= minimum else _MARK,
        tokens_lost=lost,
    )
    yield Claim(finding, unless=None if warmed_in_vain else lambda: family.continued)


def _last_shared(earlier: Prompt, later: Prompt) -> int:
    pairs = zip(earlier.trail[earlier.messages_start :], later.trail[later.messages_start :], strict=False)
    return later.messages_start - 1 + sum(ours == theirs for ours, theirs in pairs)


def _shared_inside(earlier: Prompt, later: Prompt, index: int) -> int:
    """Tokens that the first block to differ has in common at its start."""
    before = index - later.messages_start + earlier.messages_start
    if index >= len(later.blocks) or before >= len(earlier.blocks):
        return 0
    return shared_start(earlier.blocks[before], later.blocks[index])
