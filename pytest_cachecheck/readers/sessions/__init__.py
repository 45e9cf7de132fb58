"""The logs that coding agents keep of their sessions, with a file here for each agent.

Such a log states a setting once, on a line of its own. So a follower takes all of a file's lines in the order of
writing, and gives each call what held when it was made.
"""

from typing import Protocol

from msgspec import Struct

from ...jsonio import Json


class Context(Struct, frozen=True, gc=False):
    """What the lines before a call say about it."""

    model: object
    session: str = ""
    events: tuple[str, ...] = ()
    service_tier: object = None
    ids: tuple[str, ...] = ()


NO_CONTEXT = Context(None)


class Follower(Protocol):
    def follow(self, line: Json) -> Context | None:
        """None unless the line is a call that is to be billed."""


class Conversation(Struct):
    name: str = ""
    model: object = None
    thinking: object = None
    compacted: bool = False
    """The conversation was compacted since its last call."""
    _at_last_call: tuple[object, object] | None = None

    def next_call(self) -> Context:
        """A setting that was changed and changed back between two calls is no event."""
        model, thinking = self._at_last_call or (self.model, self.thinking)
        happened = {"compaction": self.compacted, "model": self.model != model, "thinking": self.thinking != thinking}
        self._at_last_call, self.compacted = (self.model, self.thinking), False
        return Context(self.model, self.name, tuple(filter(happened.get, happened)))
