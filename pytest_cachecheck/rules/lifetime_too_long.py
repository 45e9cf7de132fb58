"""An agent pays for long-lived entries, but pauses too seldom to need them.

An hour's write costs 2 times the input price against 1.25, and pays only by bridging pauses of over
five minutes. This is at most a warning, raised once an agent's requests span more than an hour. From
GPT-5.6 on the lifetimes are 30 minutes and 12 hours.

Drop the `ttl`.
"""

from collections.abc import Iterator

from ..costs.repairs.markers import SetLifetime
from ..model import Finding
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("long_run",)


def check(turn: Turn) -> Iterator[Loss]:
    model = turn.prompt.route.cache
    long_lived = [point for point in turn.prompt.breakpoints if point.ttl == model.long_ttl]
    if not long_lived:
        return
    finding = Finding(
        pointer=long_lived[-1].pointer,
        message=f"writing for {model.long_ttl} costs this agent more than the pauses that it bridges",
        fix=turn.prompt.route.vendor.fixes.shorter_life,
    )
    # One recording cannot show that the agent never has a quieter day.
    agent = turn.own.agent

    def in_hindsight() -> Grounds:
        """A token that is read after a pause wins back more than a long life adds to a token's write."""
        has_paid = agent.read_after_pauses > agent.written_for_long
        return Grounds.CLEARED if has_paid or agent.is_sampled else Grounds.UNPROVEN

    yield Loss(finding, SetLifetime(long=False), in_hindsight, is_trade_off=True)
