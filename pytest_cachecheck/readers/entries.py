"""The one reader of entries. A `Layout` tells it where a kind of entry keeps a request and its response."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from sys import intern
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ..dialects import model_named_in
from ..jsonio import Body, Json, dumps, first_at, loads, objects_in, slice_text
from ..model import Caller, Exchange, Reply
from ..model.exchange import Identity, Span, service_tier_of
from .bodies import as_bytes, request_body
from .counts import dollars
from .paths import Getter, opened
from .responses import error_text, read_reply, status_code
from .sessions import NO_CONTEXT, Context, Follower
from .stored import SideCar
from .times import has_fraction, parse_duration, parse_time

# How long the provider took to begin its response, in milliseconds.
_WAIT_HEADERS = ("x-envoy-upstream-service-time", "x-amzn-bedrock-invocation-latency", "openai-processing-ms")
_CONTAINERS = (dict, list, Raw)


class Layout(Struct, frozen=True, eq=False, kw_only=True):
    known_by: tuple[str, ...] = ()
    """An entry has one of these keys, or cannot fit."""
    fits: Callable[[Json], object] = bool
    """Whether an entry of a log is laid out so."""
    is_call: Callable[[Json], object] | None = None
    """Whether such an entry stands for a request, if not all do."""
    among_others: bool = False
    """Such a log has lines about other things too."""
    repeats: bool = False
    """Several entries may tell of one response."""
    keeps_order: bool = False
    """The file's order is more exact than its times."""
    ids: Callable[[Json], Iterable[object] | None] | None = None
    """A call's ids, besides its response's. None where a test recorded it, so that no two entries are one call."""
    span: Callable[[Json], Span | None] | None = None
    batch_item: Getter | None = None
    retells: Getter | None = None
    """The session whose own log tells of the same calls as this entry."""
    follower: Callable[[], Follower] | None = None
    """For an agent's session, whose calls cannot be read without the lines before them."""

    needs_body: bool = False
    """The user's own code writes it, so an entry with neither a body nor usage is a mistake."""

    # The request
    url: Getter | None = None
    body: Getter | None = None
    headers: Getter | None = None
    session: Getter | None = None
    session_may_be_fresh: Callable[[Json], bool] | None = None
    hides_system: Callable[[Json], bool] | None = None
    body_size: Getter | None = None
    """Shows that a body was sent, even if it was not kept."""
    unwrap: Callable[[Any], object] | None = None
    """From a stored body to its text, bytes, data or SideCar."""
    sliced: bool = False
    """`body` gets a Body, ready for use."""
    may_sort_keys: bool = False
    """The recorder may have sorted the keys of a body that it stores as data."""

    # The response
    status: Getter | None = None
    response: Getter | None = None
    response_headers: Getter | None = None
    usage: Getter | None = None
    """The counts, where the response is missing or has none."""
    model: Getter | None = None
    """With this, an entry that has counts needs no body."""
    service_tier: Getter | None = None
    """Where the response does not say."""
    cost: Getter | None = None
    summed: bool = False
    """The counts add up several calls."""

    # Times, the most exact first. A response's `Date` ranks after `started`.
    started: Getter | None = None
    responded: Getter | None = None
    wait: Getter | None = None
    """Seconds from the start until the response began."""
    logged: Getter | None = None
    """Some moment during the exchange, or soon after it."""

    def url_of(self, entry: object) -> str | None:
        return _text(self.url(entry)) if self.url else None

    def status_of(self, entry: object) -> int | None:
        return status_code(self.status(entry)) if self.status else None

    def response_of(self, entry: Json, file: str) -> object:
        """The response as text, bytes or data. A request is judged without one, so a lost side-car is no error."""
        response = self.response(entry) if self.response else None
        if response is None:
            return None
        response = self.unwrap(response) if self.unwrap else response
        if isinstance(response, SideCar):
            with suppress(ValueError):
                return response.read(file)
        return _plain(response)

    def exchange(
        self,
        entry: Json,
        request: int = 0,
        line: int | None = None,
        file: str = "",
        reread: Callable[[], Exchange] | None = None,
        size: int = 0,
        context: Context = NO_CONTEXT,
    ) -> Exchange:
        """`file` is the recording's path, beside which its side-cars lie."""
        body, unreadable, keys_sorted, model = self.body_of(entry, file)
        reply = self._reply(entry, body, file, context) if body or self.model else None
        if self.model and body is None and not unreadable and reply and reply.usage:
            model = intern(_text(self.model(entry) or context.model) or reply.model)
            reply = replace(reply, content=None) if reply.content else reply  # only a next request would need it
        time, time_is_start, responded = self._times(entry)
        is_answered = reply and (body or model)
        url = self.url(entry) if self.url else ""
        status = status_code(self.status(entry)) if self.status else None
        session = self.session(entry) if self.session else context.session
        headers = self.headers and self.headers(entry)
        return Exchange(
            body,
            url if type(url) is str else _text(url) or "",
            request,
            line,
            time,
            status,
            reply,
            unreadable,
            keys_sorted,
            session=str(session) if session and isinstance(session, str | int) else None,
            caller=Caller.of(_headers(headers)) if headers and body else None,
            reread=reread,
            size=size,
            entry=entry,
            model=model,
            time_is_start=time_is_start,
            responded=responded,
            identity=self._identity(entry, body, reply, time, context) if is_answered or self.batch_item else None,
            error=error_text(self.response_of(entry, file)) if status == 400 and body else "",
            from_test=self.ids is None,
            events=context.events,
            session_may_be_fresh=bool(session and self.session_may_be_fresh and self.session_may_be_fresh(entry)),
            hides_system=bool(self.hides_system and body and self.hides_system(entry)),
        )

    def _identity(
        self, entry: Json, body: Body | None, reply: Reply | None, time: float | None, context: Context
    ) -> Identity | None:
        if self.ids is None or (others := self.ids(entry)) is None:
            return None
        ids = [reply.id, *context.ids] if reply and reply.id else [*context.ids]
        ids += [it for it in others if it and type(it) is str] if others else ()
        # Two calls can have the same counts in one second, but hardly in one millisecond.
        if not ids and reply and reply.usage and time and time % 1:
            ids = [f"{time} {reply.usage.prompt} {reply.usage.output}" if body else xxh3_64_hexdigest(dumps(entry))]
        batch_item = f"batch item {self.batch_item(entry)}" if self.batch_item else ""
        retold = self.retells and self.retells(entry)
        session = str(retold) if retold else context.session.partition("/")[0]  # a sub-agent's name follows the slash
        return Identity(tuple(ids), self.span and self.span(entry), batch_item, session, bool(retold))

    def body_of(self, entry: Json, file: str) -> tuple[Body | None, str | None, bool, str]:
        """The sliced body or why there is none, whether its keys were sorted, and a damaged body's model."""
        sent = self.body(entry) if self.body else None
        if self.sliced and type(sent) is dict:
            return sent, None, False, ""
        sent = self.unwrap(sent) if self.unwrap else sent
        if isinstance(sent, SideCar):
            try:
                sent = sent.read(file)
            except ValueError as error:
                return None, None if self.model else str(error), False, ""
        if isinstance(sent, dict):
            try:
                text = dumps(sent)
            except TypeError:
                raise ValueError("a request body holds data that JSON cannot express") from None
            return slice_text(text), None, self.may_sort_keys and _is_sorted(sent, text), ""
        if not sent and self.body_size and isinstance(size := self.body_size(entry), int) and size > 0:
            return None, "missing from the HAR file, whose exporter left it out", False, ""
        if not isinstance(sent, str | bytes | None):
            return None, "not a JSON object", False, ""
        body, unreadable = request_body(sent)
        return body, unreadable, False, model_named_in(as_bytes(sent)) if sent and unreadable else ""

    def _reply(self, entry: Json, body: Body | None, file: str, context: Context) -> Reply | None:
        response = self.response_of(entry, file)
        reply = None if response is None else read_reply(response, body)
        if self.usage and not (reply and reply.usage) and (counts := self.usage(entry)):
            reply = read_reply({"usage": _plain(opened(counts))}) or reply
        if reply is None:
            return None
        if reply.stated_cost is None and self.cost and (cost := self.cost(entry)):
            reply = replace(reply, stated_cost=dollars(cost))
        if reply.service_tier is None and (
            tier := self.service_tier(entry) if self.service_tier else context.service_tier
        ):
            reply = replace(reply, service_tier=service_tier_of(tier))
        if self.summed:
            reply = replace(reply, summed=True)
        # Counts that are not the whole truth would be evidence of a miss, so such a request is estimated instead.
        return replace(reply, usage=None, iterations=()) if reply.unknown_count and body else reply

    def _times(self, entry: Json) -> tuple[float | None, bool, float | None]:
        """The time, whether it is the exact start, and when the response began."""
        wait = parse_duration(self.wait(entry)) if self.wait else None
        if self.started and (stamp := self.started(entry)) is not None and (start := parse_time(stamp)) is not None:
            if wait is not None:
                return start, has_fraction(stamp), start + wait
            responded = self.responded and self.responded(entry)
            return start, has_fraction(stamp), parse_time(responded) if responded else None
        if self.response_headers:
            headers = _headers(self.response_headers(entry))
            if date := parse_time(headers.get("date")):
                told = first_at(headers, _WAIT_HEADERS)
                return date - (wait or parse_duration(told and f"{told}ms") or 0), False, date
        stamp = self.logged and self.logged(entry)
        return None if stamp is None else parse_time(stamp), False, None


