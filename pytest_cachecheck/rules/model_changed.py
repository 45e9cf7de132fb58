"""A conversation moves to another model or platform, where nothing is cached.

Each model has its own cache, so the whole prefix is written again. A side call to another model is
not a finding if the conversation also goes on under the first. An alias and its dated id count as
the same model. A fallback after a recorded failure is a warning.

Keep a conversation on one model. Where a switch is worth its cost, ignore this rule.
"""

from collections.abc import Iterator

from ._changes import changed
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change",)
TAGS = ("prefix",)
YIELDS_TO = ("thread-changed",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    if turn.parent and turn.parent.is_retry and turn.outcome.hit >= turn.prompt.messages_start:
        return iter(())  # back from a fallback, to what is still cached
    if turn.own.is_retry and turn.mode.by_loss:
        what = "a request that failed fell back to another model or platform"
        return changed(turn, "model", what, "retry on the same one first", severity="warning")
    same_model = turn.parent is not None and turn.parent.prompt.route.facts.id == turn.prompt.route.facts.id
    if same_model:
        # Two addresses can lead to one cache, as a proxy's does.
        return changed(turn, "model", "the platform changed", "keep a conversation on one platform", severity="warning")
    return changed(turn, "model", "the model changed", "keep a conversation on one model; give side jobs their own")
