"""The two expectations that need a case's input: its content arrives, and its malformed blocks are skipped."""

from itertools import takewhile

from ..builders.raw import as_blocks, decode_block
from ..jsonio import Json
from ..model import Dialect, Finding, Prompt, readable
from .blocks import (
    Input,
    InputBlock,
    MalformedBlock,
    SentBlock,
    altered_field,
    is_expressible,
    is_same_kind,
    kind_of,
    sent_blocks,
)

CONTENT_CHANGED = "content-changed"
MALFORMED_NOT_SKIPPED = "malformed-not-skipped"

_FIXES = {
    CONTENT_CHANGED: "pass the caller's content through as it is, and add only markers",
    MALFORMED_NOT_SKIPPED: "when a raw block is not a JSON object, keep it as the same string or drop it",
}
_SYSTEM_SEPARATORS = ("", "\n", "\n\n", " ")


class ContentCheck:
    def __init__(self, given: Input, body: Json, prompt: Prompt, carried_in: Dialect | None = None) -> None:
        """`carried_in` is a dialect that the input passed through, and which may have no form for some of it."""
        self._request = given.request
        self._given = given.blocks
        self._malformed = given.malformed
        self._has_blanks = given.has_blanks
        self._dialect = carried_in if carried_in and carried_in.translated else prompt.route.dialect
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

    def _stands_for(self, malformed: MalformedBlock, sent: SentBlock) -> bool:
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
