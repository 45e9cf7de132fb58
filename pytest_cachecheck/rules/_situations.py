"""Quick tests of what about a request calls for rules. For a healthy request nothing does, so no rule runs."""

from typing import Literal, TypeAlias

from ..conversations.past import PastRequest
from ..conversations.routes import route_difference
from ..conversations.sharing import LARGE
from ..facts import FACTS
from ..model.estimate import may_be_cached
from ._turn import Turn

Situation: TypeAlias = Literal[
    "flaws",  # its dialect saw something that it could not express
    "refused",  # the recording shows a 400
    "betas",  # it names betas, which a cloud platform may not know
    "markers",  # a marker is of an unusual kind
    "trailing",  # a part of it is placed behind every breakpoint
    "demand",  # its newest message has to be marked
    "short",  # its marked prefix may be under the minimum
    "change",  # it does not start with its parent; the next five say which part of it differs
    "model",
    "tools",
    "system",
    "parameters",
    "messages",
    "unread",  # it pays for something that was sent before
    "leap",  # it adds more blocks than a marker is documented to look back over
    "opening",  # it has no parent, and large new blocks
    "evidence",  # its response or its route casts doubt on the simulator
    "answer",  # it replays thinking, or a response for which the provider ran tools
    "pause",  # it comes later than a default entry lasts
    "long_run",  # with it, its agent's requests come to span the longest lifetime
]


def situations_of(turn: Turn) -> tuple[Situation, ...]:
    prompt, place, own, outcome = turn.prompt, turn.place, turn.own, turn.outcome
    parent, model = place.parent, prompt.route.cache
    found: list[Situation] = []
    if prompt.flaws:
        found.append("flaws")
    if not prompt.route.vendor.has_plain_markers(prompt):
        found.append("markers")
    if turn.exchange.error:
        found.append("refused")
    if not prompt.route.platform.takes_scope and turn.betas:
        found.append("betas")
    if prompt.trailing:
        found.append("trailing")
    if turn.must_be_marked:
        found.append("demand")
    if outcome.marks and not own.conversation.cacheable and _may_be_short(turn):
        found.append("short")
    if place.changes:
        found += ("change", "unread", *[change.part for change in place.changes])
    elif outcome.lapse or (place.sent_before > outcome.hit and (parent or own.tokens >= LARGE)):
        found.append("unread")
    may_write_much = place.large_blocks or (turn.mode.in_scenario and not parent)
    if place.similar or place.quoted or (may_write_much and outcome.marks and own.last_marked > outcome.hit):
        found.append("opening")
    if outcome.marks and _doubts_the_simulator(turn, parent or place.source):
        found.append("evidence")
    if parent and own.last_marked - parent.last_marked >= FACTS.lookback:
        found.append("leap")
    if parent and (parent.server_wrote is not None or "thinking" in prompt.traits):
        found.append("answer")
    if own.time is not None and (latest := own.agent.latest_time) is not None:
        last_used = latest if parent is None or parent.time is None else parent.time
        if outcome.lapse or own.time - last_used > model.shortest_life:
            found.append("pause")
        if latest <= (own.agent.first_time or 0) + model.longest_life < own.time:
            found.append("long_run")
    return tuple(found)


def _may_be_short(turn: Turn) -> bool:
    """An agent's first request may have a short prefix marked ahead of its long one."""
    is_agents_first = turn.place.new_setup and not turn.own.agent.setups
    return is_agents_first or not may_be_cached(turn.prompt, turn.outcome.marks[-1].index, turn.recorded)


def _doubts_the_simulator(turn: Turn, earlier: PastRequest | None) -> bool:
    own, hit = turn.own, turn.outcome.hit
    if own.recorded:
        is_served = earlier and earlier.recorded and 0 < earlier.recorded.cached <= own.recorded.cache_read
        return not own.recorded.cached or (hit >= 0 and not is_served)
    may_differ = earlier and hit >= 0 and (own.caller or earlier.url is not own.url)
    return bool(earlier and may_differ and route_difference(earlier, own))
