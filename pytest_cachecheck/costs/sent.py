"""A request that was sent, as it is kept for serving again: with its place in its conversation, and its evidence."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Self

from msgspec.structs import replace

from ..model import Breakpoint, CacheRequest, Usage


class SentRequest(CacheRequest, gc=False):
    """Repairs add and remove blocks ahead of the newest turn, so they name a block there by how many follow it."""

    number: int = 0
    """The request's position among the requests of its audit."""
    parent: int = -1
    """The number of the request that it continues."""
    bases: tuple[int, int, int] = (0, 0, 0)
    seeds: tuple[int, int, int] = (0, 0, 0)
    recorded_setup: int = 0
    """`Prompt.setup` as it was sent. No repair changes it, so repairs name a setup by it."""
    new_blocks: int = 0
    """How many blocks at its end its conversation had not sent before."""
    warm: int = 0
    """Tokens that the request reads in any version of its agent's traffic, since somebody else had cached them."""
    matched_within: int = 0
    """Tokens that the request reads from a cache that matches any prefix, where they end inside a block."""
    after_server_result: int | None = None
    """How many blocks follow a server tool's result, which the provider cached itself if the parent had a marker."""

    recorded: Usage | None = None
    """The provider's count for this very prompt."""
    simulated_hit: int = -1
    parent_size: int = 0
    """The provider's count for the part that is not new, where the parent's response shows it."""
    was_missed: bool = False
    """The recording shows that the provider ignored its markers, or did not serve the simulated hit."""
    unserved: int = 0
    """The size of a simulated hit that the provider did not serve."""
    is_rerun: bool = False
    """The request read all that it marked from outside the recording, as when a test is recorded twice."""
    is_row: bool = False
    """The request was made up from a row of usage, so its sizes are the provider's own."""

    def with_breakpoints(self, points: Iterable[Breakpoint]) -> Self:
        return replace(self, breakpoints=tuple(sorted(points, key=attrgetter("index"))))

    def marked_at(self, index: int) -> Self:
        """A new marker takes the lifetime of the next, since a short life may not come before a long one."""
        later = [point for point in self.breakpoints if point.index >= index]
        if index < 0 or any(point.index == index for point in later):
            return self
        ttl = later[0].ttl if later else self.route.cache.short_ttl
        return self.with_breakpoints((Breakpoint(index, ttl), *self.breakpoints))

    def with_tokens_moved_back(self, index: int, tokens: int) -> Self:
        """Tokens from this block on are sent behind every marker instead."""
        least = self.size(index - 1)
        return replace(self, sizes=self.sizes[:index] + [max(size - tokens, least) for size in self.sizes[index:]])

    def spliced(self, start: int, stop: int, keys: list[int], sizes: list[int], kind: str, growth: int) -> Self:
        """With other blocks in place of these, and `growth` more tokens. Their markers go to the last new block."""
        end = start + len(keys)

        def moved(index: int, least: int) -> int:
            return max(index + end - stop, least)

        return replace(
            self,
            keys=self.keys[:start] + keys + self.keys[stop:],
            sizes=self.sizes[:start] + sizes + [max(size + growth, sizes[-1]) for size in self.sizes[stop:]],
            kinds=self.kinds[:start] + kind * len(keys) + self.kinds[stop:],
            system_start=self.system_start if self.system_start <= start else moved(self.system_start, end),
            messages_start=self.messages_start if self.messages_start <= start else moved(self.messages_start, end),
            breakpoints=tuple(
                point if point.index < start else replace(point, index=moved(point.index, end - 1))
                for point in self.breakpoints
            ),
            tokens=self.tokens + growth,
        )
