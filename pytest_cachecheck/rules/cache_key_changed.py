"""`prompt_cache_key` changes within a conversation.

From GPT-5.6 on, another key is another cache, so the whole prefix is written again. On earlier
models the key only steers a request to a machine, as `user` does when there is no key, so there it
is a warning. Separate conversations may have separate keys.

Choose the key once for a conversation or a tenant, or send none.
"""

from collections.abc import Iterator

from ..model import readable
from ._changes import changed, changes_cache_key
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change",)
TAGS = ("prefix",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    if turn.change and changes_cache_key(turn.change):
        yield from changed(
            turn,
            "parameters",
            f"`{readable(turn.change.diagnosis.pointer)}` changed",
            "choose the cache key once for a conversation or a tenant, not for each request",
            severity="warning" if turn.prompt.route.cache.best_effort else "error",
        )
