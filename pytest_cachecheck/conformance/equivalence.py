"""Whether a block that a builder sent, in any dialect, still says what the caller's block said."""

from base64 import b64encode
from collections.abc import Iterator

from .builder import Json
from .contents import Sent, as_blocks, kind_of

_MEDIA = ("image", "document")
_PORTABLE = ("text", "tool", "tool_use", "tool_result", "thinking", "redacted_thinking", *_MEDIA)
# Compared by `_payloads`, or free to change.
_NOT_PLAIN_FIELDS = ("cache_control", "content", "input", "input_schema")


def is_same_kind(given: Json, sent: Sent, dialect: str) -> bool:
    # Gateways take a PDF in an `image_url` part.
    both_media = dialect == "chat" and kind_of(given) in _MEDIA and sent.block.kind in _MEDIA
    return both_media or kind_of(given) == sent.block.kind


def is_expressible(given: Json, dialect: str) -> bool:
    """Whether the dialect has an accepted way to say this. What it has not may be left out."""
    if dialect == "messages":
        return True
    kind = kind_of(given)
    if kind in _MEDIA:
        return _source(given).get("type") == "base64"
    return kind in _PORTABLE and not (dialect == "chat" and kind.endswith("thinking"))


def altered_field(given: Json, sent: Sent, dialect: str) -> str | None:
    """The first field of the caller's block or tool that did not arrive."""
    if dialect == "messages":
        fields = as_blocks(sent.value)[0] if isinstance(sent.value, str) else sent.value
        for key, value in given.items():
            may_hold_markers = key == "source" and "content" in _source(given)
            is_plain = key not in _NOT_PLAIN_FIELDS and not may_hold_markers
            if value and is_plain and not _equal(value, fields.get(key)):
                return key
    # A chat call's arguments are text in the body, and decoded in the block.
    parts = [*_parts(sent.value), *_parts(sent.block.value)]
    for key, value in _payloads(given, dialect):
        if not any(_carries(part, key, value, dialect) for part in parts):
            return key
    return None


def _payloads(given: Json, dialect: str) -> Iterator[tuple[str, object]]:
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
        if (data := _source(part).get("data")) and dialect != "chat":  # a chat result holds only text
            yield "source", data


def _source(block: Json) -> Json:
    source = block.get("source")
    return source if isinstance(source, dict) else {}


def _carries(part: object, key: str, value: object, dialect: str) -> bool:
    if key == "input_schema":
        return _equal(value, part, may_gain_keys=True)
    if dialect == "messages" or not (isinstance(value, str) and isinstance(part, str)):
        return _equal(value, part)
    if key in ("content", "description"):  # results get joined, and errors get a label
        return value in part
    if key == "data":  # Converse takes redacted thinking as bytes, which clients encode once more
        return part in (value, b64encode(value.encode(errors="replace")).decode())
    return part == value or part.endswith(f";base64,{value}")


def _parts(value: object) -> Iterator[object]:
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(part)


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
