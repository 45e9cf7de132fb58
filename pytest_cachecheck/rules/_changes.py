"""What the rules about a changed prefix share: the finding's shape, and a fix for each cause."""

from collections.abc import Iterator

from ..cache.estimate import about
from ..conversations.matching import is_side_call, replaces_system
from ..model import Finding, Severity
from ._turn import PendingFinding, Turn

FIXES = {
    "clock": "this looks like a clock; move it after the last breakpoint, or fix it when the conversation starts",
    "uuid": "this looks like a random id; generate it once, or move it after the last breakpoint",
    "counter": "this looks like a counter; move it after the last breakpoint",
    "list-order": "the same items come in another order; sort them",
    "key-order": "the same keys come in another order; keep the first order (maps and JSONB lose it), or always sort",
    "whitespace": "only whitespace differs; send the text exactly as it was first sent",
    "edge-whitespace": "only whitespace at an edge differs; strip the text before it is first sent, or never",
    "number-format": "the same number is spelled differently; pass numbers through without converting them",
    "regenerated-ids": "tool call ids are minted afresh; store them, or derive them from the call",
}
# Nobody makes these changes on purpose, and each is a fault of its own.
ACCIDENTS = ("clock", "uuid", "list-order", "key-order", "regenerated-ids")
# Whether these change the cache key is not documented.
_DISPUTED = ("edge-whitespace", "number-format")


def changed(
    turn: Turn,
    part: str,
    what: str,
    fix: str,
    *,
    severity: Severity = "error",
    fault: str = "",
    details: tuple[str, ...] = (),
) -> Iterator[PendingFinding]:
    """A finding, if this part changed under something that the parent had cached."""
    change, parent = turn.change, turn.parent
    if change is None or parent is None or change.part != part or not change.tokens_lost:
        return
    diagnosis = change.diagnosis
    cause = diagnosis.cause
    # Editing a cold cache costs nothing, and is good practice. An accident would still spoil a one-hour marker.
    idle = (
        None
        if turn.mode.one_conversation
        else turn.cache.idle_since_expiry(parent.prompt, change.before, turn.exchange.time)
    )
    if idle is not None and (cause not in ACCIDENTS or idle > turn.prompt.route.cache.longest_life):
        return
    ours, theirs = f"request {turn.exchange.request + 1}", f"request {parent.request + 1}"
    # Asking the same again in other words may be an experiment.
    guessed = not (turn.answered or turn.mode.one_conversation or cause in ACCIDENTS)
    if turn.prompt.route.facts.thinking_binding == "by-account" and edits_before_thinking(turn):
        details += ("thinking is replayed after this place, so some accounts get a 400 instead",)
    finding = Finding(
        severity="warning" if guessed or idle is not None or cause in _DISPUTED else severity,
        reason=change.reason,
        pointer=diagnosis.pointer,
        message=f"{what}, so {ours} cannot reuse what {theirs} cached ({about(change.tokens_lost)})",
        fix=FIXES.get(cause or "", fix),
        fault=" ".join(filter(None, (fault, cause if cause in ACCIDENTS else ""))),
        cause=cause,
        character=diagnosis.character,
        tokens_lost=change.tokens_lost,
        details=details,
        quotes=diagnosis.quoted(theirs, ours),
    )
    yield from unless_sidelined(turn, finding)


def unless_sidelined(turn: Turn, finding: Finding) -> Iterator[PendingFinding]:
    """If the parent also goes on under its own setup, this was a side call, or another conversation's twin start."""
    change, parent = turn.change, turn.parent
    if change is None or parent is None or turn.mode.one_conversation or change.part == "parameters":
        yield PendingFinding(finding)
        return
    follow_up = parent.follow_up
    if change.part == "messages":
        other_opening = change.before == parent.prompt.messages_start and change.diagnosis.cause != "dropped-turns"
        yield PendingFinding(finding, unless=(lambda: follow_up.extended) if other_opening else None)
    elif parent.changed or not is_side_call(parent.prompt, turn.prompt):  # one side call is no fault
        may_be_apart = parent.opens or change.part == "model" or replaces_system(parent.prompt, turn.prompt)
        yield PendingFinding(finding, unless=(lambda: follow_up.continued) if may_be_apart else None)


def edits_before_thinking(turn: Turn) -> bool:
    """Whether the change is one that a later thinking block's signature notices."""
    change, prompt = turn.change, turn.prompt
    if change is None or change.part in ("model", "parameters") or "thinking" not in prompt.traits:
        return False
    cause = change.diagnosis.cause
    reordered_tools = change.part == "tools" and cause == "list-order" and change.diagnosis.character is None
    if reordered_tools or cause in ("key-order", "thinking-dropped", "compaction", *_DISPUTED):
        return False
    return prompt.binds_thinking and any(block.is_thinking for block in prompt.blocks[change.after :])


def is_compacted_once(turn: Turn) -> bool:
    """Several turns gave way to a summary, in the history or the system prompt, and not twice running."""
    change, parent = turn.change, turn.parent
    if change is None or parent is None or turn.mode.one_conversation or "compaction" in parent.changed.values():
        return False
    moved_to_system = change.part == "system" and turn.prompt.message_count < parent.prompt.message_count - 1
    return change.diagnosis.cause == "compaction" or (moved_to_system and change.diagnosis.cause not in ACCIDENTS)
