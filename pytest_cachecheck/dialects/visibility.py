"""Which of the blocks that are sent the provider leaves out of the prompt, and which it puts in elsewhere."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import Block
from ..model.prompt import first_kept_thinking
from .draft import withheld

HIDING_TRAITS = frozenset({"unrendered", "compaction", "thinking"})

_REFERRING_KINDS = ("tool_result", "tool_search_tool_result", "tool_addition")


def withhold_programmatic_results(blocks: list[Block]) -> None:
    """A result is as hidden as its call, which is in another message."""
    calls = {block.ref for block in blocks if block.kind == "tool_use" and not block.rendered}
    for index, block in enumerate(blocks):
        if block.kind == "tool_result" and block.ref in calls:
            blocks[index] = withheld(block, "the result of a call made from code execution")


def load_referenced_tools(blocks: list[Block], system_start: int) -> None:
    """A deferred tool is rendered in the block that first refers to it."""
    waiting = {tool.ref: tool for tool in blocks[:system_start] if not tool.rendered}
    for index, block in enumerate(blocks):
        if waiting and block.kind in _REFERRING_KINDS:
            tools = tuple([waiting.pop(name) for name in _names_referred_to(block.value) if name in waiting])
            if tools:
                digest, tokens = hash((block.digest, *[it.digest for it in tools])), sum([it.tokens for it in tools])
                blocks[index] = replace(block, digest=digest, tokens=block.tokens + tokens, loads=tools)


def _names_referred_to(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _names_referred_to(item)
    elif isinstance(value, dict):
        if value.get("type") == "tool_reference":
            yield str(value.get("tool_name", value.get("name")))
        for key in value.keys() & {"content", "tool_references", "tool"}:
            yield from _names_referred_to(value[key])


def hidden_blocks(
    blocks: list[Block], messages_start: int, traits: frozenset[str], thinking_turns: int | None
) -> frozenset[int]:
    hidden: list[int] = []
    if "unrendered" in traits:
        hidden += [index for index, block in enumerate(blocks) if not block.rendered]
    if "compaction" in traits:
        backwards = range(len(blocks) - 1, messages_start - 1, -1)
        hidden += range(messages_start, next((index for index in backwards if compacts(blocks[index])), 0))
    if "thinking" in traits and thinking_turns is not None:
        stripped = range(messages_start, first_kept_thinking(blocks, thinking_turns))
        hidden += [index for index in stripped if blocks[index].is_thinking]
    return frozenset(hidden)


def compacts(block: Block) -> bool:
    """A compaction that failed has no content, and drops nothing."""
    return block.kind == "compaction" and ("content" in block.value or "encrypted_content" in block.value)
