"""A one-hour breakpoint comes after a five-minute one.

The provider answers 400. The order is tools, system, messages, then the top-level marker, and a
marker without a `ttl` lasts five minutes. This often happens when one part of a program asks for an
hour and another adds default markers.

Give every marker up to the last one-hour marker `"ttl": "1h"`.
"""

from collections.abc import Iterator
from itertools import pairwise

from ..model import Finding
from ._markers import breakpoint_lines
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("markers",)


def check(turn: Turn) -> Iterator[Finding]:
    lifetimes = turn.prompt.route.cache.lifetimes
    if any(flaw.kind == "malformed" for flaw in turn.prompt.flaws):
        return  # a marker's lifetime is not known
    for earlier, point in pairwise(turn.prompt.breakpoints):
        if lifetimes[point.ttl] > lifetimes[earlier.ttl]:
            yield Finding(
                pointer=f"{point.pointer}/ttl",
                message="a 1h breakpoint comes after a 5m one",
                fix='give the earlier markers "ttl": "1h" too, or shorten this one',
                details=breakpoint_lines(turn),
            )
            return
