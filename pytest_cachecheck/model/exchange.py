"""One HTTP request and what is known of its answer, whatever recorded it."""

from typing import Any

from msgspec import Struct

from ..jsonio import Body


class Usage(Struct, frozen=True, gc=False):
    """Token counts. `input` excludes cached tokens, whatever the dialect reported."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that was written for an hour."""
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def hit_ratio(self) -> float:
        return self.cache_read / self.prompt if self.prompt else 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.cache_write_1h + other.cache_write_1h,
            self.output + other.output,
        )


class Reply(Struct, frozen=True):
    usage: Usage | None = None
    iterated: bool = False
    """Server tools or compaction ran, so `usage` does not measure this request's prompt alone."""
    id: str | None = None
    content: list[Any] | None = None
    """The Messages API's content blocks. Only read if a thread or thinking will bring them back."""
    thought: bool = False
    """The answer holds thinking."""


class Exchange(Struct, frozen=True):
    body: Body | None
    """None when the request had no body, or one that is not a JSON object."""
    url: str = ""
    request: int = 0
    """Position among all of the source's HTTP exchanges, from 0."""
    line: int | None = None
    time: float | None = None
    """Seconds since the epoch."""
    status: int | None = None
    reply: Reply | None = None
    unreadable: str | None = None
    """Why a body that was sent is not in `body`. It matters only if the URL is a model's."""
    keys_sorted: bool = False
    """The recorder reordered the body's keys."""
    origin: str | None = None
    """`file:line` of the user's code that sent the request, when it was watched live."""
