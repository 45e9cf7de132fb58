"""How one model's cache behaves on one platform. The rules, the simulator and the policies all ask here."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from ..facts import Prices
from .exchange import Usage

if TYPE_CHECKING:
    from .prompt import Breakpoint
    from .request import CacheRequest

Size: TypeAlias = Callable[[int], int]
"""Tokens in the prefix that ends with the block at an index."""
USUAL_PRICES = Prices(input=1, write_5m=1.25, write_1h=2, read=0.1)


class CacheModel(Struct, frozen=True, eq=False, kw_only=True):
    """Each vendor has a subclass."""

    lifetimes: dict[str, int]
    """Seconds by `ttl`, shortest first."""
    short_ttl: str
    long_ttl: str | None
    """What `Usage.cache_write_1h` counts."""
    limit: int
    """The most breakpoints in a request."""
    refuses_extra: bool
    """One too many is a 400. Otherwise the last ones count."""
    may_repair: bool = False
    """A gateway may trim the markers to the limit and take them off thinking, so neither is a certain 400."""
    best_effort: bool
    """Requests run in any order and at any time, so no hit is promised."""
    lookback: int
    """Positions that a marker checks, its own included."""
    works_unasked: bool = False
    """The provider adds a breakpoint of its own, unless the request opts out."""
    minimum: int | None
    """The shortest prefix that is cached, in tokens; None if unknown."""
    caches: bool = True
    """False where markers are accepted and ignored."""
    step: int = 0
    """If any prefix matches, marked or not and even within a block: the tokens that a read is a multiple of."""
    sure_minimum: int = 0
    """For a cache that works unasked: the size from which it surely does. A smaller prompt may not be meant for it."""
    usual_prices: Prices = USUAL_PRICES
    """Most models' ratios. Without a price they still show whether a fix pays, and the dollars are never shown."""

    @property
    def takes_markers(self) -> bool:
        return not self.step

    @property
    def shortest_life(self) -> int:
        return self.lifetimes[self.short_ttl]

    @property
    def longest_life(self) -> int:
        return self.lifetimes[self.long_ttl or self.short_ttl]

    def breakpoints(self, request: "CacheRequest", size: Size | None = None) -> tuple["Breakpoint", ...]:
        """The breakpoints that take effect. With `size`, one on a prefix under the minimum does not."""
        if request.route.counts_tokens or not self.caches:
            return ()
        return self._long_enough(request.breakpoints[0 if self.refuses_extra else -self.limit :], size)

    def _long_enough(self, points: Sequence["Breakpoint"], size: Size | None) -> tuple["Breakpoint", ...]:
        if size and self.minimum:
            return tuple([point for point in points if point.index >= 0 and size(point.index) >= self.minimum])
        return tuple([point for point in points if point.index >= 0])

    def window(self, request: "CacheRequest", marked: int) -> Iterable[int]:
        """The blocks at which a marker looks for an entry, nearest first."""
        raise NotImplementedError

    def out_of_reach(self, blocks: int) -> str:
        """Why a marker does not find an entry that ends this many blocks before it."""
        raise NotImplementedError

    def reported(self, usage: Usage) -> Usage:
        """What the provider says of a request that reads and writes this much."""
        return usage

    def implied(self, usage: Usage) -> Usage:
        """The reverse: with the writes that it does not mention."""
        return usage
