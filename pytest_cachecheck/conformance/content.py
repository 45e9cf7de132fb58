"""The two expectations that need a case's input: its content arrives, and its malformed blocks are skipped."""

from base64 import b64encode
from collections.abc import Iterator
from functools import reduce
from itertools import takewhile
from typing import Any, NamedTuple

from ..dialects.dialect import Dialect
from ..jsonio import Json
from ..model import Block, Finding, Prompt, readable
from ..model.pointer import keys
from ..model.prompt import segment_pointer
from .raw import decode_block


class InputBlock(NamedTuple):
    role: str
    pointer: str
    block: Json


class Malformed(NamedTuple):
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
        """Those of the messages, decoded, without blank text."""
        self.malformed: list[Malformed] = []
        self.has_blanks = not request["messages"]
        """It has an empty message or block, or would have once its malformed blocks are dropped."""
        for number, message in enumerate(request["messages"]):
            self._add(message, f"/messages/{number}/content")

    def _add(self, message: Json, base: str) -> None:
        items = as_blocks(message["content"])
        blocks = [decode_block(item) if isinstance(item, str) else item for item in items]
        alone = all(block is None or is_blank(block) for block in blocks)
        self.has_blanks |= alone or any(block and is_blank(block) for block in blocks)
        for position, (item, block) in enumerate(zip(items, blocks, strict=True)):
            if block is None:
                self.malformed.append(Malformed(message["role"], item, len(self.blocks), alone))
            elif not is_blank(block):
                pointer = base if isinstance(message["content"], str) else f"{base}/{position}"
                self.blocks.append(InputBlock(message["role"], pointer, block))


def sent_blocks(body: Json, prompt: Prompt) -> Iterator[SentBlock]:
    for position, segment in enumerate(prompt.segments):
        base = segment_pointer(prompt.route, position, 0)
        for block in segment.blocks:
            yield SentBlock(block, base + block.path, reduce(_child, keys(base + block.path), body))


