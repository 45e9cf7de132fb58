"""The sizes of a rebuilt prompt, on the recorded one's scale, so that only what the builder changed can cost."""

from collections import defaultdict, deque
from collections.abc import Hashable
from itertools import accumulate, pairwise

from ..model import Block, Prompt
from .sizes import estimates


def carry_over(recorded: Prompt, sizes: list[int], rebuilt: Prompt) -> list[int]:
    """`sizes` and the result give the size of each prefix. A block weighs what its recorded twin does."""
    if (recorded.trail, recorded.hidden) == (rebuilt.trail, rebuilt.hidden):
        return sizes
    identity = _by_digest if recorded.route.dialect == rebuilt.route.dialect else _across_dialects
    unclaimed: dict[Hashable, deque[tuple[int, int]]] = defaultdict(deque)
    guesses = estimates(recorded)
    for index, (start, end) in enumerate(pairwise([0, *sizes])):
        if index not in recorded.hidden:
            unclaimed[identity(recorded.blocks[index])].append((end - start, guesses[index]))

    head = recorded.blocks[: recorded.messages_start]
    weights: list[int | None] = []
    for index, block in enumerate(rebuilt.blocks):
        in_head, key = index < rebuilt.messages_start, identity(block)
        if in_head and key not in unclaimed:
            key = identity(_before_joining(block, head))
        if index not in rebuilt.hidden and unclaimed.get(key):
            weights.append(unclaimed[key].popleft()[0])
        else:
            # The recording already has the fixed text that its builder adds, and production sends it once.
            weights.append(0 if in_head and key in unclaimed else None)

    # A block without a twin most likely replaces one that is left over.
    left = [pair for twins in unclaimed.values() for pair in twins] or [(max(sizes, default=0), sum(guesses))]
    size, guess = map(sum, zip(*left, strict=True))
    density = size / guess if size and guess else 1.0
    pairs = zip(weights, estimates(rebuilt), strict=True)
    return list(accumulate(round(guess * density) if weight is None else weight for weight, guess in pairs))


def _by_digest(block: Block) -> Hashable:
    return block.digest


def _across_dialects(block: Block) -> Hashable:
    """Each dialect spells tools, calls and media its own way, so those go by name, id and order."""
    return block.kind, block.ref, block.text


def _before_joining(block: Block, head: list[Block]) -> Block:
    """The recorded block to which this one only joins the same text again, or else itself."""
    for old in head:
        if block.text and old.text:
            before, found, after = block.text.partition(old.text)
            if found and old.text.startswith(before) and old.text.endswith(after):
                return old
    return block
