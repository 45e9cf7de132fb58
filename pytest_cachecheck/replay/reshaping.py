"""A recorded request in the shape that a builder takes, and its answer in the shape that is judged."""

from itertools import takewhile
from urllib.parse import quote

from .. import dialects
from ..builders import Built
from ..builders.interface import Interface
from ..builders.raw import as_blocks
from ..dialects.markers import without_markers_of
from ..jsonio import Json, slice_value, thaw
from ..model import Dialect, Prompt, Route, Tier
from ..rules import Turn

_MAX_TOKENS = 4096
"""Only the Messages API demands a limit. It is no part of any cache key."""


class Skipped(Exception):
    """The request cannot be compared. The message says what kind it is."""


def as_builder_input(turn: Turn) -> Json:
    """In the Messages shape and with no markers. Parts of it may still be sliced. Raises Skipped."""
    route = turn.prompt.route
    if route.facts.family in ("nova", "openai", "other"):
        raise Skipped("a request to another vendor's model, which a builder is not given")
    if route.dialect.continues:
        raise Skipped("a Responses request, which a builder is not given")
    if turn.prompt.inherited:
        raise Skipped("a thread's continuation, whose history a builder cannot be given")
    unmarked, translate = without_markers_of(turn.prompt, turn.exchange.body or {}), route.dialect.to_messages
    try:
        request = translate(thaw(unmarked)) if translate else unmarked
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Skipped("a request that has no Anthropic form to give the builder") from None
    # Bedrock and Vertex name the model in the URL.
    return {"model": route.model, "max_tokens": _MAX_TOKENS, **request}


def as_taken(request: Json, interface: Interface) -> Json:
    try:
        return interface.given(request if interface.input == "messages" else thaw(request))
    except ValueError:
        raise Skipped("a request that has no form that the builder takes") from None


def with_recorded_rest(built: Built, request: Json, turn: Turn, interface: Interface) -> Built:
    """What is not the builder's part stays as recorded: leaving it out would look like a saving."""
    route = turn.prompt.route
    if interface.takes is None and not built.only_messages:
        return built.completed(route.model, interface)
    if route.dialect is interface.dialect:
        rest = turn.exchange.body or {}
    else:
        rest = as_taken(_with_head_markers(thaw(request), turn.prompt), Interface(input=interface.input))
    if not built.only_messages:
        built = built.completed(route.model, interface)
        if _dialect_of(Built(slice_value(built.body), built.url)) is not interface.dialect:
            return built
        untaken = {key: rest[key] for key in ("tools", "system") if key in rest and key not in (interface.takes or ())}
        return Built(untaken | built.body, built.url)
    messages = built.body["messages"]
    if interface.input == "chat" and not interface.has_system_message:
        opening = takewhile(lambda message: message["role"] in ("system", "developer"), map(thaw, rest["messages"]))
        messages = [*opening, *messages]
    return Built(rest | {"messages": messages}, interface.dialect.usual_path if "model" in rest else "")


def _with_head_markers(request: Json, recorded: Prompt) -> Json:
    """Translation drops the markers, but those on the tools and the system prompt may not be the builder's."""
    marked = dict(request)
    for point in recorded.breakpoints:
        key = {Tier.TOOLS: "tools", Tier.SYSTEM: "system"}.get(recorded.tier(point.index))
        if key and request.get(key):
            *earlier, last = as_blocks(request[key])
            marked[key] = [*earlier, last | {"cache_control": {"type": "ephemeral", "ttl": point.ttl}}]
    return marked


def destination(built: Built, url: str, recorded: Route, interface: Interface) -> str:
    """The recorded URL, or the same platform's for the builder's dialect. Under test, its own URL is a stand-in's."""
    if built.url and "model" not in built.body:
        return built.url
    dialect = _dialect_of(built)
    if dialect is None or dialect is recorded.dialect:
        return url
    path = dialect.usual_path.format(model=quote(recorded.model, safe=""))
    if dialect is interface.dialect and interface.input == "chat":
        return path  # a gateway translates it, and the recording shows only what came out of that
    return f"https://{next(iter(recorded.platform.hosts), '')}{path}"


def _dialect_of(built: Built) -> Dialect | None:
    """`built` must be sliced. Its model is left out, since the name would suggest the recording's dialect."""
    body = built.body | {"model": "claude"} if "model" in built.body else built.body
    route = dialects.route(built.url, body)
    return route.dialect if route else None
