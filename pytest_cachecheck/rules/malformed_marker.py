"""A marker is not one that the provider knows.

The provider answers 400. A marker is `{"type": "ephemeral"}` (on Converse, `{"type": "default"}`)
with an optional `ttl` of `"5m"` or `"1h"`. `"cache_control": null` is valid, and is no marker.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Finding]:
    kind = turn.prompt.route.dialect.marker_type
    return flawed(turn, "malformed", "{}", f'send {{"type": "{kind}"}}, with "ttl": "1h" for an hour')
