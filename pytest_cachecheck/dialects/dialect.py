"""What the kit must know of one API. Each dialect's module fills in a `Dialect`; nothing else knows its spelling."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any, TypeAlias

from msgspec import Struct

from ..facts import PlatformFacts
from ..jsonio import Body, Json
from ..model import Route, Segment
from .draft import Draft

Parsed: TypeAlias = tuple[Segment, int]
"""With the bytes that it alone keeps alive."""


class Endpoint(Struct, frozen=True, cache_hash=True):
    name: str
    path: str
    """A pattern for the end of a URL's path. Its group `model`, if it has one, names the model."""
    platform: str | None = None
    """Whose it is, at any host."""
    counts_tokens: bool = False
    streams: bool = False
    batch: bool = False


class Address(Struct, frozen=True):
    """What a URL says, which may be nothing."""

    given: bool
    dialect: "Dialect | None" = None
    endpoint: Endpoint | None = None
    platform: PlatformFacts | None = None
    model: str = ""
    deployment: str = ""
    """Azure's name for a model, where the body gives none."""

    @property
    def counts_tokens(self) -> bool:
        return self.endpoint is not None and self.endpoint.counts_tokens


def _top_level(body: Body) -> tuple[tuple[str, Body], ...]:
    return (("", body),)


class Dialect(Struct, frozen=True, eq=False, kw_only=True):
    name: str

    # Recognising a request
    endpoints: tuple[Endpoint, ...]
    usual_path: str
    """Where a request goes. `{model}` stands for the model."""
    fits: Callable[[Body, str], bool]
    """Whether a body for this model is spelled so, when no URL says."""
    guess_platform: Callable[[Body, str], str]
    may_hide_claude: Callable[[Route, Address, Body], bool]
    """Whether to judge a request that does not name Claude. Plenty of JSON has `messages`."""
    serves_openai: bool = False
    """OpenAI's models are judged in it."""

    # Parsing it
    read_tools: Callable[[Any, Draft], None]
    read_system: Callable[[Any, Draft], None]
    read_message: Callable[[Any, Draft], None]
    read_plain_system: Callable[[Any], Parsed | None] | None = None
    read_plain_message: Callable[[Any], Parsed | None] | None = None
    """Quicker ways from undecoded JSON to the same segment, for what they can tell is ordinary."""
    tools_of: Callable[[Body], object] = methodcaller("get", "tools")
    parameters_of: Callable[[Body], tuple[tuple[str, Body], ...]] = _top_level
    """The objects that hold the request's parameters, each with its pointer."""
    system_key: str = "system"
    history_key: str = "messages"
    takes_bare_text: bool = False
    """A string may stand for a history of one message, and there need be none."""
    held_pointer: str = "/thread"
    """Stands for whatever the server holds."""
    continues: Callable[[Body], str | None] | None = None
    """The name of the stored history that a request goes on from, where the setup is not stored with it."""
    model_pointer: str = "/model"
    tools_pointer: str = "/tools"
    system_pointer: str = "/system"
    takes_automatic: bool = True
    """It has a top-level marker."""

    # Reading its response
    answer_parts: Callable[[Json], list[Json] | None]
    """The blocks, or pieces of blocks, in a response or in one event; None if it is not spelled so."""

    # Translating
    to_messages: Callable[[Json], Json] | None = None
    """A plain body in the Messages shape; None if that is its own. Raises what a body with no such form causes."""
    from_messages: Callable[[Json], Json] | None = None
    """The reverse, markers included, where builders take this dialect. Raises ValueError if anything would be lost."""
    carries_thinking: bool = True
    """Every gateway has a form for it."""
    carries_result_media: bool = True
    tells_media_apart: bool = True
    """A document never travels as an image."""

    # Its words for a fix
    marker_type: str = "ephemeral"
    first_marker: str | None = None
    """How to ask Claude to cache at all, where that is not plain."""
    marker_place: str = "put the marker on a content block, turning string content into one text block first"

    @property
    def translated(self) -> bool:
        return self.to_messages is not None
