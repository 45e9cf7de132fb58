"""A marker is not one that the provider knows.

The provider answers 400. A marker is `{"type": "ephemeral"}` (on Converse, `{"type": "default"}`)
with an optional `ttl` of `"5m"` or `"1h"`. `"cache_control": null` is valid, and is no marker.
OpenAI's is `{"mode": "explicit"}`, with an optional `ttl` of `"30m"` or `"12h"`.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Finding]:
    return flawed(turn, "malformed", "{}", turn.prompt.route.vendor.fixes.marker(turn.prompt))
