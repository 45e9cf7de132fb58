"""How recorders store a body. Each function gives its text, bytes or data, or the file that holds it."""

import os
from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..jsonio import loads, thaw
from . import limits
from .bodies import as_bytes

_NOT_JSON = object()


class SideCar(Struct, frozen=True):
    """A body in a file of its own."""

    path: str
    within: str = ""
    """The folder that holds it, if that is not the recording's own: a neighbour of it or of one above."""

    def read(self, recording: str) -> bytes:
        """Raises ValueError. A recording may come from anyone, so neither its paths nor links lead out of its tree."""
        tree = folder = Path(os.path.realpath(Path(recording).parent))
        if self.within:
            tree = next((above / self.within for above in folder.parents if (above / self.within).is_dir()), folder)
        try:
            path = tree / self.path.replace("\\", "/")
            was_unpacked = path.suffix == ".gz" and not path.exists()
            path = Path(os.path.realpath(path.with_suffix("") if was_unpacked else path))
            if not path.is_relative_to(tree):
                raise ValueError("in a file outside the recording's folder, which is not read")
            if not path.is_file():
                raise ValueError("in a file that is missing")
            if path.stat().st_size > limits.ENTRY_BYTES:
                raise limits.too_large("a body in a file of its own")
            return path.read_bytes()
        except OSError as error:
            raise ValueError(f"in a file that cannot be read: {error.strerror}") from None


def vcr_body(body: Any) -> object:
    match body:
        case {"base64_string": str(encoded)} | {"raw_gzip": str(encoded)} if encoded:
            return from_base64(encoded)
        case {"string": text}:
            return text
        case {"type": "binary", "content": str(digits)}:  # cassetter
            return _decoded(bytes.fromhex, digits)
        case {"type": "json" | "text" | "binary" | "none"}:
            return body.get("content")
        case {"state": [bytes(buffer), *_]}:  # a pickled BytesIO
            return buffer
        case {"args": [list(chunks)]} | list(chunks) if all(isinstance(chunk, str | bytes) for chunk in chunks):
            return b"".join(map(as_bytes, chunks))  # an iterator or a list of chunks
        case {"on_disk": str()} | {"fields": dict()}:  # R's vcr: a file, or a form
            return _NOT_JSON
    return body


def har_body(content: Any) -> str | bytes | None:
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


def braintrust_body(body: Any) -> object:
    match body:
        case {"kind": "base64", "value": str(encoded)}:
            return from_base64(encoded)
        case {"kind": "sse", "chunks": list(events)}:
            return "\n\n".join(event for event in events if isinstance(event, str))
        case {"kind": "binary", "path": str(path)}:
            return SideCar(path)
        case {"kind": str()}:
            return body.get("value")
    return body


def paired_body(body: Any) -> object:
    match body:
        case str() if body.startswith("base64:"):  # Datadog
            return from_base64(body.removeprefix("base64:"))
        case {"b64": encoded} if isinstance(encoded := thaw(encoded), str):  # ReqLLM
            return from_base64(encoded)
        case list() if all(isinstance(chunk, dict) and "b64" in chunk for chunk in thaw(body[:1])):
            chunks = map(paired_body, thaw(body))
            return b"".join(chunk for chunk in chunks if isinstance(chunk, bytes))
    return body


def nock_body(body: Any) -> object:
    """Bytes are in hex, and a compressed response is a list of such chunks."""
    chunks = thaw(body) if isinstance(body, list) else [body]
    with suppress(ValueError, TypeError):
        return b"".join(map(bytes.fromhex, chunks))
    return body


def from_base64(text: object) -> object:
    return _decoded(a2b_base64, text) if isinstance(text, str) else text


def _decoded(decode: Callable[[str], bytes], text: str) -> bytes | str:
    """Text that is not in the encoding stays as it is, and is then found not to be JSON either."""
    try:
        return decode(text)
    except ValueError:
        return text
