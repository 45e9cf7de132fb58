"""Where requests put their breakpoints, as a few lines to keep in a snapshot. No prompt text, and no sizes.

Users commit this text. Any change to it needs a new version in the heading.
"""

import re
from collections.abc import Iterable

from ..model import Breakpoint, Prompt, last_markable, readable

HEADING = "cachecheck layout "


def render_layout(prompts: Iterable[Prompt]) -> str:
    """Version 2 adds OpenAI's requests and the Responses API's, each with a label. Without those it is version 1."""
    lines, version = [], 1
    for number, prompt in enumerate(prompts, 1):
        route = prompt.route
        own = (point for point in prompt.breakpoints if point.pointer != route.dialect.held_pointer)
        points = ", ".join(_breakpoint(prompt, point) for point in own)
        label = route.vendor.label or (" (Responses)" if route.dialect.continues else "")
        version = 2 if label else version
        lines.append(f"request {number}{label}: {points or 'no breakpoints'}")
    return "\n".join([f"{HEADING}{version}", *lines]) + "\n"


def matches_stored(layout: str, stored: str) -> bool:
    """A stored layout vouches only for the requests that its version lists."""
    if not (stored.startswith(f"{HEADING}1\n") and layout.startswith(f"{HEADING}2\n")):
        return layout == stored
    today, then = (re.findall(r"^request \d+: (.*)", text, re.MULTILINE) for text in (layout, stored))
    return today == then


def _breakpoint(prompt: Prompt, point: Breakpoint) -> str:
    if not prompt.route.cache.takes_markers:
        return "every prefix"
    if point.automatic:
        return f"{'automatic' if point.pointer else 'implicit'} {point.ttl}"
    if point.index < 0:
        return f"before any block {point.ttl}"
    # Named for its role, so that adding a tool is no change unless it leaves the marker behind.
    place = "last tool" if point.index == prompt.system_start - 1 else readable(prompt.pointer(point.index))
    final = " (final)" if point.index == last_markable(prompt.blocks, prompt.messages_start) else ""
    return f"{place} {point.ttl}{final}"
