"""A request's breakpoints, as lines for a finding."""

from ..model import readable
from ._turn import Turn

_MOST_LINES = 9


def breakpoint_lines(turn: Turn) -> tuple[str, ...]:
    prompt = turn.prompt
    points = prompt.breakpoints[:_MOST_LINES]
    places = ["top level (automatic)" if point.automatic else _holder(point.pointer) for point in points]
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
    return turn.cache.writer_of(turn.prompt, index) if in_history else None


def _holder(marker_pointer: str) -> str:
    return readable(marker_pointer.rpartition("/")[0])
