"""The tool definitions change within a conversation.

Tools come first in the prompt, so any change to them loses everything: a tool added or removed,
another order, other wording, even the order of keys in a schema. Deferred tools are outside the
prefix and may come and go, until the history refers to them.

Send the same tools in the same order on every request. Narrow the choice by refusing a call when it
comes, or add tools with `defer_loading` or a `tool_addition` block.
"""

from collections.abc import Iterator

from ._changes import changes_in, loss_from
from ._raised import Loss
from ._row import Row, loss_for_reason
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("tools",)
TAGS = ("prefix",)


def check(turn: Turn) -> Iterator[Loss]:
    for change, _ in changes_in(turn, "tools"):
        fix = turn.prompt.route.vendor.fixes.same_tools
        yield loss_from(turn, change, "the tools changed", fix)


def check_row(row: Row) -> Iterator[Loss]:
    return loss_for_reason(row, "tools_changed", "the tools changed", row.route.vendor.fixes.same_tools)
