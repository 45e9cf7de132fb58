"""A marker is inside a tool result's content.

The SDK's types allow one there, and it counts as the result's own, but reports disagree on whether
the provider takes it, so one is a warning. A second on the same result, nested or not, is a 400.
Converse has no place for a cache point inside a result; one there is reported to lose its `ttl`.

Mark the tool result itself.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Finding]:
    return flawed(turn, "nested", "there is {}", "mark the enclosing block, once")
