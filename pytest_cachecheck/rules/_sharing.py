"""What the rules about separate conversations share: how much two have in common, and how a repair names it."""

from typing import NamedTuple

from ..conversations.changes import Change
from ..conversations.matching import shared_tokens
from ..conversations.past import PastRequest
from ..costs.repairs.sharing import Sharer
from ._changes import changes_cache_key
from ._turn import Turn


class Overlap(NamedTuple):
    other: PastRequest
    changes: list[Change]
    """The first thing in each part that sets the two requests apart."""

    @property
    def change(self) -> Change:
        return self.changes[0]

    def tokens_behind(self, turn: Turn, change: Change) -> int:
        """How much the two requests have in common from this change on."""
        later = turn.prompt
        end = later.messages_start if turn.place.has_new_reply else None
        new = later.blocks[max(change.after, turn.place.sent_before + 1) : end]
        return turn.scaled(shared_tokens(self.other.prompt.blocks[change.before :], new))


def overlap(turn: Turn) -> Overlap | None:
    """With the earlier request that has much of this one's text behind another start."""
    other = turn.place.similar
    found = turn.changes_from_similar
    if other is None or not found or found[0].part == "model" or turn.is_another_tenant(other):
        return None
    return None if changes_cache_key(found[0]) else Overlap(other, found)  # a cache key is there to keep them apart


def sharer(past: PastRequest, offset: int) -> Sharer:
    """`offset` is a block's index, less `messages_start`."""
    return Sharer(past.setup if offset < 0 else past.number, offset)
