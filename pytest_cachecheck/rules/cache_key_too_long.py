"""`prompt_cache_key` is longer than 64 characters.

OpenAI answers 400. A key that joins a few ids gets there only in production, where the ids are
real. Through a gateway, which may shorten it, this is a warning.

Send a digest of the key: SHA-256 in hexadecimal just fits.
"""

from collections.abc import Iterator

from ._markers import flawed
from ._raised import Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)


def check(turn: Turn) -> Iterator[Refusal]:
    return (Refusal(it) for it in flawed(turn, "key", "{}", "send a digest of it instead"))
