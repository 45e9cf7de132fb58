"""Copies an httpx response's body as its caller reads it, so that a stream stays a stream."""

from contextlib import suppress
from typing import Any, Self


def copy_of(response: Any) -> list[bytes]:
    """The chunks of the body. For a stream, the list fills as they are read."""
    with suppress(RuntimeError):  # httpx.ResponseNotRead
        return [response.content]
    copy: list[bytes] = []
    iter_bytes, aiter_bytes = response.iter_bytes, response.aiter_bytes
    response.iter_bytes = lambda *args, **kwargs: _Copying(iter_bytes(*args, **kwargs), copy)
    response.aiter_bytes = lambda *args, **kwargs: _Copying(aiter_bytes(*args, **kwargs), copy)
    return copy


class _Copying:
    """Stands in for a generator of chunks, sync or async. A second generator would change how the first is closed."""

    def __init__(self, chunks: Any, copy: list[bytes]) -> None:
        self._chunks = chunks
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._chunks, name)

    def __iter__(self) -> Self:
        return self

    __aiter__ = __iter__

    def __next__(self) -> bytes:
        return self._copied(next(self._chunks))

    async def __anext__(self) -> bytes:
        return self._copied(await anext(self._chunks))

    def _copied(self, chunk: bytes) -> bytes:
        self._copy.append(chunk)
        return chunk
