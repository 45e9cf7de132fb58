"""Raw blocks: string items in a message's content, each holding the JSON text of one block."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from ..jsonio import Json, loads

RawType: TypeAlias = Callable[..., object] | None
"""Turns a raw block's text into the builder's own type. None: the builder takes no raw blocks."""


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
    return with_items(body, decoded)


def raw_blocks(body: Json) -> Iterator[tuple[str, str]]:
    """The pointer and the text of each raw block."""
    messages = body.get("messages")
    for number, message in enumerate(messages if isinstance(messages, list) else ()):
        for position, item in enumerate(message["content"] if _has_items(message) else ()):
            if isinstance(item, str):
                yield f"/messages/{number}/content/{position}", item


def _has_items(message: object) -> bool:
    return isinstance(message, dict) and isinstance(message.get("content"), list | tuple)
