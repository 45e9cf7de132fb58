"""A pre-warming request asks for something that needs output.

The provider answers 400 when `max_tokens: 0` comes with streaming, a thinking budget, an output
format, a forced tool call or compaction, and in a batch. The cache then stays cold, and a client
that ignores the answer never learns of it.

Give pre-warming a code path of its own that does not stream. Where the conversation needs one of
the other parameters, use `max_tokens: 1`.
"""

from collections.abc import Iterator

from ..model import Finding
from ._markers import flawed
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("flaws",)
TAGS = ("content",)


def check(turn: Turn) -> Iterator[Finding]:
    return flawed(
        turn, "prewarm", "max_tokens: 0 cannot be combined with {}", "pre-warm without it, or use max_tokens: 1"
    )
