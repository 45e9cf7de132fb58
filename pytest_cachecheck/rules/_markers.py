"""What the rules about markers and blocks share: flaws as findings, how to mark, and a list of the breakpoints."""

from collections.abc import Iterator

from ..model import Breakpoint, Finding, Prompt, Severity, last_markable, readable
from ..model.prompt import FlawKind
from ._turn import Turn


def flawed(turn: Turn, kind: FlawKind, message: str, fix: str) -> Iterator[Finding]:
    """A finding for each flaw of this kind. `{}` in the message stands for the flaw's own words."""
    for flaw in turn.prompt.flaws:
        if flaw.kind == kind:
            yield Finding(
                severity="error" if flaw.certain else "warning",
                pointer=flaw.pointer,
                message=message.format(flaw.what),
                fix=fix,
                fault=flaw.what,
            )


def unless_repaired(turn: Turn) -> Severity:
    """For a fault that some gateways mend before the provider sees it."""
    return "warning" if turn.prompt.route.cache.may_repair and turn.exchange.status != 400 else "error"


NEWEST_MARKER = "the marker on the newest message"
"""What a marker that is missing, lost or on a throwaway all come to."""
_MOST_LINES = 9


def fix_for_unmarked(prompt: Prompt, target: int) -> str:
    """The cheapest change to a builder that gets this block marked."""
    if target < last_markable(prompt.blocks):
        return "mark the last block that stays in the history, ahead of what is added for one request"
    return prompt.route.vendor.fixes.mark_newest(prompt)


def breakpoint_lines(turn: Turn) -> tuple[str, ...]:
    prompt = turn.prompt
    points = prompt.breakpoints[:_MOST_LINES]
    places = [_holder(prompt, point) for point in points]
    width = max(map(len, places), default=0)
    lines = []
    for number, (point, place) in enumerate(zip(points, places, strict=True), 1):
        source = left_over_from(turn, point.index)
        note = "" if source is None or point.automatic else f"  left over from request {source + 1}"
        lines.append(f"{number}  {place:{width}}  {point.ttl}{note}")
    unlisted = len(prompt.breakpoints) - len(points)
    return (*lines, f"and {unlisted} more") if unlisted else tuple(lines)


def left_over_from(turn: Turn, index: int) -> int | None:
    """The earlier request of this conversation that marked this block of the history, if it is still marked."""
    in_history = turn.answered and turn.prompt.messages_start <= index < turn.prompt.last_marked
    entry = turn.cache.entry(turn.prompt.keys[index]) if in_history else None
    return entry.writer if entry else None


def _holder(prompt: Prompt, point: Breakpoint) -> str:
    if point.automatic:
        return "top level (automatic)"
    is_held = point.pointer == prompt.route.dialect.held_pointer
    return "held by the thread" if is_held else readable(point.pointer.rpartition("/")[0])
