"""Threads: the server holds the history, and a continuation's body has only the new messages."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ..bounded import keep
from ..jsonio import Body, objects_in, thaw
from ..model import Breakpoint, Caller, Flaw, Prompt, Route, Segment
from .assembly import parse

_MOST_OPEN_THREADS = 1024
_FIXED_PARAMETERS = ("tool_choice", "thinking", "context_management", "output_config", "container")


class _Thread(NamedTuple):
    segments: list[Segment]
    marker: Breakpoint | None
    """The last marker that was sent among the thread's messages."""
    settings: dict[str, object]
    caller: Caller | None


class Threads:
    """The threads that a recording reveals, by the id of the response that ends each."""

    def __init__(self) -> None:
        self._threads: dict[str, _Thread] = {}

    def parse(self, route: Route, body: Body, caller: Caller | None = None) -> Prompt:
        """The whole prompt where the history is known; else the body's own part, flagged `partial`."""
        asked = thaw(body["thread"])
        if not (isinstance(asked, dict) and asked.get("type") == "continue"):
            return parse(route, body)
        if (thread := self._threads.get(str(asked.get("previous_message_id")))) is None:
            return replace(parse(route, body), partial=True, stands_alone=True)
        prompt = parse(route, body, thread.segments)
        mismatches = _mismatches(thread, _settings(prompt, body), caller)
        return replace(prompt, flaws=(*prompt.flaws, *mismatches), held_marker=thread.marker)

    def remember(
        self, prompt: Prompt, body: Body, caller: Caller | None, reply_id: str | None, answer: Segment
    ) -> None:
        if prompt.partial or reply_id is None:
            return
        # Markers on tools and system count again on every turn. Flaws belong to the request that sent them.
        head = [replace(segment, flaws=()) for segment in prompt.segments[:2]]
        messages = [
            replace(segment, breakpoints=(), flaws=()) if segment.breakpoints or segment.flaws else segment
            for segment in (*prompt.segments[2:], answer)
        ]
        marks = (it for it in reversed(prompt.breakpoints) if it.index >= prompt.messages_start and not it.automatic)
        marker = next(marks, prompt.held_marker)
        marker = marker and replace(marker, pointer=prompt.route.dialect.held_pointer)
        thread = _Thread(head + messages, marker, _settings(prompt, body), caller)
        keep(self._threads, reply_id, thread, _MOST_OPEN_THREADS)


def _settings(prompt: Prompt, body: Body) -> dict[str, object]:
    """What a thread fixes, by field. Spelling out a default changes nothing, and nor does a server's fresh token."""
    servers = objects_in(thaw(body.get("mcp_servers")))
    return {
        "model": prompt.route.facts.id,
        "cache_control": [point.ttl for point in prompt.breakpoints if point.automatic],
        "mcp_servers": [(server.get("name"), server.get("url")) for server in servers],
    } | {
        field: [(it.name, it.value) for it in prompt.parameters if it.value and it.pointer.startswith(f"/{field}")]
        for field in _FIXED_PARAMETERS
    }


def _mismatches(thread: _Thread, settings: dict[str, object], caller: Caller | None) -> Iterator[Flaw]:
    for field, value in settings.items():
        if value != thread.settings[field]:
            yield Flaw("thread", f"/{field}", f"`{field}`")
    if caller and thread.caller and caller.betas != thread.caller.betas:
        yield Flaw("thread", "/thread", "the set of betas")
