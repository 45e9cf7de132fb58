"""How many tokens each prefix of one prompt holds, given estimates for all and the provider's counts for a few."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

SAME_PREFIX_WITHIN = 0.35
"""How near a recorded read must be to a prefix's estimate to be taken for that prefix's size."""


class Ruler(Struct, gc=False):
    """Calling it with a block's index gives the size of the prefix that ends there. Sizes never shrink along it."""

    estimates: list[int]
    density: float
    """The provider's tokens for each estimated one, past the last prefix that it has counted."""
    tail: int
    """The tokens after the last block, which no marker can cover."""
    _pins: Sequence[tuple[int, int]] = ()

    def __call__(self, index: int) -> int:
        pins = self._pins
        above = bisect_left(pins, (index, 0))
        if above < len(pins) and pins[above][0] == index:
            return pins[above][1]
        start, size = pins[above - 1] if above else (-1, 0)
        origin, density = self._estimate(start), self.density
        if above < len(pins):
            density = (pins[above][1] - size) / max(self._estimate(pins[above][0]) - origin, 1)
        return size + round((self._estimate(index) - origin) * density)

    def pin(self, index: int, size: int) -> None:
        """Fix a prefix's size, and forget the earlier pins that contradict it."""
        if index < 0 or size < 0:
            return
        below = [pin for pin in self._pins if pin[0] < index and pin[1] <= size]
        self._pins = [*below, (index, size), *[pin for pin in self._pins if pin[0] > index and pin[1] >= size]]

    @property
    def total(self) -> int:
        return self(len(self.estimates) - 1) + self.tail

    def table(self) -> list[int]:
        """Every prefix's size, at a fraction of the cost of asking for each."""
        estimates = self.estimates
        if not estimates or (not self._pins and self.density == 1):
            return estimates
        sizes = [self(0)]  # it holds the provider's overhead for tools
        for start, end in pairwise(sorted({0, len(estimates) - 1, *(index for index, _ in self._pins)})):
            origin, size, end_size = estimates[start], sizes[-1], self(end)
            density = (end_size - size) / max(estimates[end] - origin, 1)
            sizes += [size + round((estimate - origin) * density) for estimate in estimates[start + 1 : end]]
            sizes.append(end_size)
        return sizes

    def _estimate(self, index: int) -> int:
        return self.estimates[index] if index >= 0 else 0
