"""An entry expired shortly before it was needed, and a longer life would have paid.

An entry lasts five minutes, or an hour, from the start of the last request that wrote or read it.
An hour's write costs 2 times the input price against 1.25, so this is raised only where the reads
that it wins outweigh that on all of the agent's writes. Between separate conversations it has to
happen more than once. In a test's cassette it is at most a warning, since the times are the test's.

Ask for `"ttl": "1h"` where pauses are usual, on that marker and all before it. From GPT-5.6 on
the lifetimes are 30 minutes and `"12h"`, which costs 2.5 times.
"""

from collections.abc import Iterator

from ..costs.repairs.markers import SetLifetime
from ..model import Finding
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("pause",)


def check(turn: Turn) -> Iterator[Loss]:
    """A pause counts even where another fault hides the entry, since the pause is still there once that is fixed."""
    prompt, lapse, time = turn.prompt, turn.outcome.lapse, turn.exchange.time
    model, latest = prompt.route.cache, turn.own.agent.latest_time
    if model.best_effort or model.long_ttl is None or time is None or turn.served_in_full:
        return
    fixes = prompt.route.vendor.fixes
    pauses = {
        True: turn.parent.idle(time) if turn.parent else 0,
        False: 0 if latest is None else time - latest,
    }
    if lapse:
        pauses[lapse.index >= prompt.messages_start] = lapse.idle
    for in_history, idle in pauses.items():
        concerned = [it for it in turn.request.breakpoints if (it.index >= prompt.messages_start) == in_history]
        is_long_already = bool(concerned) and concerned[-1].ttl == model.long_ttl
        was_read = turn.outcome.hit >= (turn.place.reply.start if in_history else prompt.messages_start) - 1
        if model.shortest_life < idle <= model.longest_life and not (is_long_already or (was_read and not lapse)):
            finding = Finding(
                pointer=concerned[-1].pointer if concerned else "",
                message=f"an entry expired after {idle / 60:.1f} idle minutes, and is written again",
                fix=fixes.longer_life if in_history else fixes.longer_shared_life,
            )
            yield Loss(
                finding,
                SetLifetime(long=True, history_too=in_history),
                Grounds.UNPROVEN if turn.exchange.from_test else Grounds.CERTAIN,
                mends=("lifetime", in_history),
                least=1 if turn.parent else 2,
                is_trade_off=True,
            )
