"""Where each kind of entry keeps a request and its response: a row of paths for each, and one reader for all."""

from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from msgspec import Struct

from ..jsonio import Body, dumps, loads, slice_text, thaw
from ..model import Exchange
from .bodies import as_bytes, request_body
from .responses import read_reply, status_code
from .times import parse_time

Path: TypeAlias = tuple[str, ...]
_NOT_JSON = object()


def paths(*dotted: str) -> tuple[Path, ...]:
    return tuple(tuple(path.split(".")) for path in dotted)


def value_at(entry: object, *choices: Path) -> Any:
    """The value at the first of these paths that has one."""
    for path in choices:
        value = entry
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


class Layout(Struct, frozen=True, kw_only=True):
    """Each field lists the paths at which it may be."""

    url: tuple[Path, ...]
    body: tuple[Path, ...]
    status: tuple[Path, ...] = ()
    time: tuple[Path, ...] = ()
    response: tuple[Path, ...] = ()
    response_headers: tuple[Path, ...] = ()
    """Their `Date` outranks `time`."""
    body_size: tuple[Path, ...] = ()
    """Shows that a body was sent, even if it was not kept."""
    unwrap: Callable[[Any], object] | None = None
    """From a stored body to its text, bytes or data. A log's entries come sliced, and have none."""

    def url_of(self, entry: object) -> str | None:
        return _text(value_at(entry, *self.url))

    def status_of(self, entry: object) -> int | None:
        for path in self.status:
            if code := status_code(value_at(entry, path)):
                return code
        return None

    def exchange(self, entry: dict[str, Any], request: int, line: int | None) -> Exchange:
        body, unreadable, keys_sorted = self._body(entry)
        time = parse_time(_header(value_at(entry, *self.response_headers), "date")) if self.response_headers else None
        if not time and (stamp := value_at(entry, *self.time)) is not None:
            time = parse_time(stamp)
        reply = None
        if body and (response := value_at(entry, *self.response)) is not None:
            reply = read_reply((self.unwrap or thaw)(response), body)
        url, status = self.url_of(entry) or "", self.status_of(entry)
        return Exchange(body, url, request, line, time, status, reply, unreadable, keys_sorted)

    def _body(self, entry: dict[str, Any]) -> tuple[Body | None, str | None, bool]:
        """The sliced body or why there is none, and whether its keys were sorted."""
        sent = value_at(entry, *self.body)
        sent = self.unwrap(sent) if self.unwrap else sent
        if isinstance(sent, dict):
            if not self.unwrap:
                return sent, None, False
            text = _encoded(sent)
            return slice_text(text), None, text == dumps(sent, sort_keys=True)
        if not sent and isinstance(size := value_at(entry, *self.body_size), int) and size > 0:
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


def _har_body(content: object) -> str | bytes | None:
    text = value_at(content, ("text",))
    if not isinstance(text, str):
        return None
    encoded, in_hex = value_at(content, ("encoding",)) == "base64", value_at(content, ("_isBinary",))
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


def _header(headers: object, name: str) -> str | None:
    for key, value in headers.items() if isinstance(headers, dict) else ():
        if key.lower() == name:
            return _text(value[0] if isinstance(value, list) and value else value)
    return None


def _text(value: object) -> str | None:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value if isinstance(value, str) else None


LOG = Layout(
    url=paths("url"), body=paths("body"), status=paths("status"), time=paths("time"), response=paths("response")
)

# vcrpy, go-vcr, Ruby's VCR and R's vcr. `parsed_body` is Pydantic AI's; vcrpy once wrote `content` for httpx.
VCR = Layout(
    url=paths("request.uri", "request.url"),
    body=paths("request.parsed_body", "request.body", "request.content"),
    status=paths("response.status.code", "response.code", "response.status_code", "response.status"),
    time=paths("recorded_at"),
    response=paths("response.parsed_body", "response.body", "response.content"),
    response_headers=paths("response.headers"),
    unwrap=_vcr_body,
)

HAR = Layout(
    url=paths("request.url"),
    body=paths("request.postData"),
    status=paths("response.status"),
    time=paths("startedDateTime"),
    response=paths("response.content"),
    body_size=paths("request.bodySize"),
    unwrap=_har_body,
)
