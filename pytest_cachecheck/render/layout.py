"""Where requests put their breakpoints, as a few lines to keep in a snapshot. No prompt text, and no sizes.

Users commit this text. Any change to it needs a new version in the heading.
"""

from collections.abc import Iterable

from ..model import Breakpoint, Prompt, last_markable, readable

HEADING = "cachecheck layout 1"


def render_layout(prompts: Iterable[Prompt]) -> str:
    lines = [HEADING]
    for number, prompt in enumerate(prompts, 1):
        points = ", ".join(_breakpoint(prompt, point) for point in prompt.breakpoints if point.pointer != "/thread")
        lines.append(f"request {number}: {points or 'no breakpoints'}")
    return "\n".join(lines) + "\n"


def _breakpoint(prompt: Prompt, point: Breakpoint) -> str:
    if point.automatic:
        return f"automatic {point.ttl}"
    if point.index < 0:
        return f"before any block {point.ttl}"
    # Named for its role, so that adding a tool is no change unless it leaves the marker behind.
    place = "last tool" if point.index == prompt.system_start - 1 else readable(prompt.pointer(point.index))
    final = " (final)" if point.index == last_markable(prompt.blocks, prompt.messages_start) else ""
    return f"{place} {point.ttl}{final}"
