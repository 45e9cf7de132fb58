"""One recorded interaction, as vcrpy, go-vcr, Ruby's VCR, R's vcr and HAR each lay it out."""

from binascii import a2b_base64
from contextlib import suppress
from typing import Any

from ..jsonio import Body, dumps, loads, slice_text
from ..model import Exchange
from .bodies import as_bytes, request_body
from .responses import read_reply, status_code
from .times import parse_time

_NOT_JSON = object()


def url_of(interaction: object) -> str | None:
    url = _at(interaction, "request", "uri") or _at(interaction, "request", "url")
    return _text(url)


def status_of(interaction: object) -> int | None:
    paths = (("status", "code"), ("code",), ("status_code",), ("status",))
    return next(filter(None, (status_code(_at(interaction, "response", *path)) for path in paths)), None)


def from_vcr(interaction: dict[str, Any], number: int, line: int) -> Exchange:
    request, response = interaction["request"], interaction.get("response")
    sent, keys_sorted = _vcr_body(request), False
    if isinstance(sent, dict):
        text = _encoded(sent)
        body: Body | None = slice_text(text)
        unreadable, keys_sorted = None, text == dumps(sent, sort_keys=True)
    elif isinstance(sent, str | bytes | None):
        body, unreadable = request_body(sent)
    else:
        body, unreadable = None, "not a JSON object"
    status = status_of(interaction)
    time = parse_time(_header(response, "date")) or parse_time(interaction.get("recorded_at"))
    reply = read_reply(_vcr_body(response), body) if body else None
    return Exchange(body, url_of(interaction) or "", number, line, time, status, reply, unreadable, keys_sorted)


def from_har(entry: dict[str, Any], number: int, line: int) -> Exchange:
    posted, size = _har_body(_at(entry, "request", "postData")), _at(entry, "request", "bodySize")
    body, unreadable = request_body(posted)
    if not posted and isinstance(size, int) and size > 0:
        unreadable = "missing from the HAR file, whose exporter left it out"
    status, time = status_of(entry), parse_time(entry.get("startedDateTime"))
    reply = read_reply(_har_body(_at(entry, "response", "content")), body) if body else None
    return Exchange(body, url_of(entry) or "", number, line, time, status, reply, unreadable)


def _vcr_body(message: object) -> object:
    """The body's text or bytes, or its data if the recorder decoded it."""
    # `parsed_body` is Pydantic AI's, and `content` is what vcrpy once wrote for httpx.
    found: list[Any] = [_at(message, key) for key in ("parsed_body", "body", "content")]
    body = next((body for body in found if body is not None), None)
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
    text = _at(content, "text")
    if not isinstance(text, str):
        return None
    encoded, in_hex = _at(content, "encoding") == "base64", _at(content, "_isBinary")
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


def _header(message: object, name: str) -> str | None:
    headers = _at(message, "headers")
    for key, value in headers.items() if isinstance(headers, dict) else ():
        if key.lower() == name:
            return _text(value[0] if isinstance(value, list) and value else value)
    return None


def _text(value: object) -> str | None:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value if isinstance(value, str) else None


def _at(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
