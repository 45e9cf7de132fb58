"""What the rules about a changed prefix share: the repair, the grounds, the finding's shape, and each cause's fix."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..conversations.binding import unbinding_edit
from ..conversations.changes import ACCIDENTS, Change, Diagnosis
from ..conversations.deployments import Switch
from ..conversations.matching import is_side_call, replaces_system, shared_tokens, system_text, tool_names
from ..conversations.past import NextTurn, PastRequest
from ..conversations.text import is_date_alone
from ..costs.repairs import Repair
from ..costs.repairs.setup import HoldParameters, HoldSystem, HoldTools
from ..model import Finding, Prompt, Tier
from ._raised import Grounds, Loss
from ._turn import Turn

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
_DISPUTED_CAUSES = ("edge-whitespace", "number-format", "signed-link")
"""Whether these change the cache key is not documented."""


def fix_for(turn: Turn, cause: str | None, otherwise: str) -> str:
    return _FIXES[cause].format(late=turn.prompt.route.vendor.fixes.late) if cause in _FIXES else otherwise


def changes_in(turn: Turn, part: str) -> Iterator[tuple[Change, PastRequest]]:
    """The changes to this part that may lose something, each with the parent."""
    parent = turn.parent
    if parent is None or may_be_a_side_call(turn):
        return
    is_excused = turn.served_in_full and not turn.mode.demands_prefix
    # A new model brings other changes with it, and none of them loses anything more.
    changes = turn.changes[:1] if turn.changes[0].part == "model" else turn.changes
    yield from ((it, parent) for it in changes if it.part == part and not (it.tokens_lost and is_excused))


def loss_from(
    turn: Turn,
    change: Change,
    what: str,
    fix: str,
    *,
    repair: Repair | None = None,
    at_most: Grounds = Grounds.ACCIDENT,
    fault: str = "",
    details: tuple[str, ...] = (),
) -> Loss:
    """Without a `repair`, it is to hold the setup still."""
    assert turn.parent is not None
    parent, diagnosis, cause = turn.parent, change.diagnosis, change.diagnosis.cause
    if turn.prompt.thinking_binding == "by-account" and not turn.exchange.accepted and edit_before_thinking(turn):
        details += ("thinking is replayed after this place, so some accounts get a 400 instead",)
    if parent.file != turn.own.file:
        details += (f"request {parent.request + 1} is in {parent.file}" + f", line {parent.line}" * bool(parent.line),)
    ours, theirs = f"request {turn.exchange.request + 1}", f"request {parent.request + 1}"
    verb = "sent" if not change.tokens_lost else "marked" if parent.prompt.marker_count else "cached"
    finding = Finding(
        reason=change.reason,
        pointer=diagnosis.pointer,
        message=f"{what}, so {ours} cannot reuse what {theirs} {verb}",
        fix=fix_for(turn, cause, fix),
        fault=" ".join(filter(None, (fault, cause if cause in ACCIDENTS else ""))),
        cause=cause,
        character=diagnosis.character,
        details=details,
        quotes=diagnosis.quoted(theirs, ours),
        clue=diagnosis.clue,
    )
    # With nothing fixed in its system prompt, an agent is known by its tools alone.
    is_replaced = change.part == "system" and cause not in ACCIDENTS and replaces_system(parent.prompt, turn.prompt)
    grounds = _grounds(turn, change, at_most)
    # A demand leaves nothing to the price, not even for a change that only warns.
    is_unpriced = turn.mode.one_conversation and grounds is Grounds.UNPROVEN and change.tokens_lost
    return Loss(
        finding,
        None if is_unpriced else repair or holding_still(turn, parent.prompt, change),
        _in_hindsight(turn, change, grounds),
        shares_with=parent.agent,
        scope=frozenset(tool_names(turn.prompt)) if is_replaced else None,
        mends=varying_part(change) if change.part in ("tools", "system") else None,
    )


def varying_part(change: Change) -> tuple[str, str | None]:
    """What varies within conversations and between them has one fix."""
    return change.part, change.diagnosis.cause if change.diagnosis.cause in ACCIDENTS else None


def holding_still(turn: Turn, earlier: Prompt, change: Change) -> Repair:
    later = turn.prompt
    if change.part in ("model", "parameters"):
        return HoldParameters((earlier.bases, later.bases))
    repair = (HoldTools if change.part == "tools" else HoldSystem).between(earlier, later, change.after)
    if change.diagnosis.cause in ACCIDENTS:
        return repair
    old, new = (
        [block for block in prompt.blocks[start : prompt.span(repair.tier).stop] if block.rendered]
        for prompt, start in ((earlier, change.before), (later, change.after))
    )
    varying = turn.scaled(sum([block.tokens for block in new]) - shared_tokens(old, new))
    return replace(repair, request=turn.own.number, index=change.after, varying=varying)


def _grounds(turn: Turn, change: Change, at_most: Grounds) -> Grounds:
    """As far as this request and its parent show."""
    assert turn.parent is not None
    parent, mode, cause = turn.parent, turn.mode, change.diagnosis.cause
    if cause in _DISPUTED_CAUSES or at_most is Grounds.UNPROVEN:
        at_most = Grounds.CERTAIN if turn.shows_a_miss else Grounds.UNPROVEN
    if mode.one_conversation and change.tokens_lost:
        return Grounds.DEMANDED if at_most > Grounds.UNPROVEN else Grounds.UNPROVEN
    if _is_one_off(turn, change):
        return Grounds.ONE_OFF
    if _may_be_too_small_to_cache(turn):
        return min(Grounds.UNPROVEN, at_most)
    # Asking the same again in other words may be an experiment, and a handoff changes tools and system on purpose.
    is_handoff = {"tools", "system"} <= {it.part for it in turn.changes} and replaces_system(parent.prompt, turn.prompt)
    if cause in ACCIDENTS:
        grounds = min(Grounds.ACCIDENT, at_most)
    elif (is_handoff or not turn.answered) and not happened_last_turn(turn, change):
        grounds = min(Grounds.GUESS, at_most)
    else:
        grounds = min(Grounds.CERTAIN, at_most)
    return Grounds.DEMANDED if mode.demands_prefix and change.tokens_lost and grounds >= Grounds.CERTAIN else grounds


def _is_one_off(turn: Turn, change: Change) -> bool:
    """A compaction, a trim after a prompt that was too long, midnight, or an edit while the cache is cold anyway."""
    assert turn.parent is not None
    parent, diagnosis = turn.parent, change.diagnosis
    if diagnosis.cause in ACCIDENTS:
        is_midnight = diagnosis.cause == "clock" and all(map(is_date_alone, diagnosis.versions or ()))
        return is_midnight and not turn.mode.demands_prefix
    earlier = parent.prompt
    # A summary may go into the history or into the system prompt.
    is_summarised = any(it.part == "system" for it in turn.changes) and (
        turn.prompt.message_count < earlier.message_count - 1
    )
    marked = [earlier.keys[point.index] for point in earlier.breakpoints if point.index >= change.before]
    return (
        ((is_summarised or diagnosis.cause == "compaction") and not happened_last_turn(turn, change))
        or (change.part == "messages" and parent.next_turn is NextTurn.REFUSED)
        or turn.cache.have_expired(marked, turn.exchange.time)
    )


def _may_be_too_small_to_cache(turn: Turn) -> bool:
    """Some models cache unasked, from a size that varies. A loss under it may be no loss."""
    assert turn.parent is not None
    return not turn.mode.demands_prefix and any(
        past.prompt_size < past.prompt.route.cache.sure_minimum for past in (turn.parent, turn.own)
    )


def _in_hindsight(turn: Turn, change: Change, grounds: Grounds) -> Grounds | Callable[[], Grounds]:
    """Later requests can show that this was no next turn, or that the change was deployed to every conversation."""
    assert turn.parent is not None
    is_cleared, deployments = cleared_by(turn, change), turn.deployments
    if not change.may_be_deployed or grounds is Grounds.DEMANDED or happened_last_turn(turn, change):
        return (lambda: Grounds.CLEARED if is_cleared() else grounds) if is_cleared else grounds
    switch = Switch.between(turn.parent.prompt, turn.prompt, change.part)

    def in_hindsight() -> Grounds:
        if is_cleared and is_cleared():
            return Grounds.CLEARED
        if deployments.is_deployed(switch):
            return Grounds.ONE_OFF
        return min(grounds, Grounds.UNPROVEN) if deployments.is_made_together(switch) else grounds

    return in_hindsight


def changes_cache_key(change: Change) -> bool:
    return any(parameter and parameter.name == "cache key" for parameter in change.parameters)


def happened_last_turn(turn: Turn, change: Change) -> bool:
    before = turn.parent.changed if turn.parent else None
    return bool(before and before.get(change.part, "") == change.diagnosis.cause)


def may_be_a_side_call(turn: Turn) -> bool:
    """The request borrows the conversation for another job, as its parent did not."""
    parent = turn.parent
    if not turn.changes or parent is None or turn.mode.one_conversation:
        return False
    if turn.changes[0].part in ("parameters", "messages"):
        return False
    is_another_session = bool(parent.session and turn.own.session) and parent.session != turn.own.session
    return is_another_session or (not parent.changed and is_side_call(parent.prompt, turn.prompt))


def proves_a_side_call(turn: Turn) -> Callable[[], bool]:
    """The parent goes on under its own setup; or the request has a system prompt of its own, and no next turn."""
    assert turn.parent is not None
    parent, own = turn.parent, turn.own
    may_have_own_job = not (turn.mode.demands_prefix or parent.changed or parent.opens)
    has_own_job = may_have_own_job and bool(system_text(turn.prompt)) and replaces_system(parent.prompt, turn.prompt)
    return lambda: parent.is_answered or (has_own_job and own.next_turn < NextTurn.OTHER_SETUP)


def cleared_by(turn: Turn, change: Change) -> Callable[[], bool] | None:
    """What would show that the request was a fork, or a stranger that starts alike, and no next turn."""
    parent, own = turn.parent, turn.own
    if parent is None or turn.mode.one_conversation or change.part == "parameters":
        return None
    if turn.place.by_chance:
        return lambda: parent.is_answered or own.is_answered
    if change.part == "messages":
        other_opening = change.before == parent.prompt.messages_start and change.diagnosis.cause != "dropped-turns"
        return (lambda: parent.next_turn is NextTurn.INTACT) if other_opening else None
    return proves_a_side_call(turn) if parent.opens or change.diagnosis.cause not in ACCIDENTS else None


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
