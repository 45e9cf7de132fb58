"""Fixes in the words of Claude's API."""

from ...model import Prompt
from ...model.vendor import Fixes
from .markers import INJECTION_POINTS
from .refusals import refuses_top_level_marker


def _mark_newest(prompt: Prompt) -> str:
    route = prompt.route
    if len(prompt.breakpoints) >= route.cache.limit:
        return "older markers fill every slot; clear those of earlier turns, then mark the final message"
    if any(point.pointer.startswith(f"/{INJECTION_POINTS}") for point in prompt.breakpoints):
        return f'add {{"location": "message", "index": -1}} to `{INJECTION_POINTS}`'
    # A gateway that translates the request may drop a field that it does not know.
    is_passed_on = not route.dialect.translated or route.dialect.continues or route.platform.takes_top_level_marker
    is_taken = route.dialect.takes_automatic and route.facts.family == "claude" and not refuses_top_level_marker(route)
    if is_passed_on and is_taken:
        return 'add "cache_control": {"type": "ephemeral"} at the top level of every request'
    if prompt.marks_history:
        return "the marker is behind; move it to the last eligible block on every request, tool results included"
    return "mark the last eligible block of the final message on every request"


FIXES = Fixes(
    marker=lambda prompt: f'send {{"type": "{prompt.route.dialect.marker_type}"}}, with "ttl": "1h" for an hour',
    marker_place=lambda prompt: prompt.route.dialect.marker_place,
    mark_newest=_mark_newest,
    mark_on_every_path="mark the last eligible block of the final message on every code path",
    longer_life='ask for "ttl": "1h" on this marker and those before it',
    longer_shared_life='ask for "ttl": "1h" on the markers of the tools and the system prompt',
    shorter_life='drop "ttl": "1h": pauses of over five minutes are too rare to pay for it',
    write_less=lambda _: "leave unmarked what does not recur within the entry's life",
    same_tools="send the same tools on every request, or defer those that come and go",
    late="after the last breakpoint",
)
