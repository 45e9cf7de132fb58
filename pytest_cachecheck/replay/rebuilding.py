"""Recorded requests, through today's builder."""

from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from urllib.parse import quote

from .. import dialects
from ..conformance.blocks import as_blocks
from ..conformance.builders import Builder, BuilderError, BuilderInput, Built, Unsupported
from ..conformance.builders.interface import Interface
from ..conformance.minutes import build_on_the_clock
from ..dialects.dialect import Dialect
from ..dialects.markers import without_markers_of
from ..jsonio import Json, slice_value, thaw
from ..model import Exchange, Finding, Prompt, Route, Tier
from ..readers import exchange_from
from ..rules import Turn
from .additions import restores, without_repeats

_CLOCK_STEP, _CLOCK_STEPS = 61, 10
_LINES_OF_OUTPUT = 12
_MAX_TOKENS = 4096
"""Only the Messages API demands a limit. It is no part of any cache key."""


class Skipped(Exception):
    """The request cannot be compared. The message says what kind it is."""


class Rebuilder:
    def __init__(self, builder: Builder) -> None:
        self.failure: Finding | None = None
        self._builder = builder
        self._noon = datetime.now().replace(hour=12, minute=0, second=0).timestamp()

    def rebuild(self, turn: Turn, file: str) -> Exchange:
        """Raises Skipped. The first failure decides the gate, so the builder is not asked again."""
        recorded, route = turn.exchange, turn.prompt.route
        if self.failure:
            raise Skipped("a request after the builder's failure")
        if route.facts.family in ("nova", "openai", "other"):
            raise Skipped("a request to another vendor's model, which a builder is not given")
        if route.dialect.continues:
            raise Skipped("a Responses request, which a builder is not given")
        if turn.prompt.inherited:
            raise Skipped("a thread's continuation, whose history a builder cannot be given")
        request = _as_builder_input(recorded, turn.prompt)
        if request is None:
            raise Skipped("a request that has no Anthropic form to give the builder")
        # Tests record their turns within one minute, where a clock in the prompt would look stable.
        clock = (recorded.time or self._noon) + recorded.request % _CLOCK_STEPS * _CLOCK_STEP
        try:
            interface = self._builder.load(clock)
            built = self._build_once(_given(request, interface), clock)
        except Unsupported:
            raise Skipped("a request that the builder does not support") from None
        except BuilderError as error:
            raise self.fail(error, recorded, file) from None
        if not dialects.is_model_request(built.body):
            raise self.fail(BuilderError("what the builder returned has no list of messages"), recorded, file)
        built = _whole(built, request, turn, interface)
        url = _destination(built, recorded.url, route, interface)
        return exchange_from(
            built.body, url, request=recorded.request, line=recorded.line, time=recorded.time, session=recorded.session
        )

    def _build_once(self, request: Json, clock: float) -> Built:
        """If the recorded text is what the builder makes of less, then that less is what it was given."""
        built = build_on_the_clock(self._builder, BuilderInput(request, clock=clock))
        if plain := without_repeats(request, built.body):
            with suppress(BuilderError, Unsupported):  # the input is a guess, so failing on it is no fault
                again = build_on_the_clock(self._builder, BuilderInput(plain, clock=clock))
                if restores(request, plain, again.body):
                    return again
        return built

    def fail(self, error: BuilderError, recorded: Exchange, file: str) -> Skipped:
        self.failure = Finding(
            rule="builder-failed",
            severity="error",
            effect="rejected",
            file=file,
            line=recorded.line,
            request=recorded.request,
            message=error.message,
            fix=error.fix,
            quotes=tuple(("builder", line) for line in error.output.splitlines()[-_LINES_OF_OUTPUT:]),
        )
        return Skipped("a request on which the builder failed")


def _as_builder_input(recorded: Exchange, prompt: Prompt) -> Json | None:
    """In the Messages shape and with no markers; None if the request holds something that has no such form."""
    route = prompt.route
    plain, translate = without_markers_of(prompt, thaw(recorded.body)), route.dialect.to_messages
    try:
        request = translate(plain) if translate else plain
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    # Bedrock and Vertex name the model in the URL.
    return {"model": route.model, "max_tokens": _MAX_TOKENS, **request}


def _given(request: Json, interface: Interface) -> Json:
    try:
        return interface.given(request)
    except ValueError:
        raise Skipped("a request that has no form that the builder takes") from None


def _whole(built: Built, request: Json, turn: Turn, interface: Interface) -> Built:
    """What is not the builder's part stays as recorded: leaving it out would look like a saving."""
    route = turn.prompt.route
    if interface.takes is None and not built.only_messages:
        return built.completed(route.model, interface)
    if route.dialect is interface.dialect:
        rest = thaw(turn.exchange.body)
    else:
        rest = _given(_with_head_markers(request, turn.prompt), Interface(input=interface.input))
    if not built.only_messages:
        built = built.completed(route.model, interface)
        if _dialect_of(built) is not interface.dialect:
            return built
        untaken = {key: rest[key] for key in ("tools", "system") if key in rest and key not in (interface.takes or ())}
        return Built(untaken | built.body, built.url)
    messages = built.body["messages"]
    if interface.input == "chat" and not interface.has_system_message:
        messages = [*takewhile(lambda message: message["role"] in ("system", "developer"), rest["messages"]), *messages]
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


def _destination(built: Built, url: str, recorded: Route, interface: Interface) -> str:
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
    """Without the model, whose spelling suggests the recording's dialect whatever the builder made."""
    body = built.body | {"model": "claude"} if "model" in built.body else built.body
    route = dialects.route(built.url, slice_value(body))
    return route.dialect if route else None
