"""A signed thinking block is sent back changed.

The provider answers 400, because the signature no longer fits. The usual cause is storage or
display code that trims or normalises text.

Store thinking blocks whole, and send them back exactly as they came.
"""

from collections.abc import Iterator

from ..model import Finding
from ._changes import quotes
from ._turn import Turn

EFFECT = "rejected"
NEEDS = "change"


def check(turn: Turn) -> Iterator[Finding]:
    change, parent, prompt = turn.change, turn.parent, turn.prompt
    if change is None or parent is None or change.part != "messages" or change.after >= len(prompt.blocks):
        return
    old, new = parent.prompt.blocks[change.before], prompt.blocks[change.after]
    # With both changed it is another block, which is for `history-changed`.
    one_changed = (old.ref == new.ref) != (old.text == new.text)
    if old.kind == new.kind == "thinking" and old.ref and one_changed and (old.text or old.ref == new.ref):
        yield Finding(
            reason=change.reason,
            pointer=change.diagnosis.pointer,
            message="a thinking block was edited, so its signature no longer fits",
            fix="store thinking blocks whole, and send them back exactly as they came",
            cause=change.diagnosis.cause,
            character=change.diagnosis.character,
            quotes=quotes(turn),
        )
