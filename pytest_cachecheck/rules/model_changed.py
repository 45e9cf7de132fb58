"""A conversation moves to another model or platform, where nothing is cached.

Each model has its own cache, so the whole prefix is written again. A side call to another model is
not a finding if the conversation also goes on under the first. An alias and its dated id count as
the same model. A fallback after a recorded failure is a warning the first two times.

Keep a conversation on one model. Where a switch is worth its cost, ignore this rule.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..conversations.past import PastRequest
from ._changes import changes_in, holding_still, loss_from
from ._raised import Grounds, Loss
from ._row import Row, loss_for_reason
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("model",)
TAGS = ("prefix",)

_ANOTHER_MODEL = "the model changed", "keep a conversation on one model; give side jobs their own"


def check(turn: Turn) -> Iterator[Loss]:
    for change, parent in changes_in(turn, "model"):
        if parent.is_retry and turn.outcome.hit >= turn.prompt.messages_start:
            continue  # back from a fallback, to what is still cached
        loss = loss_from(turn, change, *_wording(turn, parent), at_most=_at_most(turn, parent))
        yield loss
        # Staying with the model means staying with the tools and the system prompt that go with it.
        for other in turn.changes:
            if other.part in ("tools", "system"):
                yield replace(loss, repair=holding_still(turn, parent.prompt, other))


def check_row(row: Row) -> Iterator[Loss]:
    return loss_for_reason(row, "model_changed", *_ANOTHER_MODEL)


def _is_same_model(turn: Turn, parent: PastRequest) -> bool:
    return parent.prompt.route.facts.id == turn.prompt.route.facts.id


def _at_most(turn: Turn, parent: PastRequest) -> Grounds:
    if turn.own.is_retry and not turn.mode.demands_prefix:
        return Grounds.GUESS
    # Two addresses can lead to one cache, as a proxy's does.
    return Grounds.UNPROVEN if _is_same_model(turn, parent) else Grounds.CERTAIN


def _wording(turn: Turn, parent: PastRequest) -> tuple[str, str]:
    if turn.own.is_retry:
        return "a request that failed fell back to another model or platform", "retry on the same one first"
    if _is_same_model(turn, parent):
        return "the platform changed", "keep a conversation on one platform"
    return _ANOTHER_MODEL
