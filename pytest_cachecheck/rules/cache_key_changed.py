"""`prompt_cache_key` changes within a conversation.

From GPT-5.6 on, another key is another cache, so the whole prefix is written again. On earlier
models the key only steers a request to a machine, as `user` does when there is no key, so there it
is a warning. Separate conversations may have separate keys.

Choose the key once for a conversation or a tenant, or send none.
"""

from collections.abc import Iterator

from ..model import readable
from ._changes import changes_cache_key, changes_in, loss_from
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("parameters",)
TAGS = ("prefix",)


def check(turn: Turn) -> Iterator[Loss]:
    for change, _ in changes_in(turn, "parameters"):
        if changes_cache_key(change):
            yield loss_from(
                turn,
                change,
                f"`{readable(change.diagnosis.pointer)}` changed",
                "choose the cache key once for a conversation or a tenant, not for each request",
                at_most=Grounds.UNPROVEN if turn.prompt.route.cache.best_effort else Grounds.CERTAIN,
            )