def _is_sorted(body: Json, text: bytes) -> bool:
    if list(body) != sorted(body):
        return False
    plain = loads(text)
    return dumps(plain) == dumps(plain, sort_keys=True)


def _plain(value: object) -> Any:
    """As `thaw`, at the speed of the parser."""
    try:
        return loads(dumps(value)) if isinstance(value, _CONTAINERS) else value
    except TypeError:  # YAML may hold what JSON cannot, and is plain already
        return value


def _headers(headers: object) -> dict[str, str]:
    """By name in lower case: from a mapping, from a list of objects, or from Node's list of names and values."""
    if isinstance(headers, list):
        items = [loads(item) if isinstance(item, Raw) else item for item in headers]
        named = {_text(item.get("name")): item.get("value") for item in objects_in(items)}
        headers = named or dict(zip(map(_text, items[::2]), items[1::2], strict=False))
    pairs = headers.items() if isinstance(headers, dict) else ()
    return {name.lower(): value if type(value) is str else _header(value) for name, value in pairs if name}


def _header(value: object) -> str:
    value = loads(value) if isinstance(value, Raw) else value
    if isinstance(value, list):
        return ",".join(filter(None, map(_header, value)))
    if isinstance(value, dict):  # WireMock's matcher
        return _header(value.get("equalTo"))
    return str(value) if isinstance(value, int) else _text(value) or ""


def _text(value: object) -> str | None:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value if isinstance(value, str) else None
