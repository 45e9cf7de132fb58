"""The shapes of a message's content: a string, blocks, and raw blocks, which hold the JSON text of one block each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ..jsonio import Json, loads

RawType: TypeAlias = Callable[..., object] | None
"""Turns a raw block's text into the builder's own type. None: the builder takes no raw blocks."""
_SEQUENCES = (list, tuple)


def as_blocks(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def decode_block(text: str) -> Json | None:
    """The block that a raw one holds; None if it is malformed."""
    try:
        block = loads(text)
    except ValueError:
        return None
    return block if isinstance(block, dict) else None


def decoded(item: object) -> object:
    """The block, if `item` is a well-formed raw one; otherwise `item`."""
    block = decode_block(item) if isinstance(item, str) else None
    return item if block is None else block


def with_raw_items(body: Json, convert: Callable[[Any], object]) -> Json:
    """`body`, which may be of any shape, with `convert` applied to each item of content that is not an object."""
    if not isinstance(body.get("messages"), _SEQUENCES):
        return body
    messages = list(body["messages"])
    for position, message in enumerate(messages):
        for item in _items(message):
            if not isinstance(item, dict):
                content = [it if isinstance(it, dict) else convert(it) for it in message["content"]]
                messages[position] = message | {"content": content}
                break
    return body | {"messages": messages}


def decode_blocks(body: Json) -> Json:
    """`body` with its well-formed raw blocks decoded."""
    return with_raw_items(body, decoded)


def raw_blocks(messages: Iterable[object]) -> list[str]:
    return [item for message in messages for item in _items(message) if isinstance(item, str)]


def _items(message: object) -> Sequence[object]:
    content = message.get("content") if isinstance(message, dict) else None
    return content if isinstance(content, _SEQUENCES) else ()
