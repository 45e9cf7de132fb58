"""The recording shows a 400 that names a cache field.

The provider has the last word, whatever the kit knows of its rules. Where another rule knows what is
wrong with the request, that rule reports it instead, as an error.

Read the provider's message, and leave out or move the field that it names.
"""

from collections.abc import Iterator

from ..model import Finding
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("refused",)

_LONGEST_QUOTE = 300


def check(turn: Turn) -> Iterator[Finding]:
    if field := turn.exchange.refused_cache_field:
        yield Finding(
            message=f"the provider refused the request with a 400 that names `{field}`",
            fix=f"this route does not take `{field}` as it is sent; leave it out, or send it as the response says",
            fault=field,
            quotes=(("response", turn.exchange.error[:_LONGEST_QUOTE]),),
        )
