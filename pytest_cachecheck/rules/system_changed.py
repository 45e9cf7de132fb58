"""The system prompt changes within a conversation.

The system prompt comes before the messages, so a change anywhere in it loses the whole history,
even when the changing part is a block of its own after the system's marker. A block that starts
`x-anthropic-billing-header:` is exempt on Claude, and so are `instructions` from GPT-6.2 on.

Fix the system prompt when the conversation starts. Send what changes in the newest message, or as
an appended system message on models that take one.
"""

from collections.abc import Iterator

from ._changes import changes_in, loss_from
from ._raised import Loss
from ._row import Row, loss_for_reason
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("system",)
TAGS = ("prefix",)

_FIX = "keep the system prompt fixed, and send what changes in the newest message"


def check(turn: Turn) -> Iterator[Loss]:
    for change, _ in changes_in(turn, "system"):
        yield loss_from(turn, change, "the system prompt changed", _FIX)


def check_row(row: Row) -> Iterator[Loss]:
    return loss_for_reason(row, "system_changed", "the system prompt changed", _FIX)
