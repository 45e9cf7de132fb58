"""A conversation moves to another region, upstream, account or set of beta headers.

Each of these can have a cache of its own. The kit sees the region in the URL, the upstream in a
gateway's response, and the account and betas in a request's headers, of which it keeps only a digest
of the credential. This is raised when recorded usage shows the miss. Without usage it is a warning
with no price, from the second time.

Keep a conversation on one route: pin the region or upstream, pick the account by session, and send
the same betas on every turn.
"""

from collections.abc import Iterator

from ..conversations.routes import route_difference
from ..costs.repairs.serving import StayOnRoute
from ..model import Finding
from ._raised import Grounds, Loss
from ._serving import MISSES, grounds_from_usage
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("evidence",)

_FIXES = {
    "region": "keep a conversation in one region",
    "upstream": "pin the upstream, or give the gateway a session id",
    "account": "pick the account by conversation, not by request",
    "set of betas": "send the same beta headers on every turn",
}


def check(turn: Turn) -> Iterator[Loss]:
    earlier = turn.parent or turn.place.source
    if earlier is None or turn.is_another_tenant(earlier) or not (what := route_difference(earlier, turn.own)):
        return
    effect = "missed" if turn.recorded else "may miss"
    message = f"the {what} changed, so this request {effect} what request {earlier.request + 1} marked"
    finding = Finding(message=message, fix=_FIXES[what], fault=what)
    if turn.hit_unserved:
        grounds = min(grounds_from_usage(turn), Grounds.GUESS)
        yield Loss(finding, StayOnRoute(turn.own.number), grounds, mends=MISSES, least=1 if turn.parent else 2)
    elif turn.parent and not turn.recorded and turn.outcome.hit >= 0:
        yield Loss(finding, None, Grounds.UNPROVEN, least=2)  # the simulated bill has this read in it
