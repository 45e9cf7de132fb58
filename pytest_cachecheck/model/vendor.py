"""What the kit must know of one vendor's cache. Each folder of `vendors` fills in a `Vendor`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from ..facts import Binding, ModelFacts, PlatformFacts
from ..jsonio import Body
from .dialect import Dialect
from .report import Effect

if TYPE_CHECKING:
    from .cache import CacheModel
    from .prompt import Block, Breakpoint, Flaw, Parameter, Prompt, Reading, Route


class Options(Struct, frozen=True, gc=False):
    """What a request asks of the cache at its top level. The fields mean what they do in `Prompt`."""

    parameters: "tuple[Parameter, ...]"
    thinking_turns: int | None
    prewarm: bool
    flaws: "list[Flaw]"
    thinking_binding: Binding = "never"


class RouteLimit(Struct, frozen=True):
    """Something that is valid elsewhere, but not on this route."""

    name: str
    pointer: str
    message: str
    fix: str
    effect: Effect = "rejected"
    certain: bool = True
    disputed: bool = False
    """A recording that shows the request accepted outranks the documents."""


class Fixes(Struct, frozen=True, kw_only=True):
    """The fixes that each vendor words in its own way."""

    marker: Callable[["Prompt"], str]
    """What a valid marker looks like."""
    marker_place: Callable[["Prompt"], str]
    mark_newest: Callable[["Prompt"], str]
    """The cheapest change that marks the final message, of those that the route takes and the request lacks."""
    mark_on_every_path: str
    longer_life: str
    longer_shared_life: str
    shorter_life: str
    write_less: Callable[["Prompt"], str]
    same_tools: str
    late: str
    """Where what varies does no harm."""


class Vendor(Struct, frozen=True, eq=False, kw_only=True):
    name: str
    """As the `providers` setting spells it."""
    family: str
    """The family of the vendor's models, in facts.json."""
    label: str
    """What sets its requests apart in a snapshot. Snapshots store it, so it must never be reworded."""
    dialects: tuple[str, ...] | None
    """The dialects in which the vendor's models are judged, at their usual paths only. None for any, at any path."""

    cache_of: Callable[[PlatformFacts, ModelFacts, Dialect, bool], "CacheModel"]
    """The last argument is true for a batch."""
    reading_of: Callable[[PlatformFacts, ModelFacts, Dialect], "Reading"]
    read_options: Callable[["Route", Body, frozenset[str]], Options]
    """Given the traits of the prompt's segments."""
    place_breakpoints: Callable[["Route", Body, "list[Block]", str, "list[Breakpoint]"], "list[Breakpoint]"]
    """The breakpoints on blocks, with those that the request's options add. Given the blocks and their kinds."""

    has_plain_markers: Callable[["Prompt"], bool]
    """Whether its markers are of the kind that every route takes, so that no rule need look at them."""
    unsupported: Callable[["Prompt"], Iterable[RouteLimit]]
    fixes: Fixes
