"""A marker is too far past the last cached block to find it.

Each marker checks 20 positions, its own included. When one turn adds more, the history is intact
and cached, yet is written again. A run of tool calls is one position, and so is a run of results.
Bedrock's documents count every block, but it has been measured to count runs too, to skip thinking
and to look a little further. An overrun that turns on those points is a warning unless usage shows it.

From GPT-5.6 on a marker does not look back at all. In explicit mode, moving it to the newest message
loses the whole history. Implicit mode also checks the ends of the last 20 user messages and runs of
tool results, but not a place inside a message that has grown since.

Keep a second marker where the previous request had its last one.
"""

from collections.abc import Iterator

from ..costs.repairs.markers import MarkPrevious
from ..costs.repairs.serving import StayInReach
from ..facts import FACTS
from ..model import Breakpoint, Finding
from ._raised import Grounds, Loss
from ._turn import Turn

EFFECT = "miss"
NEEDS = ("unread", "leap")
TAGS = ("placement",)

_KEEP = "keep a second marker where the previous request had its last one"


def check(turn: Turn) -> Iterator[Loss]:
    prompt = turn.prompt
    if (
        turn.parent is None
        or turn.changes
        or turn.served_in_full
        or prompt.hides_history
        or (cached := turn.cached) < 0
    ):
        return
    nearest = next((point for point in prompt.breakpoints if point.index >= cached), None)
    if nearest is None or not turn.outcome.marks:
        return
    if any(block.is_server_result for block in prompt.blocks[cached + 1 : nearest.index + 1]):
        return  # the provider adds breakpoints of its own after its tools' results
    skips_turns = any(block.role == "assistant" for block in prompt.blocks[cached + 1 : turn.place.reply.start])
    if skips_turns and not (turn.recorded or turn.mode.demands_prefix or turn.mode.one_test):
        return  # the requests in between are not in the log, and will have left entries of their own
    if cached > turn.reached:
        # Where the provider places the breakpoint, the builder has only added to a message, which may be meant.
        certain = Grounds.DEMANDED if turn.mode.demands_prefix else Grounds.ACCIDENT
        repair = MarkPrevious(turn.own.number, len(prompt.blocks) - 1 - cached)
        yield Loss(_finding(turn, nearest, cached), repair, certain if nearest.pointer else Grounds.GUESS)
    elif prompt.route.platform.lookback and nearest.index - cached >= FACTS.lookback:
        # The simulator goes by the one measurement of this platform, so only usage can show this loss.
        doubt = "the platform documents this limit, but has been measured to look further"
        finding = _finding(turn, nearest, cached, (doubt,))
        yield (
            Loss(finding, StayInReach(turn.own.number)) if turn.hit_unserved else Loss(finding, None, Grounds.UNPROVEN)
        )


def _finding(turn: Turn, nearest: Breakpoint, cached: int, details: tuple[str, ...] = ()) -> Finding:
    prompt, cache = turn.prompt, turn.prompt.route.cache
    fix = _KEEP if nearest.pointer else f"append a new message instead of adding to the last, or {_KEEP}"
    if cache.refuses_extra and len(prompt.breakpoints) >= cache.limit:
        fix = "move the earliest marker to where the previous request had its last one"
    message = cache.out_of_reach(nearest.index - cached)
    return Finding(pointer=nearest.pointer or prompt.pointer(cached), message=message, fix=fix, details=details)
