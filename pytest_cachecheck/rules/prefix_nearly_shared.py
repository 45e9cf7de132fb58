"""Separate conversations have nearly the same tools and system prompt, but cannot share them.

A user's name, a date or a directory ahead of fixed text, or a tool list or output schema that is
picked for each request, makes each conversation pay for its own copy of what follows. That must be
over the model's minimum. It is a warning for two requests, and wherever the difference may be meant:
other tools, parameters or instructions. A detail that goes on differing can be an error.

Put the fixed text first in a block of its own, mark that, and let the details follow it.
"""

from collections.abc import Iterator

from ..cache.estimate import USUAL_MINIMUM, about
from ..cache.models import CacheModel
from ..conversations.changes import ACCIDENTS
from ..model import Finding
from ._changes import fix_for
from ._sharing import has_shown, overlap, unshared
from ._turn import PendingFinding, Turn

EFFECT = "miss"
NEEDS = ("opening",)
YIELDS_TO = ("too-short-to-cache",)
PART_OF = ("system-changed", "tools-changed", "parameters-changed", "final-message-unmarked")


def check(turn: Turn) -> Iterator[PendingFinding]:
    if turn.prompt.opts_out:
        return
    shared, minimum = overlap(turn), turn.prompt.route.cache.minimum or USUAL_MINIMUM
    if shared is None or shared.change.part == "messages" or shared.tokens < minimum or turn.cache_unasked:
        return
    other, change, diagnosis, account = shared.other, shared.change, shared.change.diagnosis, turn.account
    is_detail = diagnosis.cause in ACCIDENTS or (change.part == "system" and other.agent is turn.own.agent)
    is_repeat = has_shown(other, "prefix-nearly-shared") or turn.own.agent.setups > 2
    what, fix = _wording(change.part, turn.prompt.route.cache)
    if other.prewarm:
        fix = f"pre-warm with the same tools, system prompt and parameters; request {other.request + 1} did not"
    agent = turn.own.agent
    finding = Finding(
        severity="error" if is_detail and is_repeat else "warning",
        pointer=diagnosis.pointer,
        message=f"{what} ahead of {about(shared.tokens)} that this conversation shares with an earlier one",
        fix=fix_for(turn, diagnosis.cause, fix) if diagnosis.cause in ("list-order", "key-order") else fix,
        fault=change.part,
        cause=diagnosis.cause,
        character=diagnosis.character,
        quotes=diagnosis.quoted(f"request {other.request + 1}", f"request {turn.exchange.request + 1}"),
    )
    end = account.size(turn.place.sent_before) + shared.tokens
    latest = turn.own.agent.time if other.agent is turn.own.agent else other.time
    is_warm = latest is None or (turn.exchange.time or latest) - latest <= turn.prompt.route.cache.shortest_life
    is_first = not is_repeat and other.last_marked < change.before
    loss = unshared(turn, account.size(turn.reached), end, is_warm=is_warm, is_first=is_first)
    yield PendingFinding(
        finding,
        loss,
        # A few variants that each serve many conversations are an experiment, or a list of tenants.
        may_be_meant=lambda: diagnosis.cause not in ACCIDENTS and 2 * agent.setups <= agent.conversations,
        scope=None if other.agent is agent else "between agents",
    )


def _wording(part: str, cache: CacheModel) -> tuple[str, str]:
    if part == "tools":
        return "the tools differ", cache.fixes.same_tools
    if part == "parameters":
        return "a parameter differs", "keep it the same for all of these requests"
    first = "mark the fixed text in a block of its own" if cache.takes_markers else "put the fixed text first"
    return "a detail differs", f"{first}, and put the details after it"
