"""Separate conversations have nearly the same tools and system prompt, but cannot share them.

A user's name, a date or a directory in the fixed instructions makes each conversation write its own
copy of them. No conversation's own prefix breaks, so this is a warning, raised when what could be
shared is over the model's minimum.

Put the fixed text first in a block of its own, mark that, and let the details follow it.
"""

from collections.abc import Iterator
from functools import partial
from operator import contains

from ..cache.change import Change, compare
from ..cache.estimate import USUAL_MINIMUM, about
from ..cache.text import likeness
from ..jsonio import dumps
from ..model import Block, Finding, Prompt
from ._changes import ACCIDENTS, FIXES
from ._turn import Claim, Turn

EFFECT = "miss"
YIELDS_TO = ("too-short-to-cache",)

_NEARLY_ALL = 0.9


def check(turn: Turn) -> Iterator[Claim]:
    prompt = turn.prompt
    if turn.parent or turn.conversation.family.conversations > 1 or prompt.last_marked <= turn.outcome.hit:
        return
    minimum = prompt.route.facts.minimum or USUAL_MINIMUM
    end = min(prompt.last_marked, prompt.messages_start - 1)
    unread = prompt.tokens(end) - prompt.tokens(turn.outcome.hit)
    if unread < minimum:
        return
    for cousin in turn.lineage.recent.openers():
        change = compare(cousin.prompt, prompt)
        if (
            change
            and change.tokens_lost
            and _is_slight(change, cousin.prompt, prompt, range(turn.outcome.hit + 1, end + 1))
        ):
            diagnosis = change.diagnosis
            labels = (f"request {cousin.request + 1}", f"request {turn.exchange.request + 1}")
            reordered = diagnosis.cause in ("list-order", "key-order")
            finding = Finding(
                severity="warning",
                pointer=diagnosis.pointer,
                message=f"a small difference keeps this conversation from sharing {about(unread)} with an earlier one",
                fix=FIXES[diagnosis.cause or ""]
                if reordered
                else "mark the fixed text in a block of its own, and put the details after it",
                fault=change.part,
                cause=diagnosis.cause,
                character=diagnosis.character,
                tokens_lost=unread,
                quotes=diagnosis.quoted(*labels),
            )
            # If the same part also changes within conversations, that is the finding.
            yield Claim(finding, unless=partial(contains, turn.lineage.changed_parts, change.part))
            return


def _is_slight(change: Change, earlier: Prompt, later: Prompt, unread: range) -> bool:
    if change.after > unread[-1] or change.part not in ("tools", "system"):
        return False
    if change.part == "tools" and change.diagnosis.cause not in ACCIDENTS and change.diagnosis.character is None:
        return False  # another set of tools is another agent
    old = earlier.blocks[: earlier.messages_start]
    digests, fresh = {block.digest for block in old}, {block.digest for block in later.blocks[: later.messages_start]}
    blocks = [later.blocks[index] for index in unread]
    edited = [block for block in blocks if block.digest not in digests]
    was, now = _prose([block for block in old if block.digest not in fresh]), _prose(edited)
    different = sum(block.tokens for block in edited) * (1 - likeness(was, now))
    return different <= (1 - _NEARLY_ALL) * sum(block.tokens for block in blocks)


def _prose(blocks: list[Block]) -> str:
    return "\n".join(dumps(block.value).decode() if block.text is None else block.text for block in blocks)
