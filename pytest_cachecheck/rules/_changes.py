"""What the rules about a changed prefix share: the loss, the finding's shape, and a fix for each cause."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..cache.account import Loss
from ..conversations.binding import unbinding_edit
from ..conversations.changes import ACCIDENTS, Change, Diagnosis
from ..conversations.matching import is_side_call, replaces_system, shared_tokens, system_text, tool_names
from ..model import Finding, Severity, Tier
from ._turn import PendingFinding, Turn

_FIXES = {
    "clock": "this looks like a clock; move it {late}, or fix it when the conversation starts",
    "uuid": "this looks like a random id; generate it once, or move it {late}",
    "counter": "this looks like a counter; move it {late}",
    "list-order": "the same items come in another order; sort them",
    "key-order": "the same keys come in another order; keep the first order (maps and JSONB lose it), or always sort",
    "whitespace": "only whitespace differs; send the text exactly as it was first sent",
    "edge-whitespace": "only whitespace at an edge differs; strip the text before it is first sent, or never",
    "number-format": "the same number is spelled differently; pass numbers through without converting them",
    "regenerated-ids": "tool call ids are minted afresh; store them, or derive them from the call",
    "signed-link": "the link is signed afresh; sign it for a fixed window, or send a file id or the bytes",
}
DISPUTED = ("edge-whitespace", "number-format", "signed-link")
"""Whether these change the cache key is not documented."""

# Their fix puts what comes and goes after the marker. That of any other keeps it, and pays to read it.
_TRANSIENT = ("throwaway", "context-stripped")


def fix_for(turn: Turn, cause: str | None, otherwise: str) -> str:
    return _FIXES[cause].format(late=turn.prompt.route.cache.fixes.late) if cause in _FIXES else otherwise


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
    """A finding, if this part changed under something that the parent had marked."""
    change, parent = turn.change, turn.parent
    if change is None or parent is None or change.part != part or not change.tokens_lost:
        return
    diagnosis, loss = change.diagnosis, loss_from(turn, change)
    cause = diagnosis.cause
    if (turn.served_in_full or loss.tokens <= turn.prompt.route.cache.step) and turn.mode.by_loss:
        return
    # Editing a cold cache costs nothing, and is good practice. An accident would still spoil a one-hour marker.
    idle = (
        None
        if turn.mode.one_conversation
        else turn.cache.idle_since_expiry(parent.prompt, change.before, turn.exchange.time)
    )
    if idle is not None:
        if cause not in ACCIDENTS or idle > turn.prompt.route.cache.longest_life:
            return
        loss = Loss(loss.tokens, loss.saves, billed=False)
    # Asking the same again in other words may be an experiment, unless it goes on.
    is_certain = turn.answered or turn.mode.one_conversation or cause in ACCIDENTS or happened_last_turn(turn)
    if turn.prompt.thinking_binding == "by-account" and not turn.exchange.accepted and edit_before_thinking(turn):
        details += ("thinking is replayed after this place, so some accounts get a 400 instead",)
    if change is turn.changes[0] and (others := [it.part for it in turn.changes[1:] if it.part != "parameters"]):
        details += (f"the {' and the '.join(others)} changed too, and the price is for mending all",)
        # A handoff to another agent changes both on purpose.
        is_handoff = "system" in others and cause not in ACCIDENTS and replaces_system(parent.prompt, turn.prompt)
        is_certain &= not (is_handoff and turn.mode.by_loss and not parent.changed)
    ours, theirs = f"request {turn.exchange.request + 1}", f"request {parent.request + 1}"
    cached = "marked" if parent.prompt.marker_count else "cached"
    finding = Finding(
        severity=severity if is_certain and idle is None and cause not in DISPUTED else "warning",
        reason=change.reason,
        pointer=diagnosis.pointer,
        message=f"{what}, so {ours} cannot reuse what {theirs} {cached}",
        fix=fix_for(turn, cause, fix),
        fault=" ".join(filter(None, (fault, cause if cause in ACCIDENTS else ""))),
        cause=cause,
        character=diagnosis.character,
        details=details,
        quotes=diagnosis.quoted(theirs, ours),
    )
    if may_be_a_side_call(turn):
        return
    # With nothing fixed in its system prompt, an agent is known by its tools alone.
    is_replaced = part == "system" and replaces_system(parent.prompt, turn.prompt)
    yield PendingFinding(
        finding,
        loss,
        unless=cleared_by(turn),
        accidental=cause in ACCIDENTS or cause in DISPUTED,
        breaks=loss.billed,
        switch=None if part == "messages" else (parent.setup, turn.own.setup, parent.request),
        scope=frozenset(tool_names(turn.prompt)) if is_replaced else None,
    )


def loss_from(turn: Turn, change: Change) -> Loss:
    """What the parent marked and this request sends again unread, as far as the next change to the history."""
    assert turn.parent is not None
    earlier, later, account = turn.parent.prompt, turn.prompt, turn.account
    last, rewritten = earlier.last_marked, turn.changes[-1]
    is_first = change is turn.changes[0]
    if is_first or change.part != "messages":
        cached = turn.cached  # what no marker reaches is for `marker-dropped`
        start = account.size(
            cached if cached > later.last_marked else turn.outcome.hit if turn.is_warm(turn.parent) else turn.reached
        )
    else:
        start = turn.size_in_parent(change.before - 1)
    if is_first:
        start += turn.matched_within(earlier, change)
    if is_first and account.counted and later.route.cache.takes_markers and 2 * account.usage.cache_read < start:
        start = 0  # the recording shows that it lost more than the documents say
    if change.part == "messages":
        old, new = earlier.blocks[change.before : last + 1], later.blocks[change.after :]
    else:
        last = min(last, rewritten.before - 1) if rewritten.part == "messages" else last
        old = earlier.blocks[change.before : min(last + 1, earlier.messages_start)]
        new = later.blocks[change.after : later.messages_start]
    if change.diagnosis.cause == "throwaway":
        new = []
    gone = account.scaled(sum([block.tokens for block in old]) - shared_tokens(old, new))
    loss = account.loss(start, turn.size_in_parent(last) - gone)
    if change.part == "messages":
        is_transient = change.diagnosis.cause in _TRANSIENT
        loss = loss.plus(gone * (account.rates.write_premium if is_transient else -account.rates.read))
    # An earlier change may have claimed these tokens, or the recording may show that they never were in the cache.
    is_claimed = not is_first and change.part != "messages"
    recorded, minimum = turn.parent.recorded, earlier.route.cache.minimum or 0
    was_cached = bool(recorded.cached) if recorded else turn.size_in_parent(earlier.last_marked) >= minimum
    return Loss(loss.tokens, loss.saves, billed=was_cached and not is_claimed)


def changes_cache_key(change: Change) -> bool:
    return any(parameter and parameter.name == "cache key" for parameter in change.parameters)


def happened_last_turn(turn: Turn) -> bool:
    before = turn.parent.changed if turn.parent else None
    return bool(before and turn.change and before.get(turn.change.part, "") == turn.change.diagnosis.cause)


def may_be_a_side_call(turn: Turn) -> bool:
    """It borrows the conversation for another job, as its parent did not. That is for `history-resent`."""
    change, parent = turn.change, turn.parent
    if change is None or parent is None or turn.mode.one_conversation or change.part in ("parameters", "messages"):
        return False
    is_another_session = bool(parent.session and turn.own.session) and parent.session != turn.own.session
    return is_another_session or (not parent.changed and is_side_call(parent.prompt, turn.prompt))


def turned_out_aside(turn: Turn) -> Callable[[], bool]:
    """The parent went on under its own setup; or this had a system prompt of its own, and nothing followed it."""
    assert turn.parent is not None
    parent, own = turn.parent, turn.own
    has_own_job = turn.mode.by_loss and not parent.changed and not parent.opens and bool(system_text(turn.prompt))
    has_own_job = has_own_job and replaces_system(parent.prompt, turn.prompt)
    return lambda: parent.continued or (has_own_job and not own.followed)


def cleared_by(turn: Turn) -> Callable[[], bool] | None:
    """What would show that this request was a fork, or a stranger that starts alike, and no next turn."""
    change, parent, own = turn.change, turn.parent, turn.own
    if change is None or parent is None or turn.mode.one_conversation or change.part == "parameters":
        return None
    if turn.place.by_chance:
        return lambda: parent.continued or own.continued
    if change.part == "messages":
        other_opening = change.before == parent.prompt.messages_start and change.diagnosis.cause != "dropped-turns"
        return (lambda: parent.extended) if other_opening else None
    return turned_out_aside(turn) if parent.opens or change.diagnosis.cause not in ACCIDENTS else None


def edit_before_thinking(turn: Turn) -> Change | None:
    """The first change that a later thinking block's signature notices. The cache may have noticed an earlier one."""
    if turn.parent is None or not turn.changes or turn.changes[0].part == "model":
        return None
    if (edit := unbinding_edit(turn.parent.prompt, turn.prompt)) is None:
        return None
    tier, index = edit
    change = next((it for it in turn.changes if it.part == tier.name.lower()), None)
    if change is None or tier == Tier.TOOLS or change.after >= index:
        return change
    return replace(change, after=index, diagnosis=Diagnosis(turn.prompt.pointer(index)))


def is_compacted_once(turn: Turn) -> bool:
    """Several turns gave way to a summary, in the history or the system prompt, and not twice running."""
    change, parent = turn.change, turn.parent
    if (
        change is None
        or parent is None
        or turn.mode.one_conversation
        or "compaction" in (parent.changed or {}).values()
    ):
        return False
    moved_to_system = change.part == "system" and turn.prompt.message_count < parent.prompt.message_count - 1
    return change.diagnosis.cause == "compaction" or (moved_to_system and change.diagnosis.cause not in ACCIDENTS)
