"""The system prompt changes within a conversation.

The system prompt comes before the messages, so a change anywhere in it loses the whole history,
even when the changing part is a block of its own after the system's marker. A block that starts
`x-anthropic-billing-header:` is exempt on Claude, and so are `instructions` from GPT-6.2 on.

Fix the system prompt when the conversation starts. Send what changes in the newest message, or as
an appended system message on models that take one.
"""

from collections.abc import Iterator

from ._changes import changed, is_compacted_once
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change",)
TAGS = ("prefix",)
YIELDS_TO = ("thinking-unbound",)


def check(turn: Turn) -> Iterator[PendingFinding]:
    if not is_compacted_once(turn):
        fix = "keep the system prompt fixed, and send what changes in the newest message"
        yield from changed(turn, "system", "the system prompt changed", fix)
