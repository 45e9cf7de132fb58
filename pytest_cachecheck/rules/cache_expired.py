"""An entry expired shortly before it was needed, and a longer life would have paid.

An entry lasts five minutes, or an hour, from the start of the last request that wrote or read it.
An hour's write costs 2 times the input price against 1.25, so this is raised only where the reads
that it wins outweigh that on all of the agent's writes. Between separate conversations it has to
happen more than once. In a test's cassette it is at most a warning, since the times are the test's.

Ask for `"ttl": "1h"` where pauses are usual, on that marker and all before it. From GPT-5.6 on
the lifetimes are 30 minutes and `"12h"`, which costs 2.5 times.
"""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..costs.repairs.markers import SetLifetime
from ..model import Finding, Route
from ._raised import Grounds, Loss
from ._row import Row
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("pause",)


def check(turn: Turn) -> Iterator[Loss]:
    """A pause counts even where another fault hides the entry, since the pause is still there once that is fixed."""
    prompt, lapse, time = turn.prompt, turn.outcome.lapse, turn.exchange.time
    model, latest = prompt.route.cache, turn.own.agent.latest_time
    if model.best_effort or model.long_ttl is None or time is None or turn.served_in_full:
        return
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
            pointer = concerned[-1].pointer if concerned else ""
            loss = _expiry(prompt.route, pointer, idle, _grounds(turn), in_history=in_history)
            yield replace(loss, least=1 if turn.parent else 2)


def check_row(row: Row) -> Iterator[Loss]:
    lapse, model = row.outcome.lapse, row.route.cache
    if lapse and lapse.life < lapse.idle <= model.longest_life and row.sizes[lapse.index] > row.used.cache_read:
        in_history = row.sizes[lapse.index] > row.place.agents_rows.shared_start
        grounds = row.if_a_conversation(Grounds.CERTAIN) if in_history else Grounds.CERTAIN
        yield replace(_expiry(row.route, "", lapse.idle, grounds, in_history=in_history), least=2 - in_history)


def _grounds(turn: Turn) -> Grounds | Callable[[], Grounds]:
    """Without usage to show the miss, a pause may be only the requests that a sampled log left out."""
    agent, grounds = turn.own.agent, Grounds.UNPROVEN if turn.exchange.from_test else Grounds.CERTAIN
    return grounds if turn.recorded else lambda: Grounds.CLEARED if agent.is_sampled else grounds


def _expiry(
    route: Route, pointer: str, idle: float, grounds: Grounds | Callable[[], Grounds], *, in_history: bool
) -> Loss:
    fixes = route.vendor.fixes
    finding = Finding(
        pointer=pointer,
        message=f"an entry expired after {idle / 60:.1f} idle minutes, and is written again",
        fix=fixes.longer_life if in_history else fixes.longer_shared_life,
    )
    repair = SetLifetime(long=True, history_too=in_history)
    return Loss(finding, repair, grounds, mends=("lifetime", in_history), is_trade_off=True)
