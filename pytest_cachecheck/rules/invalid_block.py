"""A block or message is not valid.

The provider answers 400 for a list item that is not an object (such as a block that was encoded
twice, or a null), for a block without a `type`, and for a well-known block that lacks a required
field or has one of the wrong JSON type. Block types that the kit does not know are never findings.
A 400 that a recording already shows is no news: that is a warning if the request has markers, and
otherwise has nothing to do with caching.

Decode pre-encoded blocks before sending them, and drop those that do not decode to an object.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)
TAGS = ("content",)


def check(turn: Turn) -> Iterator[Finding]:
    was_refused = turn.exchange.status == 400 and not (turn.mode.demands_marker or turn.mode.demands_prefix)
    if turn.prompt.marker_count or not was_refused:
        for finding in flawed(turn, "invalid", "{}", "send it as the API defines it, or leave it out"):
            yield replace(finding, severity="warning") if was_refused else finding
