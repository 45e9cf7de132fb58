"""An entry expired shortly before it was needed, and a longer life would have paid.

An entry lasts five minutes, or an hour, from the start of the last request that wrote or read it.
An hour's write costs 2 times the input price against 1.25, so this is raised only where the reads
that it wins outweigh that on all of the agent's writes. It is a warning, since it rests on the
recording's times. Between separate conversations it has to happen more than once.

Ask for `"ttl": "1h"` where pauses are usual, on that marker and all before it. From GPT-5.6 on
the lifetimes are 30 minutes and `"12h"`, which costs 2.5 times.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("unread",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, lapse, longest = turn.prompt, turn.outcome.lapse, turn.prompt.route.cache.longest_life
    if prompt.route.cache.best_effort:
        return
    if lapse is None or lapse.idle > (2 * longest if lapse.ttl == longest else longest) or turn.served_in_full:
        return
    if turn.change and turn.parent and turn.is_warm(turn.parent):
        return  # but for the change, it would have found a live entry
    account, agent = turn.account, turn.own.agent
    loss = account.loss(account.size(turn.outcome.hit), account.size(lapse.index))
    fixes = prompt.route.cache.fixes
    fix, premium = fixes.longer_life, account.rates.hour_premium * account.scale
    if lapse.ttl == longest:
        fix, premium = fixes.renew, 0
        loss = loss.plus(-loss.tokens * account.rates.read)
    finding = Finding(
        severity="warning",
        pointer=next(point.pointer for point in prompt.breakpoints if point.index >= lapse.index),
        message=f"an entry expired after {lapse.idle / 60:.1f} idle minutes, and is written again",
        fix=fix,
    )
    yield PendingFinding(
        finding,
        loss,
        least=1 if turn.parent else 2,
        fix_costs=lambda open_ended: premium * (agent.written - agent.last_new * open_ended),
    )
