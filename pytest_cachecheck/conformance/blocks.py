"""The blocks that a builder was given and those that it sent, and whether one arrived as the other."""

from base64 import b64encode
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from ..builders.raw import as_blocks, decode_block
from ..jsonio import Json, parts_of
from ..model import Block, Dialect, Prompt
from ..model.pointer import keys
from ..model.prompt import segment_pointer

MEDIA = ("image", "document")
_PORTABLE = ("text", "tool", "tool_use", "tool_result", "thinking", "redacted_thinking", *MEDIA)
# Compared by `_payloads`, or free to change.
_NOT_PLAIN_FIELDS = ("cache_control", "content", "input", "input_schema")


class InputBlock(NamedTuple):
    role: str
    pointer: str
    block: Json


class MalformedBlock(NamedTuple):
    role: str
    text: str
    after: int
    """How many of the caller's blocks precede it."""
    alone: bool


class SentBlock(NamedTuple):
    block: Block
    pointer: str
    value: Any
    """As it stands in the body. `block.value` has long media replaced by a digest."""


class Input:
    """One turn of a case."""

    def __init__(self, request: Json) -> None:
        self.request = request
        self.blocks: list[InputBlock] = []
        """The blocks of the messages, decoded, without blank text."""
        self.malformed: list[MalformedBlock] = []
        self.has_blanks = not request["messages"]
        """The input has an empty message or block, or would have once its malformed blocks are dropped."""
        for number, message in enumerate(request["messages"]):
            self._add(message, f"/messages/{number}/content")

    def _add(self, message: Json, base: str) -> None:
        items = as_blocks(message["content"])
        blocks = [decode_block(item) if isinstance(item, str) else item for item in items]
        alone = all(block is None or is_blank(block) for block in blocks)
        self.has_blanks |= alone or any(block and is_blank(block) for block in blocks)
        for position, (item, block) in enumerate(zip(items, blocks, strict=True)):
            if block is None:
                self.malformed.append(MalformedBlock(message["role"], item, len(self.blocks), alone))
            elif not is_blank(block):
                pointer = base if isinstance(message["content"], str) else f"{base}/{position}"
                self.blocks.append(InputBlock(message["role"], pointer, block))


def sent_blocks(body: Json, prompt: Prompt) -> Iterator[SentBlock]:
    for position, segment in enumerate(prompt.segments):
        base = segment_pointer(prompt.route.dialect, position, 0)
        for block in segment.blocks:
            yield SentBlock(block, base + block.path, reduce(_child, keys(base + block.path), body))


def kind_of(block: Json) -> str:
    kind: str = block.get("type", "")
    return kind


def is_blank(block: Json) -> bool:
    return kind_of(block) == "text" and not str(block.get("text") or "").strip()


def _child(node: Any, key: str) -> Any:
    return node[int(key)] if isinstance(node, list) else node[key]


def is_same_kind(given: Json, sent: SentBlock, dialect: Dialect) -> bool:
    # Gateways take a PDF in an `image_url` part.
    both_media = not dialect.tells_media_apart and kind_of(given) in MEDIA and sent.block.kind in MEDIA
    return both_media or kind_of(given) == sent.block.kind


def is_expressible(given: Json, dialect: Dialect) -> bool:
    """Whether the dialect has an accepted way to say this. What it has not may be left out."""
    if not dialect.translated:
        return True
    kind = kind_of(given)
    if kind in MEDIA:
        return _source(given).get("type") == "base64"
    return kind in _PORTABLE and (dialect.carries_thinking or not kind.endswith("thinking"))


def altered_field(given: Json, sent: SentBlock, dialect: Dialect) -> str | None:
    """The first field of the caller's block or tool that did not arrive."""
    if not dialect.translated:
        fields = as_blocks(sent.value)[0] if isinstance(sent.value, str) else sent.value
        for key, value in given.items():
            may_hold_markers = key == "source" and "content" in _source(given)
            is_plain = key not in _NOT_PLAIN_FIELDS and not may_hold_markers
            if value and is_plain and not _equal(value, fields.get(key)):
                return key
    # A chat call's arguments are text in the body, and decoded in the block.
    parts = [*parts_of(sent.value), *parts_of(sent.block.value)]
    for key, value in _payloads(given, dialect):
        if not any(_carries(part, key, value, dialect) for part in parts):
            return key
    return None


def _payloads(given: Json, dialect: Dialect) -> Iterator[tuple[str, object]]:
    """What every dialect carries somewhere, under whatever name."""
    for key in ("id", "tool_use_id", "name", "description", "input", "input_schema", "thinking", "signature", "data"):
        if given.get(key):
            yield key, given[key]
    if data := _source(given).get("data"):
        yield "source", data
    content = given.get("content")
    for part in content if isinstance(content, list) else [{"text": content}]:
        if not isinstance(part, dict):
            continue
        if isinstance(text := part.get("text"), str) and text.strip():
            yield "content", text
        if (data := _source(part).get("data")) and dialect.carries_result_media:
            yield "source", data


def _source(block: Json) -> Json:
    source = block.get("source")
    return source if isinstance(source, dict) else {}


def _carries(part: object, key: str, value: object, dialect: Dialect) -> bool:
    if key == "input_schema":
        return _equal(value, part, may_gain_keys=True)
    if not dialect.translated or not (isinstance(value, str) and isinstance(part, str)):
        return _equal(value, part)
    if key in ("content", "description"):  # results get joined, and errors get a label
        return value in part
    if key == "data":  # Converse takes redacted thinking as bytes, which clients encode once more
        return part in (value, b64encode(value.encode(errors="replace")).decode())
    return part == value or part.endswith(f";base64,{value}")


def _equal(given: object, sent: object, *, may_gain_keys: bool = False) -> bool:
    """As JSON values: key order is free, 1 is 1.0, and true is neither."""
    if isinstance(given, dict) and isinstance(sent, dict):
        gained = sent.keys() - given.keys()
        if "cache_control" in gained or (gained and not may_gain_keys) or given.keys() - sent.keys():
            return False
        return all(_equal(value, sent[key], may_gain_keys=may_gain_keys) for key, value in given.items())
    if isinstance(given, list) and isinstance(sent, list):
        pairs = zip(given, sent, strict=False)
        return len(given) == len(sent) and all(_equal(*pair, may_gain_keys=may_gain_keys) for pair in pairs)
    return given == sent and isinstance(given, bool) == isinstance(sent, bool)
