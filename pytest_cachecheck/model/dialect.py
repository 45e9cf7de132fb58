"""Where one API keeps each part of a request, and what it can express. Its reader is in `dialects`."""

from collections.abc import Callable
from operator import methodcaller

from msgspec import Struct

from ..jsonio import Body, Json


def _top_level(body: Body) -> tuple[tuple[str, Body], ...]:
    return (("", body),)


class Dialect(Struct, frozen=True, eq=False, kw_only=True):
    name: str

    usual_path: str
    """Where a request goes. `{model}` stands for the model."""

    # Where things are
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
    """The API has a top-level marker."""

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
    marker_place: str = "put the marker on a content block, turning string content into one text block first"

    @property
    def translated(self) -> bool:
        return self.to_messages is not None
