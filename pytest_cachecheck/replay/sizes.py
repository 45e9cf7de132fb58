"""How many tokens each prefix holds: what responses have shown, with estimates in between.

Sizes here go by cache key and are learnt in order, since a prediction must not see its own response. `costs.measuring`
prices fixes with hindsight, one agent at a time and without the prompts. All that they can share is in `Ruler`.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from itertools import accumulate, pairwise
from operator import attrgetter

from ..costs.ruler import SAME_PREFIX_WITHIN, Ruler
from ..model import Prompt, Usage
from ..model.estimate import prompt_size

_DENSITIES = (0.5, 3.3)
"""Real tokens for each estimated one. Recorded traffic runs from 7.9 down to 1.2 characters a token."""


class Sizes:
    """What the responses so far have shown, by cache key."""

    def __init__(self) -> None:
        self.has_measured = False
        """Until then every size is the prompt's own estimate."""
        self._measured: dict[int, int] = {}
        self._inferred: dict[int, int] = {}
        """Shares of a measured size. They are kept so that a prefix weighs the same in every request."""
        self._densities: dict[str, float] = {}
        self._tails: dict[str, int] = {}

    def ruler(self, prompt: Prompt, landmarks: Iterable[int]) -> Ruler:
        """`landmarks` are the blocks, besides its own markers, where an earlier response may have shown a size."""
        if not self.has_measured:
            return Ruler(prompt.sizes, 1.0, prompt.trailing)
        model = prompt.route.model
        ruler = Ruler(prompt.sizes, self._densities.get(model, 1.0), prompt.trailing or self._tails.get(model, 0))
        self.recall(prompt, ruler, {*landmarks, *_landmarks(prompt)})
        return ruler

    def recall(self, prompt: Prompt, ruler: Ruler, indices: Iterable[int]) -> None:
        keys = [(index, prompt.keys[index]) for index in indices if 0 <= index < len(prompt.blocks)]
        for known in (self._inferred, self._measured):
            for index, key in keys:
                if key in known:
                    ruler.pin(index, known[key])

    def is_measured(self, prompt: Prompt, index: int) -> bool:
        return prompt.keys[index] in self._measured

    def note(self, prompt: Prompt, index: int, size: int) -> None:
        self._measured[prompt.keys[index]] = size
        self.has_measured = True

    def learn(self, prompt: Prompt, ruler: Ruler, usage: Usage, hit: int) -> None:
        """Take in the response to the ruler's own request, where `hit` is the read that was expected."""
        cached = usage.cached
        last, marked, model = len(prompt.blocks) - 1, prompt.last_marked, prompt.route.model
        if last < 0 or not usage.prompt or not (cached or prompt_size(prompt, usage)[1]):
            return  # a mock made the usage up
        if cached and marked == last:
            self._tails[model] = ruler.tail = usage.input
        else:
            ruler.tail = min(ruler.tail, usage.input)
            self._measure(prompt, ruler, last, usage.prompt - ruler.tail)
        if cached and marked >= 0:
            self._measure(prompt, ruler, marked, cached)
            if usage.cache_read and usage.cache_write:
                self._attribute_read(prompt, ruler, usage.cache_read, hit)
            if 0 < usage.cache_write_1h < usage.cache_write:
                hour = max(
                    [point.index for point in prompt.breakpoints if point.ttl == prompt.route.cache.long_ttl],
                    default=-1,
                )
                if 0 <= hour < marked:
                    self._measure(prompt, ruler, hour, usage.cache_read + usage.cache_write_1h)
        for index in _landmarks(prompt):
            if index >= 0 and (key := prompt.keys[index]) not in self._measured:
                self._inferred[key] = ruler(index)
        if "unsized" not in prompt.traits:
            low, high = _DENSITIES
            self._densities[model] = min(max(usage.prompt / max(prompt.size(last), 1), low), high)

    def _measure(self, prompt: Prompt, ruler: Ruler, index: int, size: int) -> None:
        self.note(prompt, index, size)
        ruler.pin(index, size)

    def _attribute_read(self, prompt: Prompt, ruler: Ruler, read: int, hit: int) -> None:
        """A read is the size of the expected hit or, in a recording that started warm, of some earlier marker."""
        places = {hit, *(point.index for point in prompt.breakpoints)} - {-1, prompt.last_marked}
        nearest = min(places, key=lambda index: abs(ruler(index) - read), default=None)
        if nearest is None or self.is_measured(prompt, nearest):
            return
        if abs(ruler(nearest) - read) <= read * SAME_PREFIX_WITHIN:
            self._measure(prompt, ruler, nearest, read)


def _landmarks(prompt: Prompt) -> set[int]:
    ends = (prompt.system_start, prompt.messages_start, len(prompt.blocks))
    return {end - 1 for end in ends} | {point.index for point in prompt.breakpoints}


def carry_over(recorded: Prompt, sizes: list[int], rebuilt: Prompt) -> list[int]:
    """`sizes` and the result give the size of each prefix. A block weighs what its recorded twin does."""
    if (recorded.keys, recorded.hidden) == (rebuilt.keys, rebuilt.hidden):
        return sizes
    overhead = _tool_overhead(recorded)
    sizes = [max(size - overhead, 0) for size in sizes]
    identity = attrgetter("digest" if recorded.route.dialect == rebuilt.route.dialect else "across_dialects")
    unclaimed: dict[Hashable, deque[tuple[int, int]]] = defaultdict(deque)
    guesses = _estimates(recorded)
    for index, (start, end) in enumerate(pairwise([0, *sizes])):
        if index not in recorded.hidden:
            unclaimed[identity(recorded.blocks[index])].append((end - start, guesses[index]))

    weights: list[int | None] = []
    for index, block in enumerate(rebuilt.blocks):
        twins = unclaimed.get(identity(block))
        weights.append(twins.popleft()[0] if twins and index not in rebuilt.hidden else None)

    # A block without a twin most likely replaces one that is left over.
    left = [pair for twins in unclaimed.values() for pair in twins] or [(max(sizes, default=0), sum(guesses))]
    size, guess = map(sum, zip(*left, strict=True))
    density = size / guess if size and guess else 1.0
    pairs = zip(weights, _estimates(rebuilt), strict=True)
    carried = accumulate(round(guess * density) if weight is None else weight for weight, guess in pairs)
    overhead = _tool_overhead(rebuilt)
    return [size + overhead for size in carried]


def _tool_overhead(prompt: Prompt) -> int:
    """What the provider adds for having tools. As a part of the first tool's weight, it would grow with that tool."""
    return prompt.route.facts.tool_overhead if prompt.system_start else 0


def _estimates(prompt: Prompt) -> list[int]:
    """Each block's tokens, at four characters each."""
    return [0 if index in prompt.hidden else block.tokens for index, block in enumerate(prompt.blocks)]
