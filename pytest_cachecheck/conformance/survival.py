"""The two expectations that need a case's input: its content arrives, and its malformed blocks are skipped.

Adding is a builder's own business. Losing, changing, repeating or reordering what the caller wrote is not.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import takewhile
from typing import Any, NamedTuple

from ..model import Finding, Prompt, readable
from ..model.pointer import keys
from ..model.prompt import segment_pointer
from .builder import Json
from .equivalence import Sent, altered_field, is_expressible, is_same_kind, kind_of
from .raw import decode_block

CONTENT_CHANGED = "content-changed"
MALFORMED_NOT_SKIPPED = "malformed-not-skipped"

_FIXES = {
    CONTENT_CHANGED: "pass the caller's content through as it is, and add only markers",
    MALFORMED_NOT_SKIPPED: "when a raw block is not a JSON object, keep it as the same string or drop it",
}
_SYSTEM_SEPARATORS = ("", "\n", "\n\n", " ")


class _Given(NamedTuple):
    role: str
    pointer: str
    block: Json


class _Malformed(NamedTuple):
    role: str
    pointer: str
    text: str
    after: int
    """How many of the caller's blocks precede it."""
    alone: bool


class Survival:
    def __init__(self, request: Json, body: Json, prompt: Prompt) -> None:
        self._request = request
        self._dialect = prompt.route.dialect
        self._breakpoints = prompt.breakpoints
        self._sent = sent = list(_sent(body, prompt))
        self._tools = sent[: prompt.system_start]
        self._system = sent[prompt.system_start : prompt.messages_start]
        self._messages = sent[prompt.messages_start :]
        self._given: list[_Given] = []
        self._malformed: list[_Malformed] = []
        self.has_blanks = not request["messages"]
        """The input has an empty message or block, or would have once its malformed blocks are dropped."""
        for number, message in enumerate(request["messages"]):
            self._take(message, f"/messages/{number}/content")

    def kept(self) -> set[str]:
        """Pointers to the malformed blocks that the builder left as they were."""
        texts = {malformed.text for malformed in self._malformed}
        items = (sent for sent in self._messages if sent.block.kind == "invalid" and isinstance(sent.value, str))
        return {sent.pointer for sent in items if sent.value in texts}

    def findings(self) -> list[Finding]:
        found = (self._in_tools(), self._in_system(), self._in_messages(), self._marker_on_malformed())
        return [finding for finding in found if finding]

    def _take(self, message: Json, base: str) -> None:
        items = _blocks(message["content"])
        blocks = [decode_block(item) if isinstance(item, str) else item for item in items]
        alone = all(block is None or _is_blank(block) for block in blocks)
        self.has_blanks |= alone or any(block and _is_blank(block) for block in blocks)
        for position, (item, block) in enumerate(zip(items, blocks, strict=True)):
            pointer = base if isinstance(message["content"], str) else f"{base}/{position}"
            if block is None:
                self._malformed.append(_Malformed(message["role"], pointer, item, len(self._given), alone))
            elif not _is_blank(block):
                self._given.append(_Given(message["role"], pointer, block))

    def _marker_on_malformed(self) -> Finding | None:
        """In Converse a marker follows its block, so it can be on one that is kept intact."""
        kept = self.kept()
        for point in self._breakpoints if kept else ():
            if point.index >= 0 and self._sent[point.index].pointer in kept:
                return _finding(MALFORMED_NOT_SKIPPED, "a marker is on a malformed raw block", point.pointer)
        return None

    def _in_tools(self) -> Finding | None:
        by_name = {sent.block.ref: sent for sent in self._tools if sent.block.kind == "tool"}
        for position, tool in enumerate(self._request.get("tools", ())):
            sent = by_name.get(tool.get("name"))
            is_portable = "input_schema" in tool and not tool.get("defer_loading")
            if self._dialect != "messages" and not is_portable:
                continue
            if sent is None:
                return _missing(f"/tools/{position}")
            if field := altered_field(tool, sent, self._dialect):
                return _altered(f"/tools/{position}", field, sent)
        return None

    def _in_system(self) -> Finding | None:
        """The caller's texts are there in order, whatever surrounds, joins or splits them."""
        wanted = [block["text"] for block in _blocks(self._request.get("system", [])) if block.get("text", "").strip()]
        texts = [sent.block.text or "" for sent in self._system]
        if any(_holds_in_order(separator.join(texts), wanted) for separator in _SYSTEM_SEPARATORS):
            return None
        pointer = self._system[0].pointer if self._system else ""
        return _finding(CONTENT_CHANGED, "the caller's system prompt is missing or changed", pointer)

    def _in_messages(self) -> Finding | None:
        """Walk both lists in step. A block that is not the next one expected is an addition."""
        kept = self.kept()
        additions: list[tuple[int, Sent]] = []
        arrived = 0
        for sent in self._messages:
            if sent.pointer not in kept:
                before, arrived = arrived, self._advance(arrived, sent)
                if arrived == before:
                    additions.append((arrived, sent))
        required = (n for n in range(arrived, len(self._given)) if is_expressible(self._given[n].block, self._dialect))
        if (lost := next(required, None)) is not None:
            return self._loss(self._given[lost], [sent for after, sent in additions if after == arrived])
        return next(filter(None, (self._unwelcome(*addition) for addition in additions)), None)

    def _advance(self, arrived: int, sent: Sent) -> int:
        """How many of the caller's blocks are accounted for once `sent` is."""
        for position in range(arrived, len(self._given)):
            if covered := self._covered_by(sent, position):
                return position + covered
            if is_expressible(self._given[position].block, self._dialect):
                break
        return arrived

    def _covered_by(self, sent: Sent, position: int) -> int:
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
            may_be_spaced = covered > 1 or self.has_blanks
            if not found or (separator.strip() if may_be_spaced else separator):
                break
            if not (rest.strip() if self.has_blanks else rest):
                return covered
        return 0

    def _loss(self, given: _Given, in_its_place: list[Sent]) -> Finding:
        for sent in in_its_place:
            if isinstance(sent.value, str) and decode_block(sent.value) == given.block:
                how = "as prompt text" if sent.block.kind == "text" else "as a string, not decoded"
                return _finding(
                    CONTENT_CHANGED, f"the caller's raw {readable(given.pointer)} was sent {how}", sent.pointer
                )
            if is_same_kind(given.block, sent, self._dialect):
                if sent.block.role != given.role:
                    return _altered(given.pointer, "role", sent)
                field = "text" if sent.block.kind == "text" else altered_field(given.block, sent, self._dialect)
                return _altered(given.pointer, field or "content", sent)
        return _missing(given.pointer)

    def _unwelcome(self, after: int, sent: Sent) -> Finding | None:
        if not self._request["messages"]:
            return _finding(CONTENT_CHANGED, "the caller gave no messages, but one was sent", sent.pointer)
        for malformed in self._malformed:
            if (malformed.after, malformed.role) == (after, sent.block.role) and self._stands_for(malformed, sent):
                what = "turned into prompt text" if sent.block.kind == "text" else "changed"
                return _finding(MALFORMED_NOT_SKIPPED, f"a malformed raw block was {what}", sent.pointer)
        for position, given in enumerate(self._given):
            if self._covered_by(sent, position):
                return _finding(CONTENT_CHANGED, f"the caller's {readable(given.pointer)} was sent twice", sent.pointer)
        return None

    def _stands_for(self, malformed: _Malformed, sent: Sent) -> bool:
        """Anything in its place does, except the filler that keeps a message from being empty."""
        if sent.block.kind != "text":
            return True
        text, original = (sent.block.text or "").strip(), malformed.text.strip()
        if not text:
            return not original and not malformed.alone
        is_filler = not (original and original in text) and (len(text) < 4 or text not in original)
        return not (malformed.alone and is_filler)


def _sent(body: Json, prompt: Prompt) -> Iterator[Sent]:
    for position, segment in enumerate(prompt.segments):
        base = segment_pointer(prompt.route, position, 0)
        for block in segment.blocks:
            yield Sent(block, base + block.path, reduce(_child, keys(base + block.path), body))


def _child(node: Any, key: str) -> Any:
    return node[int(key)] if isinstance(node, list) else node[key]


def _blocks(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_blank(block: Json) -> bool:
    return kind_of(block) == "text" and not str(block.get("text") or "").strip()


def _holds_in_order(text: str, pieces: list[str]) -> bool:
    for piece in pieces:
        _, found, text = text.partition(piece)
        if not found:
            return False
    return True


def _missing(given: str) -> Finding:
    return _finding(CONTENT_CHANGED, f"the caller's {readable(given)} is missing or out of order", "")


def _altered(given: str, field: str, sent: Sent) -> Finding:
    return _finding(CONTENT_CHANGED, f"`{field}` of the caller's {readable(given)} was changed", sent.pointer)


def _finding(rule: str, message: str, pointer: str) -> Finding:
    return Finding(rule=rule, severity="error", effect="miss", pointer=pointer, message=message, fix=_FIXES[rule])
