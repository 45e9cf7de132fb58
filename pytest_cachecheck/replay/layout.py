"""The outline of one request that the page draws. It holds no prompt text, and its size is bounded."""

from msgspec import Struct

from ..model import Block, Prompt, readable

_MOST_CELLS = 64
KINDS = {"t": "tool", "s": "system", "u": "user", "a": "assistant", "r": "tool result"}


class Layout(Struct, frozen=True, gc=False):
    blocks: int
    cells: str
    """A letter of `KINDS` for every `step`-th block."""
    step: int
    breakpoints: tuple[tuple[int, str], ...]
    """Block index and TTL."""
    divergence: int | None
    """The first block that differs from the request before."""
    diverges_at: str

    @classmethod
    def of(cls, prompt: Prompt, divergence: int | None) -> "Layout":
        blocks = prompt.blocks
        # An odd step, so that alternating turns do not all look like one speaker's.
        step = -(-len(blocks) // _MOST_CELLS) | 1
        points = tuple((point.index, point.ttl) for point in prompt.breakpoints if point.index >= 0)
        inside = divergence is not None and divergence < len(blocks)
        place = readable(prompt.pointer(divergence)) if divergence is not None and inside else "the end"
        return cls(len(blocks), "".join(map(_letter, blocks[::step])), step, points, divergence, place)


def _letter(block: Block) -> str:
    if block.kind == "tool_result":
        return "r"
    return {"tool": "t", "system": "s", "assistant": "a"}.get(block.role, "u")
