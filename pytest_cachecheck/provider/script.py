"""What a user can ask of the fake model, as plain data. `player.py` acts on it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
from msgspec import Meta, Struct

from ..errors import InputError

LATENCY = 0.05
"""Seconds for which a cold request waits, so that others that started with it can arrive."""
MAX_TURNS = 500

Failure: TypeAlias = Literal["overload", "outage", "cut-stream", "refusal", "max-tokens", "too-long"]
Arguments: TypeAlias = dict[str, Any] | str | None
"""Text is for a tool that takes free-form input. None has them made up."""
_Words: TypeAlias = Annotated[str, Meta(pattern=r"\S")]
_Count: TypeAlias = Annotated[int, Meta(ge=1)]


class Call(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    arguments: Arguments = None


class Step(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What happens to one request. With no field set, it is what would have happened anyway."""

    text: _Words | bool = False
    """Answer in these words. True has them made up."""
    calls: list[Call] | bool = False
    """Make these calls, each a `name` with optional `arguments`. True stands for the script's usual calls."""
    fail: Failure | None = None
    """`overload`, `outage`, `cut-stream`, `refusal`, `max-tokens` or `too-long`."""
    times: _Count | None = None
    """For how many requests. By default a step is for one, and a rule for all."""

    def __post_init__(self) -> None:
        if self.calls and self.fail not in (None, "cut-stream"):
            raise ValueError(f"`{self.fail}` leaves no room for `calls`")


class Rule(Step, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What happens to every request that meets all of its conditions."""

    contains: _Words | None = None
    """Text in the system prompt or in the newest message."""
    model: _Words | None = None
    """A part of the model's name."""
    over_tokens: _Count | None = None
    """The prompt is longer than this."""


class Script(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tool_turns: Annotated[int, Meta(ge=0)] = 0
    """Turns of tool calls before each answer."""
    parallel_calls: Annotated[int, Meta(ge=1, le=1000)] = 1
    """Calls in each of those turns."""
    thinking: bool = False
    """Start each turn with a signed thinking block."""
    tools: list[str] | dict[str, Arguments] = []
    """Names to call in rotation, or a map from name to arguments. By default, the request's first tool is called."""
    named_only: bool = False
    """A request that demands any call gets words, unless its last tool is in `tools` or named like a final answer."""
    text: _Words | None = None
    """The answer. By default, words are made up for each turn."""
    latency: Annotated[float, Meta(ge=0, le=60)] = LATENCY
    """Seconds of real time for which a cold request waits for others that started with it."""
    steps: list[Step | Failure] = []
    """What happens to the next requests, one by one. A failure's name is a step too."""
    rules: list[Rule] = []
    """What happens to every request of a kind. The first that applies outranks the steps."""
    max_turns: _Count = MAX_TURNS
    """A conversation is stopped, and its run fails, after this many turns beyond its tool turns."""

    @classmethod
    def parse(cls, fields: object, file: str | None = None) -> Self:
        try:
            return msgspec.convert(msgspec.to_builtins(fields), cls)
        except (msgspec.ValidationError, TypeError, RecursionError) as error:
            raise InputError(f"cannot use the script: {error}", file) from None

    @classmethod
    def load(cls, file: str) -> Self:
        """Raises InputError."""
        try:
            return cls.parse(json.loads(Path(file).read_bytes()), file)
        except OSError as error:
            raise InputError(f"cannot read the script: {error.strerror}", file) from None
        except json.JSONDecodeError as error:
            raise InputError(f"the script is not JSON: {error.msg}", file, error.lineno) from None
        except (ValueError, RecursionError):
            raise InputError("the script is not JSON", file) from None
