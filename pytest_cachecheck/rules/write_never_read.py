"""Opening requests write large blocks that nothing goes on to read.

A write costs 1.25 times the input price, which only a later read wins back. Automatic caching, or a
marker on the final message, pays that for every document that is judged or summarised once, and so
does a job that runs less often than its entries last. This is raised from the third such write, and
only if leaving them all unmarked would be cheaper. It is at most a warning unless the recording
goes on until one of them has expired.

Mark the end of what the requests share, and leave the part that never recurs unmarked.
"""

from collections.abc import Iterator
from itertools import pairwise

from ..costs.repairs.markers import Unmark
from ..costs.repairs.rows import WriteNothing
from ..model import Finding
from ..model.estimate import USUAL_MINIMUM, about
from ._raised import Grounds, Loss
from ._row import Row
from ._sharing import overlap
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("opening", "unread")

_FEWEST_WRITES = 3


def check(turn: Turn) -> Iterator[Loss]:
    """Every opening that writes much is proposed, since a builder cannot tell which of them will be followed up."""
    prompt, place, cache = turn.prompt, turn.place, turn.prompt.route.cache
    may_lack_turns = not turn.mode.in_scenario  # a recording may, whereas a scenario sees every request
    is_opening = turn.parent is None and not (place.has_new_reply and may_lack_turns)
    if not is_opening or prompt.prewarm or turn.must_be_marked or not cache.takes_markers:
        return
    # What it shares with a request that some lifetime would reach could have been read.
    is_in_reach = place.source and place.source.idle(turn.exchange.time) <= cache.longest_life
    known, writes = turn.size(place.sent_before if is_in_reach else turn.outcome.hit), turn.outcome.writes
    sizes = [end - start for start, end in pairwise([known, *(max(turn.size(it.index), known) for it in writes)])]
    least = cache.minimum or USUAL_MINIMUM
    if max(sizes, default=0) < least:
        return
    shared = found.tokens_behind(turn, found.change) if (found := overlap(turn)) else 0
    if not (
        large := [(point, size - shared) for point, size in zip(writes, sizes, strict=True) if size - shared >= least]
    ):
        return
    point, written = large[-1]
    what = "this marker" if point.pointer else "the implicit breakpoint"
    finding = Finding(
        pointer=point.pointer or prompt.pointer(point.index),
        message=f"{what} writes {about(written)} that too few later requests read",
        fix=prompt.route.vendor.fixes.write_less(prompt),
    )
    agent, own, life = turn.own.agent, turn.own, cache.lifetimes[point.ttl]
    is_first_setup = point.index < prompt.messages_start and not agent.conversations
    entries, key = turn.cache, prompt.keys[point.index]

    def in_hindsight() -> Grounds:
        """Until an entry has expired, somebody may yet read it."""
        was_never_rewritten = is_first_setup and (entry := entries.entry(key)) and entry.writer == own.request
        is_read_by_all = was_never_rewritten and agent.setups == 1 < agent.conversations
        if is_read_by_all or (agent.is_sampled and may_lack_turns):
            return Grounds.CLEARED
        return Grounds.CERTAIN if own.idle(agent.latest_time) > life else Grounds.UNPROVEN

    yield Loss(finding, Unmark(own.number, len(prompt.blocks) - point.index), in_hindsight, least=_FEWEST_WRITES)


def check_row(row: Row) -> Iterator[Loss]:
    for opening, grounds in row.unread_openings(Grounds.GUESS):
        if (written := opening.recorded.cache_write) >= row.least_size:
            finding = Finding(
                message=f"calls write {about(written)} that no later call reads",
                fix="if they should share that text, look for what varies ahead of it; if not, leave it unmarked",
                fault="usage",
                details=("the price is that of not writing; a prefix that could be read would save far more",),
            )
            yield Loss(finding, WriteNothing(opening.number), grounds, about=opening)
