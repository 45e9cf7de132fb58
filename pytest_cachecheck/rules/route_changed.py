"""A conversation moves to another region, upstream, account or set of beta headers.

Each of these can have a cache of its own. The kit sees the region in the URL, the upstream in a
gateway's response, and the account and betas in a request's headers, of which it keeps only a digest
of the credential. This is a warning. It is raised when recorded usage shows the miss or, without
usage, when it happens more than once.

Keep a conversation on one route: pin the region or upstream, pick the account by session, and send
the same betas on every turn.
"""

from collections.abc import Iterator

from ..cache.account import Loss
from ..conversations.changes import route_difference
from ..model import Finding
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("evidence",)

_FIXES = {
    "region": "keep a conversation in one region",
    "upstream": "pin the upstream, or give the gateway a session id",
    "account": "pick the account by conversation, not by request",
    "set of betas": "send the same beta headers on every turn",
}


def check(turn: Turn) -> Iterator[PendingFinding]:
    earlier, account = turn.parent or turn.place.source, turn.account
    if earlier is None or turn.is_another_tenant(earlier) or not (what := route_difference(earlier, turn.own)):
        return
    loss = turn.unserved
    if not account.counted and turn.parent:  # the bill is simulated with this read in it
        size = account.size(turn.outcome.hit)
        loss = Loss(size, size * (account.rates.input - account.rates.read), billed=False)
    if loss.tokens:
        effect = "missed" if account.counted else "may miss"
        message = f"the {what} changed, so this request {effect} what request {earlier.request + 1} marked"
        finding = Finding(severity="warning", message=message, fix=_FIXES[what], fault=what)
        yield PendingFinding(finding, loss, least=1 if account.counted and turn.parent else 2)
