"""The way in to any builder.

with open_builder(target) as builder:
    body = builder.build(BuilderInput(request)).body  # raises Unsupported or BuilderError
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from msgspec import Struct

from ...errors import InputError
from ...jsonio import Json
from ..raw import RawType
from .command import Command
from .loading import RAW_TYPES, load_raw

DEFAULT_TIMEOUT = 10.0
_FIRST_ANSWER_FACTOR = 3  # the first answer may wait for imports or a compiler
_SHORTEST_WAIT = 1.0
_HANGS_BEFORE_GIVING_UP = 5


class Timeout:
    def __init__(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.timeout = timeout
        self.slowest: float | None = None
        self.hangs = 0

    @property
    def seconds(self) -> float:
        longest = self.timeout * _FIRST_ANSWER_FACTOR
        if self.hangs:
            return min(longest, max(_SHORTEST_WAIT, 4 * (self.slowest or 0)))
        if self.slowest is None:
            return longest
        return min(longest, max(self.timeout, 2 * self.slowest))  # a restart is slow again

    @property
    def exhausted(self) -> bool:
        return self.slowest is None and self.hangs >= _HANGS_BEFORE_GIVING_UP


if TYPE_CHECKING:
    from ...model import Exchange


class Unsupported(Exception):
    """The builder cannot take this request. Its case is skipped, not passed."""


class BuilderError(Exception):
    """The builder gave no request. The message quotes no prompt; `output`, its traceback or stderr, may."""

    fix = "give a request for every input; `pytest-cachecheck explain builder-failed` says how to skip one"

    def __init__(self, message: str, output: str = "", fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.output = output
        self.fix = fix or self.fix


class Hung(BuilderError):
    """The builder gave no answer in time."""

    fix = "if the builder is only slow, raise the timeout; a command must end each answer with a newline and flush it"


class BuilderInput(Struct, frozen=True):
    """One request, and the circumstances that a Python builder gets it in."""

    request: Json
    continues: int = 0
    """How many of its messages were in the previous call. They arrive as the same objects, edits and all."""
    clock: float | None = None
    """What the wall clock shows, in seconds since the epoch."""


class Built(Struct, frozen=True):
    body: Json
    """Plain data that nothing else holds, with raw blocks decoded wherever they may be."""
    url: str = ""

    def exchange(self, **fields: Any) -> "Exchange":
        from ...readers import exchange_from  # a hosted builder's process never needs the readers

        return exchange_from(self.body, self.url, **fields)


class Builder(ABC):
    """Use one as a context manager. After a failure it is ready for the next request."""

    source: tuple[str, int] | None = None
    """The file and line that define the builder, once they are known."""

    def __init__(self, timeout: Timeout) -> None:
        self.timeout = timeout

    def build(self, call: BuilderInput) -> Built:
        """Raises Unsupported or BuilderError; or InputError, if the builder cannot be started at all."""
        timeout = self.timeout
        if timeout.exhausted:
            raise Hung(f"not tried, as the builder answered none of the first {timeout.hangs} requests")
        hangs, started = timeout.hangs, time.monotonic()
        try:
            return self.build_within(call, timeout.seconds)
        except Hung:
            timeout.hangs += 1
            raise
        finally:
            if timeout.hangs == hangs:
                timeout.slowest = max(timeout.slowest or 0, time.monotonic() - started)

    @abstractmethod
    def build_within(self, call: BuilderInput, seconds: float) -> Built: ...

    def restart(self, hash_seed: int) -> None:  # noqa: B027
        """Go on in a new process, if the builder has a process of its own."""

    def close(self) -> None:  # noqa: B027
        """Release what the builder holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


Target: TypeAlias = Callable[..., object] | Command | str
"""A function, a program, or `MODULE:FUNCTION`, which gets a process of its own."""


def open_builder(target: Target, *, raw: RawType | str = str, timeout: float | None = None) -> Builder:
    """`raw` is the type of a Python builder's raw blocks; for `MODULE:FUNCTION`, give it by name too."""
    limit = Timeout(timeout or (target.timeout if isinstance(target, Command) else None) or DEFAULT_TIMEOUT)
    if callable(target):
        from .function import Function

        return Function(target, (load_raw(raw) if isinstance(raw, str) else raw) or str, limit)

    from .process import Hosted, Process

    if isinstance(target, Command):
        return Process(target, limit)
    if isinstance(target, str):
        return Hosted(target, _name_of(raw), limit)
    raise InputError(f"a builder is a function or a Command, not a {type(target).__name__}")


def _name_of(raw: RawType | str) -> str:
    name = raw if isinstance(raw, str) else next((name for name, it in RAW_TYPES.items() if it is raw), None)
    if name is None:
        raise InputError("for a builder that is given as MODULE:FUNCTION, give `raw` in that form too")
    return name
