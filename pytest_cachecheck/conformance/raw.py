"""Raw blocks: string items in a message's content, each holding the JSON text of one block."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias

from ..jsonio import loads
from .builder import Json, Unsupported

RawType: TypeAlias = Callable[..., object] | None
"""Turns a raw block's text into the builder's own type. None: the builder takes no raw blocks."""

_PROBE = '{"type":"text","text":"probe"}'


def decode_block(text: str) -> Json | None:
    """The block that a raw one holds; None if it is malformed."""
    try:
        block = loads(text)
    except ValueError:
        return None
    return block if isinstance(block, dict) else None


def with_items(body: Json, convert: Callable[[Any], object]) -> Json:
    """`body`, which may be of any shape, with `convert` applied to each item of each message's content."""
    if not isinstance(body.get("messages"), list | tuple):
        return body
    messages = [
        message | {"content": [convert(item) for item in message["content"]]} if _has_items(message) else message
        for message in body["messages"]
    ]
    return body | {"messages": messages}


def decode_blocks(body: Json) -> Json:
    """`body` with its well-formed raw blocks decoded."""
    return with_items(body, _decoded)


def raw_blocks(body: Json) -> Iterator[tuple[str, str]]:
    """The pointer and the text of each raw block."""
    messages = body.get("messages")
    for number, message in enumerate(messages if isinstance(messages, list) else ()):
        for position, item in enumerate(message["content"] if _has_items(message) else ()):
            if isinstance(item, str):
                yield f"/messages/{number}/content/{position}", item


def _has_items(message: object) -> bool:
    return isinstance(message, dict) and isinstance(message.get("content"), list | tuple)


def _decoded(item: object) -> object:
    block = decode_block(item) if isinstance(item, str) else None
    return item if block is None else block


class RawCodec:
    """Carries raw blocks into a Python builder as its own type, and back out as text."""

    def __init__(self, raw: Callable[..., object]) -> None:
        self._raw = raw
        self._handed: list[tuple[object, str]] = []

    def wrap(self, item: object) -> object:
        if not isinstance(item, str):
            return item
        try:
            wrapped = self._make(item)
        except Exception as error:
            if decode_block(item) is not None:
                raise
            raise Unsupported(f"the builder's raw type refuses a malformed block ({type(error).__name__})") from None
        self._handed.append((wrapped, item))
        return wrapped

    def unwrap(self, item: object) -> object:
        if isinstance(item, str | dict):
            return item
        if isinstance(item, bytes | bytearray):
            return item.decode(errors="replace")
        # The builder may have edited the object or made a new one, so reading it comes before recognising it.
        if type(item) is type(self._sample) and self._reader:
            return _text(self._reader(item))
        return next((text for wrapped, text in self._handed if type(wrapped) is type(item) and wrapped == item), item)

    def _make(self, text: str) -> object:
        try:
            return self._raw(text)
        except TypeError:  # as `bytes` and its kin do for a string
            return self._raw(text.encode())

    @cached_property
    def _sample(self) -> object:
        return self._make(_PROBE)

    @cached_property
    def _reader(self) -> Callable[[Any], object] | None:
        """How to get the text back out of the builder's type, learnt from the sample."""
        sample = self._sample
        attributes = [attrgetter(name) for name in dir(sample) if not name.startswith("__")]
        readers: list[Callable[[Any], object]] = [*attributes, bytes, str]
        for read in readers:
            with suppress(Exception):
                if _text(read(sample)) == _PROBE:
                    return read
        return None


def _text(value: object) -> object:
    return value.decode(errors="replace") if isinstance(value, bytes | bytearray) else value
