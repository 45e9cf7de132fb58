"""The outline of one request that the page draws. It holds no prompt text, and its size is bounded."""

from msgspec import Struct

from ..model import Breakpoint, readable
from ..rules import Turn

_MOST_CELLS = 64
KINDS = {"t": "tool", "s": "system", "u": "user", "a": "assistant", "r": "tool result"}


class Outline(Struct, frozen=True, gc=False):
    blocks: int
    cells: str
    """A letter of `KINDS` for every `step`-th block."""
    step: int
    breakpoints: tuple[Breakpoint, ...]
    divergence: int | None = None
    """The first block that differs from the request before."""
    diverges_at: str = ""


def outline_of(turn: Turn) -> Outline:
    prompt, blocks = turn.prompt, len(turn.prompt.blocks)
    # An odd step, so that alternating turns do not all look like one speaker's.
    step = -(-blocks // _MOST_CELLS) | 1
    cells = "".join(["r" if it.kind == "tool_result" else it.role[0] for it in prompt.blocks[::step]])
    if not turn.changes:
        return Outline(blocks, cells, step, prompt.breakpoints)
    index = turn.changes[0].after
    place = readable(prompt.pointer(index)) if index < blocks else "the end"
    return Outline(blocks, cells, step, prompt.breakpoints, index, place)
