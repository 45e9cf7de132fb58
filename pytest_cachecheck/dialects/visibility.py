"""Which of the blocks that are sent the provider leaves out of the prompt."""

from ..facts import ModelFacts
from ..model import Block
from .draft import withheld

HIDING_TRAITS = frozenset({"unrendered", "compaction", "thinking"})


def withhold_programmatic_results(blocks: list[Block]) -> None:
    """A result is as hidden as its call, which is in another message."""
    calls = {block.ref for block in blocks if block.kind == "tool_use" and not block.rendered}
    for index, block in enumerate(blocks):
        if block.kind == "tool_result" and block.ref in calls:
            blocks[index] = withheld(block, "the result of a call made from code execution")


def hidden_blocks(
    blocks: list[Block], messages_start: int, traits: frozenset[str], facts: ModelFacts
) -> frozenset[int]:
    hidden: list[int] = []
    backwards = range(len(blocks) - 1, messages_start - 1, -1)
    if "unrendered" in traits:
        hidden += [index for index, block in enumerate(blocks) if not block.rendered]
    if "compaction" in traits:
        hidden += range(messages_start, next((index for index in backwards if compacts(blocks[index])), 0))
    if "thinking" in traits and facts.keeps_thinking is False:
        turn_start = next((index for index in backwards if blocks[index].starts_turn), 0)
        hidden += [index for index in range(messages_start, turn_start) if blocks[index].is_thinking]
    return frozenset(hidden)


def compacts(block: Block) -> bool:
    """A compaction that failed has no content, and drops nothing."""
    return block.kind == "compaction" and ("content" in block.value or "encrypted_content" in block.value)
