"""A side call sends a warm history again under other tools or another system prompt.

A summary, a fork or a sub-agent is given the conversation behind a prompt of its own, or as one
pasted transcript, so it pays for all of the history that it could have read. This is a warning,
since the separate prompt may be meant. It is raised only for the same model, and where reading the
conversation's tools and system prompt as well would still be cheaper.

Keep the conversation's tools, system prompt and parameters, and append the instruction as the last
message, after the marker.
"""

from collections.abc import Iterator

from ..conversations.changes import ACCIDENTS
from ..conversations.matching import prose, shared_tokens
from ..conversations.text import last_words
from ..model import Finding
from ._changes import may_be_a_side_call, turned_out_aside
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("change", "opening")
PART_OF = ("tools-changed", "system-changed")

_FIX = "keep the conversation's tools and system prompt, and append the instruction as the last message"


def check(turn: Turn) -> Iterator[PendingFinding]:
    change, prompt, warm = turn.change, turn.prompt, turn.parent or turn.place.quoted
    if warm is None or turn.mode.one_conversation or turn.served_in_full:
        return
    earlier = warm.prompt
    if earlier.route.facts.id != prompt.route.facts.id or not earlier.marks_history:
        return
    if turn.cache.idle_since_expiry(earlier, earlier.messages_start, turn.exchange.time) is not None:
        return
    history = earlier.blocks[earlier.messages_start : earlier.last_marked + 1]
    if change is None:
        pasted = "\n".join([block.text or "" for block in prompt.blocks])
        resent = sum(block.tokens for block in history if last_words(prose(block)) in pasted)
        if turn.parent or 2 * resent < sum(block.tokens for block in history) or turn.own.agent is warm.agent:
            return
        pointer, how, unless = prompt.pointer(0), "as plain text", None
    elif change.part in ("tools", "system") and change.diagnosis.cause not in ACCIDENTS:
        resent = shared_tokens(history, prompt.blocks[prompt.messages_start :])
        pointer, how = (
            change.diagnosis.pointer,
            f"under {'other tools' if change.part == 'tools' else 'another system prompt'}",
        )
        is_aside = turned_out_aside(turn)
        unless = None if may_be_a_side_call(turn) else lambda: not is_aside()
    else:
        return
    account = turn.account
    start = 0 if change is None else account.size(prompt.messages_start - 1)
    loss = account.loss(start, start + account.scaled(resent))
    finding = Finding(
        severity="warning",
        pointer=pointer,
        message=f"the history that request {warm.request + 1} marked is sent again {how}",
        fix=_FIX,
    )
    head = earlier.size(earlier.messages_start - 1) * account.scale
    if loss.billed:
        yield PendingFinding(finding, loss.plus(-head * account.rates.read), unless=unless, scope=warm.agent)
