"""What, outside their bodies, may send two requests to different caches."""

import re

from .past import PastRequest


def route_difference(earlier: PastRequest, later: PastRequest) -> str | None:
    if earlier.url != later.url and len({_region(earlier.url), _region(later.url)} - {None}) > 1:
        return "region"
    if earlier.upstream and later.upstream and earlier.upstream != later.upstream:
        return "upstream"
    old, new = earlier.caller, later.caller
    if old is None or new is None or old == new:
        return None
    if old.account and new.account and old.account != new.account:
        return "account"
    return "set of betas" if old.betas != new.betas else None


def _region(url: str) -> str | None:
    found = re.search(r"/locations/([\w-]+)/|\.([a-z]{2}(?:-[a-z]+)+-\d)\.", url)
    return found and (found[1] or found[2])
