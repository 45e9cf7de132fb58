"""The prompt changes ahead of a thinking block that is bound to it.

Fable 5.2, Mythos 5.2, Opus 5.6 and Sonnet 5.6, and Mythos 5.1 outside Bedrock, tie each signature to
the tools, system prompt and history before it, and answer 400 when those change, cached or not.
Thinking may be dropped oldest first, but not from the middle. The check ignores markers, key order,
tool order, blank text blocks, whitespace at the edges of a text and an image's link that is only
signed again.

On the other 5.1 and 5.5 models it depends on the account, so there it is a warning, or a note on the
finding for the cache loss. `prefix_mismatch_behavior` settles it: `error` is refused, and `drop_block`
is not. A recording that shows the request accepted clears it.

Keep everything before replayed thinking as it was, and append instead.
"""

from collections.abc import Iterator

from ..model import Finding
from ._changes import cleared_by, edit_before_thinking, fix_for, may_be_a_side_call
from ._raised import Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("change",)
TAGS = ("prefix", "content")


def check(turn: Turn) -> Iterator[Refusal]:
    binding = turn.prompt.thinking_binding
    if turn.parent is None or binding == "never" or (change := edit_before_thinking(turn)) is None:
        return
    if binding == "by-account" and change.tokens_lost:
        return  # the loss is certain and the refusal is not, so the loss is the finding
    diagnosis = change.diagnosis
    finding = Finding(
        severity="error" if binding == "always" else "warning",
        reason=change.reason,
        pointer=diagnosis.pointer,
        message=f"the {change.part} changed ahead of replayed thinking, which this model ties to its prefix",
        fix=fix_for(turn, diagnosis.cause, "keep everything before replayed thinking as it was, and append instead"),
        fault=change.part,
        cause=diagnosis.cause,
        character=diagnosis.character,
        quotes=diagnosis.quoted(f"request {turn.parent.request + 1}", f"request {turn.exchange.request + 1}"),
        clue=diagnosis.clue,
    )
    if not may_be_a_side_call(turn):
        yield Refusal(finding, cleared_by(turn, change))
