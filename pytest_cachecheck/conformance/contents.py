"""The blocks that went into a builder and those that came out, as flat lists that can be compared."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from ..model import Block, Prompt
from ..model.pointer import keys
from ..model.prompt import segment_pointer
from .builder import Json
from .raw import decode_block


class Given(NamedTuple):
    role: str
    pointer: str
    block: Json


class Malformed(NamedTuple):
    role: str
    text: str
    after: int
    """How many of the caller's blocks precede it."""
    alone: bool


class Sent(NamedTuple):
    block: Block
    pointer: str
    value: Any
    """As it stands in the body. `block.value` has long media replaced by a digest."""


class Input:
    """One turn of a case."""

    def __init__(self, request: Json) -> None:
        self.request = request
        self.blocks: list[Given] = []
        """Those of the messages, decoded, without blank text."""
        self.malformed: list[Malformed] = []
        self.has_blanks = not request["messages"]
        """It has an empty message or block, or would have once its malformed blocks are dropped."""
        for number, message in enumerate(request["messages"]):
            self._add(message, f"/messages/{number}/content")

    def _add(self, message: Json, base: str) -> None:
        items = as_blocks(message["content"])
        blocks = [decode_block(item) if isinstance(item, str) else item for item in items]
        alone = all(block is None or _is_blank(block) for block in blocks)
        self.has_blanks |= alone or any(block and _is_blank(block) for block in blocks)
        for position, (item, block) in enumerate(zip(items, blocks, strict=True)):
            if block is None:
                self.malformed.append(Malformed(message["role"], item, len(self.blocks), alone))
            elif not _is_blank(block):
                pointer = base if isinstance(message["content"], str) else f"{base}/{position}"
                self.blocks.append(Given(message["role"], pointer, block))


def sent_blocks(body: Json, prompt: Prompt) -> Iterator[Sent]:
    for position, segment in enumerate(prompt.segments):
        base = segment_pointer(prompt.route, position, 0)
        for block in segment.blocks:
            yield Sent(block, base + block.path, reduce(_child, keys(base + block.path), body))


def as_blocks(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def kind_of(block: Json) -> str:
    kind: str = block.get("type", "")
    return kind


def _is_blank(block: Json) -> bool:
    return kind_of(block) == "text" and not str(block.get("text") or "").strip()


def _child(node: Any, key: str) -> Any:
    return node[int(key)] if isinstance(node, list) else node[key]
