"""How to recognise and parse one API. Each dialect fills in a `DialectReader`; nothing else knows its spelling."""

from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct

from ..facts import PlatformFacts
from ..jsonio import Body, Json
from ..model import Dialect, Route, Segment
from .draft import Draft

Parsed: TypeAlias = tuple[Segment, int]
"""A segment, and the number of bytes that it alone keeps alive."""


class Endpoint(Struct, frozen=True, cache_hash=True):
    name: str
    path: str
    """A pattern for the end of a URL's path. Its group `model`, if it has one, names the model."""
    platform: str | None = None
    """The platform that has this endpoint, at any host."""
    counts_tokens: bool = False
    streams: bool = False
    batch: bool = False


class Address(Struct, frozen=True):
    """What a URL says, which may be nothing."""

    given: bool
    dialect: "DialectReader | None" = None
    endpoint: Endpoint | None = None
    platform: PlatformFacts | None = None
    model: str = ""
    deployment: str = ""
    """Azure's name for a model, where the body gives none."""

    @property
    def counts_tokens(self) -> bool:
        return self.endpoint is not None and self.endpoint.counts_tokens


class DialectReader(Dialect, frozen=True, kw_only=True):
    # Recognising a request
    endpoints: tuple[Endpoint, ...]
    fits: Callable[[Body, str], bool]
    """Whether a body for this model is spelled so, when no URL says."""
    guess_platform: Callable[[Body, str], str]
    may_hide_claude: Callable[[Route, Address, Body], bool]
    """Whether to judge a request that does not name Claude. Plenty of JSON has `messages`."""

    # Parsing it
    read_tools: Callable[[Any, Draft], None]
    read_system: Callable[[Any, Draft], None]
    read_message: Callable[[Any, Draft], None]
    read_plain_system: Callable[[Any], Parsed | None] | None = None
    read_plain_message: Callable[[Any], Parsed | None] | None = None
    """Quicker ways from undecoded JSON to the same segment, for what they can tell is ordinary."""

    # Reading its response
    answer_parts: Callable[[Json], list[Json] | None]
    """The blocks, or pieces of blocks, in a response or in one event; None if it is not spelled so."""
