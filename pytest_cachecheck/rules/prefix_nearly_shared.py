"""Separate conversations have nearly the same tools and system prompt, but cannot share them.

A user's name, a date or a directory ahead of fixed text, or a tool list or output schema that is
picked for each request, makes each conversation pay for its own copy of what follows. That must be
over the model's minimum. It is a warning the first two times, and wherever the difference may be meant:
other tools, parameters or instructions. A detail that goes on differing can be an error.

Put the fixed text first in a block of its own, mark that, and let the details follow it.
"""

from collections.abc import Callable, Iterator

from ..conversations.changes import ACCIDENTS, Change
from ..conversations.deployments import Switch
from ..conversations.matching import system_text
from ..conversations.past import PastRequest
from ..conversations.text import is_date_alone, same_words
from ..costs.repairs import Repair
from ..costs.repairs.sharing import PutSharedFirst
from ..model import Finding
from ..model.estimate import FEW_DOZEN, USUAL_MINIMUM, about
from ._changes import fix_for, holding_still, varying_part
from ._raised import Grounds, Loss
from ._sharing import overlap, sharer
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("opening",)

_ORDERS = ("list-order", "key-order")


def check(turn: Turn) -> Iterator[Loss]:
    if turn.prompt.opts_out or turn.cache_unasked or (shared := overlap(turn)) is None:
        return
    other, cache = shared.other, turn.prompt.route.cache
    least = FEW_DOZEN if turn.mode.in_scenario and turn.prompt.breakpoints else cache.minimum or USUAL_MINIMUM
    for change in (change for change in shared.changes if change.part != "messages"):
        tokens, diagnosis = shared.tokens_behind(turn, change), change.diagnosis
        if tokens - turn.matched_within(other.prompt, change) < least:
            continue
        what, fix = _wording(turn, change)
        if other.prompt.prewarm:
            fix = f"pre-warm with the same tools, system prompt and parameters; request {other.request + 1} did not"
        finding = Finding(
            pointer=diagnosis.pointer,
            message=f"{what} ahead of {about(tokens)} that this conversation shares with an earlier one",
            fix=fix_for(turn, diagnosis.cause, fix) if diagnosis.cause in _ORDERS else fix,
            fault=change.part,
            cause=diagnosis.cause,
            character=diagnosis.character,
            quotes=diagnosis.quoted(f"request {other.request + 1}", f"request {turn.exchange.request + 1}"),
            clue=diagnosis.clue,
        )
        yield Loss(
            finding,
            _repair(turn, other, change, tokens),
            Grounds.ACCIDENT if _is_surely_unmeant(turn, other, change) else _grounds(turn, other, change),
            shares_with=other.agent,
            scope=None if other.agent is turn.own.agent else "between agents",
            mends=varying_part(change),
        )


def _is_surely_unmeant(turn: Turn, other: PastRequest, change: Change) -> bool:
    """A scenario has no deployment or experiment that could explain an accident, or what a restart alone changes."""
    diagnosis, restart = change.diagnosis, turn.mode.restarted_at
    if not turn.mode.in_scenario or (diagnosis.cause == "clock" and all(map(is_date_alone, diagnosis.versions or ()))):
        return False
    return diagnosis.cause in ACCIDENTS or (restart is not None and other.request < restart <= turn.exchange.request)


def _repair(turn: Turn, other: PastRequest, change: Change, tokens: int) -> Repair:
    ours, theirs = change.after - turn.prompt.messages_start, change.before - other.prompt.messages_start
    is_stamp = change.diagnosis.cause in ACCIDENTS and same_words(system_text(other.prompt), system_text(turn.prompt))
    # Holding `instructions` still shares nothing, since no marker can end them.
    can_be_shared = turn.prompt.last_marked >= change.after and not _is_in_instructions(turn, change)
    if change.part != "system" or (is_stamp and can_be_shared) or max(ours, theirs) >= 0:
        return holding_still(turn, other.prompt, change)
    return PutSharedFirst((sharer(other, theirs), sharer(turn.own, ours)), tokens)


def _is_in_instructions(turn: Turn, change: Change) -> bool:
    """In the Responses API's `instructions`, for a model that reads only up to a breakpoint."""
    return turn.prompt.route.cache.takes_markers and change.diagnosis.pointer == "/instructions"


def _grounds(turn: Turn, other: PastRequest, change: Change) -> Callable[[], Grounds]:
    agent, deployments, is_accident = turn.own.agent, turn.deployments, change.diagnosis.cause in ACCIDENTS
    is_detail = is_accident or (change.part == "system" and other.agent is agent)
    switch = Switch.between(other.prompt, turn.prompt, change.part)

    def in_hindsight() -> Grounds:
        if deployments.is_deployed(switch, openings=2):
            return Grounds.ONE_OFF
        if is_accident and agent.setups > 2:
            return Grounds.ACCIDENT
        # A few variants that each serve many conversations are an experiment, or a list of tenants.
        has_few_variants = not is_accident and 2 * agent.setups <= agent.conversations
        return Grounds.GUESS if is_detail and not has_few_variants else Grounds.UNPROVEN

    return in_hindsight


def _wording(turn: Turn, change: Change) -> tuple[str, str]:
    part, route = change.part, turn.prompt.route
    if part == "tools":
        return "the tools differ", route.vendor.fixes.same_tools
    if part == "parameters":
        return "a parameter differs", "keep it the same for all of these requests"
    first = "mark the fixed text in a block of its own" if route.cache.takes_markers else "put the fixed text first"
    if _is_in_instructions(turn, change):
        first = "move the fixed text to a leading developer message, mark it"
    return "a detail differs", f"{first}, and put the details after it"
