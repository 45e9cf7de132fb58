"""Threads: the server holds the history, and a continuation's body has only the new messages."""

from msgspec.structs import replace

from ..jsonio import Body, thaw
from ..model import Prompt, Route, Segment
from .assembly import parse

_MOST_OPEN_THREADS = 1024


class Threads:
    """The histories that a recording reveals, by the id of the response that ends each."""

    def __init__(self) -> None:
        self._histories: dict[str, list[Segment]] = {}

    def parse(self, route: Route, body: Body) -> Prompt:
        """The whole prompt where the history is known; else the body's own part, flagged `partial`."""
        thread = thaw(body["thread"])
        if not (isinstance(thread, dict) and thread.get("type") == "continue"):
            return parse(route, body)
        history = self._histories.get(str(thread.get("previous_message_id")))
        return parse(route, body, history) if history else replace(parse(route, body), partial=True)

    def remember(self, prompt: Prompt, reply_id: str | None, answer: Segment) -> None:
        if prompt.partial or reply_id is None:
            return
        # Markers and flaws belong to the request that sent them.
        self._histories[reply_id] = [
            replace(segment, breakpoints=(), flaws=()) if segment.breakpoints or segment.flaws else segment
            for segment in (*prompt.segments, answer)
        ]
        if len(self._histories) > _MOST_OPEN_THREADS:
            del self._histories[next(iter(self._histories))]
