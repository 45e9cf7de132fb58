"""A signed thinking block is sent back changed.

The provider answers 400, because the signature no longer fits. The usual cause is storage or
display code that trims or normalises text. Edited text is reported to pass on some models, so a
recording that shows the request accepted clears it.

Store thinking blocks whole, and send them back exactly as they came.
"""

from collections.abc import Iterator

from ..conversations.changes import Diagnosis, diagnose_edit
from ..conversations.matching import asked_until, last_reply
from ..conversations.past import PastRequest
from ..model import Block, Finding
from ._raised import Refusal
from ._turn import Turn

EFFECT = "rejected"
NEEDS = ("answer",)
TAGS = ("prefix", "content")


def check(turn: Turn) -> Iterator[Refusal]:
    parent, prompt = turn.parent, turn.prompt
    if parent is None or "thinking" not in prompt.traits:
        return
    change = next((it for it in turn.changes if it.part == "messages" and it.after < len(prompt.blocks)), None)
    if change and _is_altered(parent.prompt.blocks[change.before], prompt.blocks[change.after]):
        yield _finding(turn, f"request {parent.request + 1}", change.diagnosis, change.reason)
    elif turn.answered and (diagnosis := _against_the_answer(turn, parent)):
        yield _finding(turn, f"response {parent.request + 1}", diagnosis, None)


def _is_altered(old: Block, new: Block) -> bool:
    """With both text and signature changed it is another block, which is for `history-changed`."""
    if not (old.kind == new.kind == "thinking" and old.ref):
        return False
    return old.text != new.text if old.ref == new.ref else bool(old.text) and old.text == new.text


def _against_the_answer(turn: Turn, parent: PastRequest) -> Diagnosis | None:
    """A builder that tidies thinking does so before it first sends it, so no two requests ever differ."""
    prompt = turn.prompt
    said = parent.answer
    intact = {block.digest for block in said}
    for index in last_reply(prompt, asked_until(prompt)):
        block = prompt.blocks[index]
        if index not in prompt.hidden and block.digest not in intact:
            for original in said:
                if _is_altered(original, block):
                    return diagnose_edit(original, block, prompt.pointer(index))
    return None


def _finding(turn: Turn, source: str, diagnosis: Diagnosis, reason: str | None) -> Refusal:
    finding = Finding(
        reason=reason,
        pointer=diagnosis.pointer,
        message="a thinking block was edited, so its signature no longer fits",
        fix="store thinking blocks whole, and send them back exactly as they came",
        cause=diagnosis.cause,
        character=diagnosis.character,
        quotes=diagnosis.quoted(source, f"request {turn.exchange.request + 1}"),
    )
    return Refusal(finding)
