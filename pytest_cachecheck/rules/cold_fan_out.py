"""Requests that share a prefix start together, so each of them writes it.

An entry can be read only once its writer's response has begun. This is a warning, raised when the
recording's timings show two or more requests starting before that, or its usage shows them writing
what another began to write within the last few seconds. A batch promises no hits, and is
never blamed.

Send one request first and start the rest when its response begins, or pre-warm the prefix with a
`max_tokens: 0` request.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("evidence", "unread")
YIELDS_TO = ("route-changed",)

_SECONDS_TO_RESPOND = 5


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, account, time, index = turn.prompt, turn.account, turn.exchange.time, turn.outcome.early
    if turn.answered or time is None or not account.usage.cache_write or prompt.route.cache.best_effort:
        return
    if index > turn.outcome.hit:
        loss = account.loss(account.size(turn.outcome.hit), account.size(index))
    else:
        index, loss = turn.outcome.hit, turn.unserved
        entry = turn.cache.entry(prompt.keys[index]) if loss.tokens else None
        if entry is None or entry.written is None or time - entry.written > _SECONDS_TO_RESPOND:
            return
    if loss.tokens and (loss.billed or turn.recorded):
        finding = Finding(
            severity="warning",
            pointer=prompt.pointer(index),
            message="requests started before the first response began, so each wrote the prefix that they share",
            fix="send one request first and start the rest when its response begins, or pre-warm the prefix",
        )
        yield PendingFinding(finding, loss, least=2)
