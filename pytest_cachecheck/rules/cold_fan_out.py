"""Requests that share a prefix start together, so each of them writes it.

An entry can be read only once its writer's response has begun. This is raised when the recording's
timings show two or more requests starting before that, or its usage shows them writing what another
began to write within the last few seconds. In a test it is at most a warning. A batch promises no
hits, and is never blamed.

Send one request first and start the rest when its response begins, or pre-warm the prefix with a
`max_tokens: 0` request.
"""

from collections.abc import Iterator

from ..costs.repairs.serving import WaitForWriter
from ..model import Finding
from ._raised import Loss
from ._serving import MISSES, grounds_from_usage
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("evidence", "unread")

_SECONDS_TO_RESPOND = 5


def check(turn: Turn) -> Iterator[Loss]:
    prompt, outcome = turn.prompt, turn.outcome
    if turn.answered or prompt.route.cache.best_effort or (turn.recorded and not turn.recorded.cache_write):
        return
    if outcome.early > outcome.hit or _missed_what_was_just_written(turn):
        finding = Finding(
            pointer=prompt.pointer(max(outcome.early, outcome.hit)),
            message="requests started before the first response began, so each wrote the prefix that they share",
            fix="send one request first and start the rest when its response begins, or pre-warm the prefix",
        )
        yield Loss(finding, WaitForWriter(turn.own.number), grounds_from_usage(turn), mends=MISSES, least=2)


def _missed_what_was_just_written(turn: Turn) -> bool:
    time = turn.exchange.time
    entry = turn.cache.entry(turn.prompt.keys[turn.outcome.hit]) if turn.hit_unserved else None
    return bool(
        entry and time is not None and entry.written is not None and time - entry.written <= _SECONDS_TO_RESPOND
    )
