"""What the rules about separate conversations share: how much two have in common, and what caching that would save."""

from typing import NamedTuple

from ..cache.account import Loss
from ..conversations.changes import Change, changes
from ..conversations.matching import shared_tokens
from ..conversations.past import PastRequest
from ._changes import changes_cache_key
from ._turn import Turn


class Overlap(NamedTuple):
    other: PastRequest
    change: Change
    """The first thing that sets the two apart."""
    tokens: int
    """What they share behind it."""


def overlap(turn: Turn) -> Overlap | None:
    """With the earlier request that has much of this one's text behind another start."""
    other, later = turn.place.similar, turn.prompt
    change = next(changes(other.prompt, later), None) if other else None
    if other is None or change is None or change.part == "model" or turn.is_another_tenant(other):
        return None
    if changes_cache_key(change):  # it is there to keep them apart
        return None
    # A history that the model has answered stays where it is.
    is_own_history = turn.place.reply and turn.place.reply.stop - 1 > turn.place.sent_before
    new = later.blocks[max(change.after, turn.place.sent_before + 1) : later.messages_start if is_own_history else None]
    shared = shared_tokens(other.prompt.blocks[change.before :], new)
    return Overlap(other, change, max(turn.account.scaled(shared) - turn.matched_within(other.prompt, change), 0))


def unshared(turn: Turn, start: int, end: int, *, is_warm: bool, is_first: bool) -> Loss:
    """What a marker on these shared tokens would save. `is_first`: the other request would have had to write them."""
    account = turn.account
    loss = account.loss(start, end)
    premium = account.rates.write_premium * loss.tokens
    if not is_warm:
        return Loss(0, -premium if account.usage.cached < end else 0, loss.billed)
    return loss.plus(-premium) if is_first else loss


def has_shown(past: PastRequest, *rules: str) -> bool:
    """Two requests may be alike by chance. A third makes it a pattern."""
    return any(finding.rule in rules for finding in past.findings)
