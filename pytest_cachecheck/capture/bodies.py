"""Copies of what an HTTP client is about to send, taken so that the client can still send it."""

from collections.abc import AsyncIterator, Iterable, Iterator
from io import BytesIO
from typing import Any

from ..dialects import address_of
from ..readers.bodies import as_bytes
from .arguments import peek


def may_read_stream(url: str) -> bool:
    """A stream that goes anywhere but to a model may be huge or endless, so it is left alone."""
    return address_of(url).dialect is not None


def content_of(body: object) -> bytes | None:
    """None for a stream or another object, which reading might use up."""
    if isinstance(body, BytesIO):
        return body.getvalue()
    if isinstance(body, bytearray | memoryview):
        return bytes(body)
    return as_bytes(body or b"") if isinstance(body, str | bytes | None) else None


def copied(url: str, body: Any) -> tuple[bytes | None, Any]:
    """The body's bytes if they can be had, and the body to send in its place."""
    if (content := content_of(body)) is not None or not may_read_stream(url):
        return content, body
    if hasattr(body, "read"):
        if hasattr(body, "seekable") and body.seekable():
            return content_of(peek(body)), body
        content = as_bytes(body.read())
        return content, BytesIO(content)
    if isinstance(body, Iterator):
        chunks = list(body)
        return _joined(chunks), iter(chunks)
    return _joined(body) if isinstance(body, list | tuple) else None, body


async def copied_async(url: str, body: Any) -> tuple[bytes | None, Any]:
    if not (isinstance(body, AsyncIterator) and may_read_stream(url)):
        return copied(url, body)
    chunks = [chunk async for chunk in body]

    async def again() -> AsyncIterator[Any]:
        for chunk in chunks:
            yield chunk

    return _joined(chunks), again()


def _joined(chunks: Iterable[object]) -> bytes | None:
    contents = list(map(content_of, chunks))
    return None if None in contents else b"".join(filter(None, contents))
