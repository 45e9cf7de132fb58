"""Where each kind of entry keeps a request and its response: a row of paths for each, and one reader for all."""

from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from typing import Any, TypeAlias

from msgspec import Struct

from ..jsonio import Body, dumps, loads, objects_in, slice_text, thaw
from ..model import Caller, Exchange
from .bodies import as_bytes, request_body
from .responses import read_reply, status_code
from .times import parse_time

Getter: TypeAlias = Callable[[Any], Any]
_NOT_JSON = object()


def at(*dotted: str) -> Getter:
    """Gets the value at the first of these paths that has one."""
    paths = [path.split(".") for path in dotted]
    if len(paths) == len(paths[0]) == 1:
        return methodcaller("get", dotted[0])  # a log's usual field, without a Python frame

    def get(entry: object) -> Any:
        for path in paths:
            value = entry
            for key in path:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                return value
        return None

    return get


class Layout(Struct, frozen=True, kw_only=True):
    url: Getter
    body: Getter
    status: Getter
    time: Getter
    response: Getter
    headers: Getter
    session: Getter | None = None
    response_headers: Getter | None = None
    """Their `Date` outranks `time`."""
    body_size: Getter | None = None
    """Shows that a body was sent, even if it was not kept."""
    unwrap: Callable[[Any], object] | None = None
    """From a stored body to its text, bytes or data. A log's entries come sliced, and have none."""

    def url_of(self, entry: object) -> str | None:
        return _text(self.url(entry))

    def status_of(self, entry: object) -> int | None:
        return status_code(self.status(entry))

    def exchange(self, entry: dict[str, Any], request: int, line: int | None) -> Exchange:
        body, unreadable, keys_sorted = self._body(entry)
        time = parse_time(_headers(self.response_headers(entry)).get("date")) if self.response_headers else None
        if not time and (stamp := self.time(entry)) is not None:
            time = parse_time(stamp)
        reply = None
        if body and (response := self.response(entry)) is not None:
            reply = read_reply((self.unwrap or thaw)(response), body)
        url, status, headers = self.url(entry), self.status(entry), self.headers(entry)
        session = self.session and self.session(entry)
        return Exchange(
            body,
            url if type(url) is str else _text(url) or "",
            request,
            line,
            time,
            None if status is None else status_code(status),
            reply,
            unreadable,
            keys_sorted,
            session=str(session) if session and isinstance(session, str | int) else None,
            caller=Caller.of(_headers(thaw(headers))) if headers and body else None,
            entry=entry,
        )

    def _body(self, entry: dict[str, Any]) -> tuple[Body | None, str | None, bool]:
        """The sliced body or why there is none, and whether its keys were sorted."""
        sent = self.body(entry)
        sent = self.unwrap(sent) if self.unwrap else sent
        if isinstance(sent, dict):
            if not self.unwrap:
                return sent, None, False
            text = _encoded(sent)
            return slice_text(text), None, text == dumps(sent, sort_keys=True)
        if not sent and self.body_size and isinstance(size := self.body_size(entry), int) and size > 0:
            return None, "missing from the HAR file, whose exporter left it out", False
        return (
            (*request_body(sent), False) if isinstance(sent, str | bytes | None) else (None, "not a JSON object", False)
        )


def _vcr_body(body: Any) -> object:
    """The body's text or bytes, or its data if the recorder decoded it."""
    match body:
        case {"base64_string": str(encoded)} | {"raw_gzip": str(encoded)} if encoded:
            return _from_base64(encoded)
        case {"string": text}:
            return text
        case {"state": [bytes(buffer), *_]}:  # a pickled BytesIO
            return buffer
        case {"args": [list(chunks)]} | list(chunks) if all(isinstance(chunk, str | bytes) for chunk in chunks):
            return b"".join(map(as_bytes, chunks))  # an iterator or a list of chunks
        case {"on_disk": str()} | {"fields": dict()}:  # R's vcr: a file, or a form
            return _NOT_JSON
    return body


def _har_body(content: Any) -> str | bytes | None:
    text = content.get("text") if isinstance(content, dict) else None
    if not isinstance(text, str):
        return None
    encoded, in_hex = content.get("encoding") == "base64", content.get("_isBinary")
    if not (encoded or in_hex):
        return text
    # Polly keeps a compressed response as a JSON list of its chunks: in base64, or before version 6 in hex.
    with suppress(ValueError, TypeError):
        chunks = loads(text) if text.startswith("[") else [text]
        return b"".join(map(a2b_base64 if encoded else bytes.fromhex, chunks))
    return text


def _from_base64(text: str) -> bytes | str:
    """Text that is not base64 stays as it is, and is then found not to be JSON either."""
    try:
        return a2b_base64(text)
    except ValueError:
        return text


def _encoded(body: dict[str, Any]) -> bytes:
    try:
        return dumps(body)
    except TypeError:
        raise ValueError("a request body holds data that JSON cannot express") from None


def _headers(headers: object) -> dict[str, str]:
    """By name in lower case, from a mapping or from HAR's list."""
    if isinstance(headers, list):
        headers = {_text(item.get("name")): item.get("value") for item in objects_in(headers)}
    pairs = headers.items() if isinstance(headers, dict) else ()
    return {
        name.lower(): ",".join(filter(None, map(_text, value if isinstance(value, list) else [value])))
        for name, value in pairs
        if name
    }


def _text(value: object) -> str | None:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value if isinstance(value, str) else None


LOG = Layout(
    url=at("url"),
    body=at("body"),
    status=at("status"),
    time=at("time"),
    response=at("response"),
    headers=at("headers"),
    session=at("session"),
)

# vcrpy, go-vcr, Ruby's VCR and R's vcr. `parsed_body` is Pydantic AI's; vcrpy once wrote `content` for httpx.
VCR = Layout(
    url=at("request.uri", "request.url"),
    body=at("request.parsed_body", "request.body", "request.content"),
    status=at("response.status.code", "response.code", "response.status_code", "response.status"),
    time=at("recorded_at"),
    response=at("response.parsed_body", "response.body", "response.content"),
    headers=at("request.headers"),
    response_headers=at("response.headers"),
    unwrap=_vcr_body,
)

HAR = Layout(
    url=at("request.url"),
    body=at("request.postData"),
    status=at("response.status"),
    time=at("startedDateTime"),
    response=at("response.content"),
    headers=at("request.headers"),
    body_size=at("request.bodySize"),
    unwrap=_har_body,
)
