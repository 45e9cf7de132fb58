"""A request as a cache meets it: keys, sizes, breakpoints and times. It holds no text, so it is cheap to keep."""

from typing import Self

from msgspec import Struct

from .prompt import Breakpoint, Prompt, Route


class CacheRequest(Struct, gc=False):
    """The fields that `Prompt` has too mean the same. The lists are shared with it, so they must not be edited."""

    route: Route
    keys: list[int]
    sizes: list[int]
    kinds: str
    system_start: int
    messages_start: int
    breakpoints: tuple[Breakpoint, ...]
    tokens: int
    time: float | None = None
    ready: float | None = None
    """When its response began, if that is known. Until then nobody can read what it writes."""

    @classmethod
    def of(cls, prompt: Prompt, time: float | None = None, ready: float | None = None) -> Self:
        points = prompt.breakpoints
        if prompt.held_marker:
            points = tuple(sorted((*points, prompt.held_marker), key=lambda point: point.index))
        return cls(
            prompt.route,
            prompt.keys,
            prompt.sizes,
            prompt.kinds,
            prompt.system_start,
            prompt.messages_start,
            points,
            prompt.tokens,
            time,
            ready,
        )

    def size(self, index: int) -> int:
        """The tokens in the prefix that ends with this block. The index may be -1."""
        return self.sizes[index] if index >= 0 else 0

    @property
    def last_marked(self) -> int:
        """Index of the last block with a breakpoint; -1 if there is none."""
        return max([point.index for point in self.breakpoints], default=-1)
