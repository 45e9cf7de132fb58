"""The responses keep showing a miss although the prefix is intact and marked.

Nothing in the requests explains it. If no response shows a write either, something on the way is
dropping the markers. Otherwise the prompt is changed after it is logged, or requests reach different
caches. No provider promises every hit, so this is raised from the second miss and can be an error
from the third. A batch promises none and nor do OpenAI's models before GPT-5.6, so they are never
blamed. In a log without prompts it is raised where a conversation's reads collapse for no known reason.

Log the request where it leaves the last proxy, and on the Claude API ask for cache diagnostics.
"""

from collections.abc import Iterator

from ..costs.repairs.serving import ServeIntact
from ..model import Finding
from ..model.estimate import about
from ._raised import Grounds, Loss
from ._row import Row
from ._serving import MISSES, grounds_from_usage
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("evidence",)


def check(turn: Turn) -> Iterator[Loss]:
    earlier, route = turn.parent or turn.place.source, turn.prompt.route
    if earlier and turn.is_another_tenant(earlier):
        return
    repair, grounds = ServeIntact(turn.own.number), min(grounds_from_usage(turn), Grounds.GUESS)
    if turn.markers_ignored:
        message = "the prompt is marked and long enough, but the response shows no write and no read"
        fix = "a proxy or gateway is dropping the markers; make it pass them on"
        if turn.outcome.marks[-1].injected:
            message = "LiteLLM is asked to inject markers, but the response shows no write and no read"
            fix = "the gateway ignores `cache_control_injection_points` on this route; upgrade it, or use another route"
        yield Loss(Finding(message=message, fix=fix, fault="markers"), repair, grounds, least=2)
    elif not turn.hit_unserved or (earlier and earlier.recorded and not earlier.recorded.cached):
        return
    elif turn.exchange.hides_system:
        yield _behind_unlogged_system(turn, repair, grounds)
    else:
        message = "the prefix is intact and marked, but the response shows that it was not read"
        fix = "log the request where it leaves the last proxy"
        has_asked = any(flaw.kind == "diagnostics" for flaw in turn.prompt.flaws)
        if route.platform.takes_diagnostics and not (route.dialect.translated or has_asked):
            fix += ", and ask for cache diagnostics"
        yield Loss(Finding(message=message, fix=fix), repair, grounds, mends=MISSES, least=2)


def _behind_unlogged_system(turn: Turn, repair: ServeIntact, grounds: Grounds) -> Loss:
    """Separate conversations may have separate system prompts, which costs little if each goes on to read its own."""
    finding = Finding(
        message="an intact prefix was not read, so the system prompt, which the log leaves out, may have changed",
        fix="look for what varies in the system prompt, or log the request where it leaves the last proxy",
    )
    if parent := turn.parent:
        # A deployment misses once in each conversation, so only a second miss in a row shows a habit.
        before, now = parent.recorded, turn.recorded
        is_repeated = before and now and not parent.opens and before.cache_read <= now.cache_read
        return Loss(finding, repair, grounds if is_repeated else Grounds.UNPROVEN, mends=MISSES, least=2)
    own = turn.own
    return Loss(finding, repair, lambda: Grounds.CLEARED if own.next_turn else Grounds.UNPROVEN, mends=MISSES, least=2)


def check_row(row: Row) -> Iterator[Loss]:
    if row.is_collapse and not row.reason:
        finding = Finding(
            message=f"a conversation grew, but did not read {about(row.lost)} that it had cached",
            fix="usage alone does not show why; check a log with the requests' bodies, or ask for cache diagnostics",
            fault="usage",
        )
        yield Loss(finding, ServeIntact(row.place.own.number), row.if_a_conversation(Grounds.GUESS))
