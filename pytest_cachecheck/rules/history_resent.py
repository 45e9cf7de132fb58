"""A side call sends a warm history again under other tools or another system prompt.

A summary, a fork or a sub-agent is given the conversation behind a prompt of its own, or as one
pasted transcript, so it pays for all of the history that it could have read. The separate prompt may
be meant, so this is a warning the first two times. It is raised only for the same model, and where reading the
conversation's tools and system prompt as well would still be cheaper.

Keep the conversation's tools, system prompt and parameters, and append the instruction as the last
message, after the marker.
"""

from collections.abc import Callable, Iterator

from ..conversations.changes import ACCIDENTS
from ..conversations.matching import prose, shared_tokens
from ..conversations.text import last_words
from ..costs.repairs.history import AppendToConversation
from ..model import Finding
from ._changes import may_be_a_side_call, proves_a_side_call
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("change", "opening")

_FIX = "keep the conversation's tools and system prompt, and append the instruction as the last message"


def check(turn: Turn) -> Iterator[Loss]:
    prompt, warm = turn.prompt, turn.parent or turn.place.quoted
    if warm is None or turn.mode.one_conversation or turn.served_in_full:
        return
    change, earlier = turn.changes[0] if turn.changes else None, warm.prompt
    if change and (change.part not in ("tools", "system") or change.diagnosis.cause in ACCIDENTS):
        return
    if earlier.route.facts.id != prompt.route.facts.id or (turn.mode.sizes and not warm.conversation.cacheable):
        return
    marked = [earlier.keys[point.index] for point in earlier.breakpoints if point.index >= earlier.messages_start]
    if not marked or turn.cache.have_expired(marked, turn.exchange.time):
        return
    history = earlier.blocks[earlier.messages_start : earlier.last_marked + 1]
    grounds: Grounds | Callable[[], Grounds] = Grounds.GUESS
    if change is None:
        pasted = "\n".join([block.text or "" for block in prompt.blocks])
        replaced = sum(block.tokens for block in history if last_words(prose(block)) in pasted)
        if turn.parent or 2 * replaced < sum(block.tokens for block in history) or turn.own.agent is warm.agent:
            return
        pointer, how = prompt.pointer(0), "as plain text"
    else:
        replaced = shared_tokens(history, prompt.blocks[prompt.messages_start :])
        replaced += shared_tokens(earlier.blocks[: earlier.messages_start], prompt.blocks[: prompt.messages_start])
        pointer = change.diagnosis.pointer
        how = "under other tools" if change.part == "tools" else "under another system prompt"
        if not may_be_a_side_call(turn):
            is_a_side_call = proves_a_side_call(turn)
            grounds = lambda: Grounds.GUESS if is_a_side_call() else Grounds.CLEARED  # noqa: E731
    message = f"the history that request {warm.request + 1} marked is sent again {how}"
    repair = AppendToConversation(turn.own.number, warm.number, turn.scaled(replaced))
    finding = Finding(pointer=pointer, message=message, fix=_FIX)
    yield Loss(finding, repair, grounds, shares_with=warm.agent, scope=warm.agent, is_trade_off=True)