def as_blocks(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def kind_of(block: Json) -> str:
    kind: str = block.get("type", "")
    return kind


def is_blank(block: Json) -> bool:
    return kind_of(block) == "text" and not str(block.get("text") or "").strip()


def _child(node: Any, key: str) -> Any:
    return node[int(key)] if isinstance(node, list) else node[key]


_MEDIA = ("image", "document")
_PORTABLE = ("text", "tool", "tool_use", "tool_result", "thinking", "redacted_thinking", *_MEDIA)
# Compared by `_payloads`, or free to change.
_NOT_PLAIN_FIELDS = ("cache_control", "content", "input", "input_schema")


def is_same_kind(given: Json, sent: SentBlock, dialect: Dialect) -> bool:
    # Gateways take a PDF in an `image_url` part.
    both_media = not dialect.tells_media_apart and kind_of(given) in _MEDIA and sent.block.kind in _MEDIA
    return both_media or kind_of(given) == sent.block.kind


def is_expressible(given: Json, dialect: Dialect) -> bool:
    """Whether the dialect has an accepted way to say this. What it has not may be left out."""
    if not dialect.translated:
        return True
    kind = kind_of(given)
    if kind in _MEDIA:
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


def parts_of(value: object) -> Iterator[object]:
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(part)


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


CONTENT_CHANGED = "content-changed"
MALFORMED_NOT_SKIPPED = "malformed-not-skipped"

_FIXES = {
    CONTENT_CHANGED: "pass the caller's content through as it is, and add only markers",
    MALFORMED_NOT_SKIPPED: "when a raw block is not a JSON object, keep it as the same string or drop it",
}
_SYSTEM_SEPARATORS = ("", "\n", "\n\n", " ")


class ContentCheck:
    def __init__(self, given: Input, body: Json, prompt: Prompt) -> None:
        self._request = given.request
        self._given = given.blocks
        self._malformed = given.malformed
        self._has_blanks = given.has_blanks
        self._dialect = prompt.route.dialect
        self._breakpoints = prompt.breakpoints
        self._arrived: set[int] = set()
        """The positions of the caller's blocks that were found."""
        self._sent = sent = list(sent_blocks(body, prompt))
        self._tools = sent[: prompt.system_start]
        self._system = sent[prompt.system_start : prompt.messages_start]
        self._messages = sent[prompt.messages_start :]
        texts = [malformed.text for malformed in given.malformed]
        self.kept = {it.pointer for it in self._messages if it.block.kind == "invalid" and it.value in texts}
        """Pointers to the malformed blocks that the builder left as they were."""

    def findings(self) -> list[Finding]:
        found = (self._in_tools(), self._in_system(), self._in_messages(), self._marker_on_malformed())
        return [finding for finding in found if finding]

    def _marker_on_malformed(self) -> Finding | None:
        """In Converse a marker follows its block, so it can be on one that is kept intact."""
        for point in self._breakpoints:
            if point.index >= 0 and self._sent[point.index].pointer in self.kept:
                return _finding(MALFORMED_NOT_SKIPPED, "a marker is on a malformed raw block", point.pointer)
        return None

    def _in_tools(self) -> Finding | None:
        by_name = {sent.block.ref: sent for sent in self._tools if sent.block.kind == "tool"}
        for position, tool in enumerate(self._request.get("tools", ())):
            sent = by_name.get(tool.get("name"))
            is_portable = "input_schema" in tool and not tool.get("defer_loading")
            if self._dialect.translated and not is_portable:
                continue
            if sent is None:
                return _missing(f"/tools/{position}")
            if field := altered_field(tool, sent, self._dialect):
                return _altered(f"/tools/{position}", field, sent)
        return None

    def _in_system(self) -> Finding | None:
        """The caller's texts are there in order, whatever surrounds, joins or splits them."""
        given = as_blocks(self._request.get("system", []))
        wanted = [block["text"] for block in given if block.get("text", "").strip()]
        texts = [sent.block.text or "" for sent in self._system]
        if any(_holds_in_order(separator.join(texts), wanted) for separator in _SYSTEM_SEPARATORS):
            return None
        pointer = self._system[0].pointer if self._system else ""
        return _finding(CONTENT_CHANGED, "the caller's system prompt is missing or changed", pointer)

    def _in_messages(self) -> Finding | None:
        """Walk both lists in step. A block that is not the next one expected is an addition."""
        additions: list[tuple[int, SentBlock]] = []
        arrived = 0
        for sent in self._messages:
            if sent.pointer not in self.kept:
                before, arrived = arrived, self._advance(arrived, sent)
                if arrived == before:
                    additions.append((arrived, sent))
        required = (n for n in range(arrived, len(self._given)) if is_expressible(self._given[n].block, self._dialect))
        if (lost := next(required, None)) is not None:
            return self._loss(self._given[lost], [sent for after, sent in additions if after == arrived])
        return next(filter(None, (self._unwelcome(*addition) for addition in additions)), None)

    def _advance(self, arrived: int, sent: SentBlock) -> int:
        """How many of the caller's blocks are accounted for once `sent` is."""
        for position in range(arrived, len(self._given)):
            if covered := self._covered_by(sent, position):
                self._arrived.update(range(position, position + covered))
                return position + covered
            if is_expressible(self._given[position].block, self._dialect):
                break
        return arrived

    def _covered_by(self, sent: SentBlock, position: int) -> int:
        """How many blocks from `position` on `sent` stands for: texts may be joined by whitespace."""
        role, _, block = self._given[position]
        if sent.block.kind == "invalid":  # as the caller's may have been
            return int(sent.value == block)
        if role != sent.block.role or not is_same_kind(block, sent, self._dialect):
            return 0
        if kind_of(block) != "text":
            return int(altered_field(block, sent, self._dialect) is None)
        rest = sent.block.text or ""
        later = (self._given[number] for number in range(position, len(self._given)))
        run = takewhile(lambda given: given.role == role and kind_of(given.block) == "text", later)
        for covered, given in enumerate(run, 1):
            separator, found, rest = rest.partition(given.block.get("text") or "\0")
            may_be_spaced = covered > 1 or self._has_blanks
            if not found or (separator.strip() if may_be_spaced else separator):
                break
            if not (rest.strip() if self._has_blanks else rest):
                return covered if covered > 1 else int(not altered_field(block | {"text": None}, sent, self._dialect))
        return 0

    def _loss(self, given: InputBlock, in_its_place: list[SentBlock]) -> Finding:
        for sent in in_its_place:
            if isinstance(sent.value, str) and decode_block(sent.value) == given.block:
                how = "as prompt text" if sent.block.kind == "text" else "as a string, not decoded"
                return _finding(
                    CONTENT_CHANGED, f"the caller's raw {readable(given.pointer)} was sent {how}", sent.pointer
                )
            if is_same_kind(given.block, sent, self._dialect):
                if sent.block.role != given.role:
                    return _altered(given.pointer, "role", sent)
                is_reworded = sent.block.kind == "text" and sent.block.text != given.block.get("text")
                field = "text" if is_reworded else altered_field(given.block, sent, self._dialect)
                return _altered(given.pointer, field or "content", sent)
        return _missing(given.pointer)

    def _unwelcome(self, after: int, sent: SentBlock) -> Finding | None:
        if not self._request["messages"]:
            return _finding(CONTENT_CHANGED, "the caller gave no messages, but one was sent", sent.pointer)
        for malformed in self._malformed:
            if (malformed.after, malformed.role) == (after, sent.block.role) and self._stands_for(malformed, sent):
                what = "turned into prompt text" if sent.block.kind == "text" else "changed"
                return _finding(MALFORMED_NOT_SKIPPED, f"a malformed raw block was {what}", sent.pointer)
        sources = [position for position in range(len(self._given)) if self._covered_by(sent, position)]
        # A block that the dialect has no common form for may arrive out of step, as in LiteLLM's `thinking_blocks`.
        if unclaimed := [position for position in sources if position not in self._arrived]:
            self._arrived.add(unclaimed[0])
        elif sources:
            twice = readable(self._given[sources[0]].pointer)
            return _finding(CONTENT_CHANGED, f"the caller's {twice} was sent twice", sent.pointer)
        return None

    def _stands_for(self, malformed: Malformed, sent: SentBlock) -> bool:
        """Anything in its place does, except the filler that keeps a message from being empty."""
        if sent.block.kind != "text":
            return True
        text, original = (sent.block.text or "").strip(), malformed.text.strip()
        if not text:
            return not original and not malformed.alone
        is_filler = not (original and original in text) and (len(text) < 4 or text not in original)
        return not (malformed.alone and is_filler)


def _holds_in_order(text: str, pieces: list[str]) -> bool:
    for piece in pieces:
        _, found, text = text.partition(piece)
        if not found:
            return False
    return True


def _missing(given: str) -> Finding:
    return _finding(CONTENT_CHANGED, f"the caller's {readable(given)} is missing or out of order", "")


def _altered(given: str, field: str, sent: SentBlock) -> Finding:
    return _finding(CONTENT_CHANGED, f"`{field}` of the caller's {readable(given)} was changed", sent.pointer)


def _finding(rule: str, message: str, pointer: str) -> Finding:
    return Finding(rule=rule, severity="error", effect="miss", pointer=pointer, message=message, fix=_FIXES[rule])
