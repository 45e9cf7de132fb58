"""A block or message is not valid.

The provider answers 400 for a list item that is not an object (such as a block that was encoded
twice, or a null), for a block without a `type`, and for a well-known block that lacks a required
field or has one of the wrong JSON type. Block types that the kit does not know are never findings.

Decode pre-encoded blocks before sending them, and drop those that do not decode to an object.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
TAGS = ("content",)
NEEDS = "flaws"


def check(turn: Turn) -> Iterator[Finding]:
    return flawed(turn, "invalid", "{}", "send it as the API defines it, or leave it out")
