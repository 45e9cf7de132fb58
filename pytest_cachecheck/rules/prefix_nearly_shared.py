"""Separate conversations have nearly the same tools and system prompt, but cannot share them.

A user's name, a date or a directory in the fixed instructions makes each conversation write its own
copy of them. No conversation's own prefix breaks, so this is a warning, raised when what could be
shared is over the model's minimum.

Put the fixed text first in a block of its own, mark that, and let the details follow it.
"""

from collections.abc import Iterator
from functools import partial
from operator import contains

from ..cache.estimate import USUAL_MINIMUM, about
from ..conversations.changes import Change, compare
from ..conversations.text import is_like, shared_start
from ..conversations.tracking import PastRequest
from ..jsonio import dumps
from ..model import Block, Finding, Prompt
from ._changes import ACCIDENTS, FIXES
from ._turn import PendingFinding, Turn

EFFECT = "miss"
YIELDS_TO = ("too-short-to-cache",)

_SLIGHT = 0.1


def check(turn: Turn) -> Iterator[PendingFinding]:
    prompt, hit = turn.prompt, turn.outcome.hit
    if turn.parent or turn.conversation.family.conversations > 1 or prompt.last_marked <= hit:
        return
    end = min(prompt.last_marked, prompt.messages_start - 1)
    unread = prompt.tokens(end) - prompt.tokens(hit)
    minimum = prompt.route.cache.minimum or USUAL_MINIMUM
    if unread < minimum:
        return
    for other in turn.tracker.recent.openers():
        if other.prompt.route != prompt.route:
            continue
        nearly_all = _nearly_holds(other.prompt, prompt, hit + 1, end + 1)
        shareable = unread if nearly_all else _shared_system_start(other.prompt, prompt, hit + 1, end + 1)
        if shareable >= minimum:
            change = compare(other.prompt, prompt)
            if change and change.tokens_lost and change.after <= end and _is_a_detail(change):
                # If the same part also changes within conversations, that is the finding.
                is_volatile = partial(contains, turn.tracker.changed_parts, change.part)
                yield PendingFinding(_finding(turn, other, change, shareable), unless=is_volatile)
                return


def _nearly_holds(earlier: Prompt, later: Prompt, start: int, stop: int) -> bool:
    """Whether nearly all of these blocks of `later` are among the tools and system of `earlier`."""
    old, new = earlier.blocks[start : earlier.messages_start], later.blocks[start:stop]
    was, now = {block.digest for block in old}, {block.digest for block in new}
    edited = [block for block in new if block.digest not in was]
    allowance = _SLIGHT * sum([block.tokens for block in new]) / max(sum([block.tokens for block in edited]), 1)
    replaced = [block for block in old if block.digest not in now]
    return allowance >= 1 or is_like(_prose(replaced), _prose(edited), 1 - allowance)


def _shared_system_start(earlier: Prompt, later: Prompt, start: int, stop: int) -> int:
    """Tokens with which both system prompts begin, among these blocks."""
    start = max(start, later.system_start)
    shared = 0
    for old, new in zip(earlier.blocks[start : earlier.messages_start], later.blocks[start:stop], strict=False):
        shared += shared_start(old, new)
        if old.digest != new.digest:
            break
    return shared


def _is_a_detail(change: Change) -> bool:
    """Another set of tools is another agent."""
    is_edit = change.diagnosis.cause in ACCIDENTS or change.diagnosis.character is not None
    return change.part == "system" or (change.part == "tools" and is_edit)


def _prose(blocks: list[Block]) -> str:
    return "\n".join([dumps(block.value).decode() if block.text is None else block.text for block in blocks])


def _finding(turn: Turn, other: PastRequest, change: Change, unread: int) -> Finding:
    diagnosis = change.diagnosis
    fix = "mark the fixed text in a block of its own, and put the details after it"
    return Finding(
        severity="warning",
        pointer=diagnosis.pointer,
        message=f"a detail in the prompt keeps this conversation from sharing {about(unread)} with an earlier one",
        fix=FIXES[diagnosis.cause] if diagnosis.cause in ("list-order", "key-order") else fix,
        fault=change.part,
        cause=diagnosis.cause,
        character=diagnosis.character,
        tokens_lost=unread,
        quotes=diagnosis.quoted(f"request {other.request + 1}", f"request {turn.exchange.request + 1}"),
    )
