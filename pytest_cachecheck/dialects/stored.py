"""Stored responses: the server holds the history, and a request names it but sends its own setup again."""

from msgspec.structs import replace

from ..bounded import keep
from ..jsonio import Body
from ..model import Prompt, Reply, Route, Segment
from .assembly import parse
from .draft import Draft
from .messages import parse_answer

_MOST_HISTORIES = 256


class StoredResponses:
    """A stand-in for each history: what was sent, and a block for each answer. It only links requests."""

    def __init__(self, *, one_conversation: bool) -> None:
        self._histories: dict[str, list[Segment]] = {}
        self._latest: list[Segment] = []
        self._one_conversation = one_conversation

    def parse(self, route: Route, body: Body) -> Prompt:
        own = parse(route, body)
        if (name := route.dialect.continues and route.dialect.continues(body)) is None:
            return own
        held = self._histories.get(name) or self._latest or [_unseen(name)]
        return parse(route, body, [*own.segments[:2], *held])

    def remember(self, prompt: Prompt, body: Body, reply: Reply | None) -> None:
        names = [reply.id] if reply and reply.id and body.get("store") is not False else []
        if body.get("conversation") and prompt.route.dialect.continues:
            names += filter(None, [prompt.route.dialect.continues(body)])
        if not (names or self._one_conversation):
            return
        answer = parse_answer(reply.content) if reply and reply.content else _unseen(prompt.history_digest, reply)
        # Flaws belong to the request that sent them, and so do markers where there can be too many.
        keeps_markers = not prompt.route.cache.refuses_extra
        history = [
            replace(it, flaws=(), breakpoints=it.breakpoints if keeps_markers else ()) if it.notable else it
            for it in (*prompt.segments[2:], answer)
        ]
        for name in names:
            keep(self._histories, name, history, _MOST_HISTORIES)
        self._latest = history if self._one_conversation else []


def _unseen(name: object, reply: Reply | None = None) -> Segment:
    draft = Draft("assistant")
    draft.note("unsized")
    draft.add("stored", "", None, (name, reply and reply.id), unmarkable="a stored response")
    if reply and reply.usage:
        draft.blocks[0] = replace(draft.blocks[0], tokens=reply.usage.output)
    return draft.finish()
