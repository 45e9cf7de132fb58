"""The way in to any builder.

with open_builder(target) as builder:
    given = builder.load(clock).given(request)
    body = builder.build(BuilderInput(given)).body  # raises Unsupported or BuilderError
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeAlias

from msgspec import Struct

from ..errors import InputError
from ..jsonio import MAX_DEPTH, Json, loads, slice_text
from ..model import Caller, Exchange, Finding
from .command import Command
from .interface import Interface
from .loading import RAW_TYPES, load_raw
from .raw import RawType

BUILDER_FAILED = "builder-failed"
DEFAULT_TIMEOUT = 10.0
_FIRST_ANSWER_FACTOR = 3  # the first answer may wait for imports or a compiler
_SHORTEST_WAIT = 1.0
_HANGS_BEFORE_GIVING_UP = 5


class Timeout:
    """How long to wait for a builder: longer if it has been slow, and only briefly once it has hung."""

    def __init__(self, timeout: float | None = None) -> None:
        self.timeout = timeout or DEFAULT_TIMEOUT
        self.slowest: float | None = None
        self.startup = 0.0
        """How long the builder took to load, where that is no part of an answer."""
        self.hangs = 0

    @property
    def seconds(self) -> float:
        longest = self.timeout * _FIRST_ANSWER_FACTOR
        if self.hangs:
            return min(longest, max(_SHORTEST_WAIT, 4 * ((self.slowest or 0) + self.startup)))
        if self.slowest is None:
            return longest
        return min(longest, max(self.timeout, 2 * (self.slowest + self.startup)))  # a restart is slow again

    @property
    def exhausted(self) -> bool:
        return self.slowest is None and self.hangs >= _HANGS_BEFORE_GIVING_UP

    @contextmanager
    def attempt(self) -> Iterator[float]:
        """Gives the seconds to wait, and counts a hang."""
        if self.exhausted:
            raise Hung(f"not tried, as the builder answered none of the first {self.hangs} requests")
        try:
            yield self.seconds
        except Hung:
            self.hangs += 1
            raise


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

    def finding(self, request: int) -> Finding:
        return Finding(rule=BUILDER_FAILED, effect="rejected", request=request, message=self.message, fix=self.fix)


class Hung(BuilderError):
    """The builder gave no answer in time."""

    fix = "if the builder is only slow, raise the timeout; a command must end each answer with a newline and flush it"


class BuilderInput(Struct, frozen=True):
    """One request, and the circumstances that a Python builder gets it in."""

    request: Json
    """As the builder takes it: see `Interface.given`."""
    continues: int = 0
    """How many of its messages were in the previous call. They arrive as the same objects, edits and all."""
    clock: float | None = None
    """What the wall clock shows, in seconds since the epoch."""
    sliced: bool = False
    """The request may be sliced in part, and the answer may be too."""

    def read(self, answer: bytes) -> Json:
        return slice_text(answer) if self.sliced else loads(answer)


class Built(Struct, frozen=True):
    body: Json
    """Plain data that nothing else holds, with raw blocks decoded wherever they may be."""
    url: str = ""
    only_messages: bool = False
    """The builder returned a list, which `body` holds as its `messages`."""
    caller: Caller | None = None
    """None unless the request's headers were seen."""

    def completed(self, model: str, interface: Interface) -> "Built":
        """Adds the model if the builder does not choose one, and chat's URL if it took chat and gave chat."""
        chooses_model = not self.only_messages and (interface.takes is None or "model" in interface.takes)
        body = self.body if chooses_model or self.url or "modelId" in self.body else {"model": model} | self.body
        url = self.url or (interface.dialect.usual_path if interface.is_untranslated(body) else "")
        return Built(body, url, self.only_messages, self.caller)

    def exchange(self, **fields: Any) -> Exchange:
        from ..readers.live import exchange_from  # a builder's own process starts often, and needs no reader

        return exchange_from(self.body, self.url, **fields)


class Builder(ABC):
    """Use one as a context manager. After a failure it is ready for the next request."""

    source: tuple[str, int] | None = None
    """The file and line that define the builder, once they are known."""

    follows_clock = True
    """The builder sees `BuilderInput.clock`."""
    shows_minutes: bool | None = None
    """For a builder that does not follow the clock: whether its prompt holds the time. None until a wait has told."""

    def __init__(self, timeout: Timeout, interface: Interface) -> None:
        self.timeout = timeout
        self.interface = interface
        """As far as it is known before `load`."""

    def load(self, clock: float | None) -> Interface:
        """Learn what the builder takes, importing it at this time if need be. Raises as `build` does."""
        return self.interface

    def announce(self, calls: Iterable[BuilderInput]) -> None:  # noqa: B027
        """`build` is about to get these very calls in turn, up to the first that fails. A builder may start on them."""

    def build(self, call: BuilderInput) -> Built:
        """Raises Unsupported or BuilderError; or InputError, if the builder cannot be started at all."""
        timeout = self.timeout
        hangs, started = timeout.hangs, time.monotonic()
        try:
            with timeout.attempt() as seconds:
                return self.build_within(call, seconds)
        except RecursionError:
            raise BuilderError(f"the builder's request is nested deeper than the limit of {MAX_DEPTH} levels") from None
        finally:
            if timeout.hangs == hangs and not timeout.exhausted:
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


class Declared(Struct, frozen=True):
    """A builder, with what its user says that it takes."""

    target: Callable[..., object] | Command | str
    takes: str | Iterable[str] | None = None
    input: str | None = None


Target: TypeAlias = Callable[..., object] | Command | str
"""A function, a program, or `MODULE:FUNCTION`, which gets a process of its own."""


def open_builder(builder: Target | Declared, *, raw: RawType | str = str, timeout: float | None = None) -> Builder:
    """`raw` is the type of a Python builder's raw blocks; for `MODULE:FUNCTION`, give it by name too."""
    declared = builder if isinstance(builder, Declared) else Declared(builder)
    target, takes, input = declared.target, declared.takes, declared.input
    if isinstance(target, Command):
        takes, input = target.takes if takes is None else takes, input or target.input
        timeout = timeout or target.timeout
    limit, interface = Timeout(timeout), Interface.of(takes, input)
    if callable(target):
        from .function import Function

        return Function(target, (load_raw(raw) if isinstance(raw, str) else raw) or str, limit, interface)

    from .hosted import Hosted
    from .process import Process

    if isinstance(target, Command):
        return Process(target, limit, interface)
    if isinstance(target, str):
        return Hosted(target, _name_of(raw), limit, interface)
    raise InputError(f"a builder is a function or a Command, not a {type(target).__name__}")


def _name_of(raw: RawType | str) -> str:
    name = raw if isinstance(raw, str) else next((name for name, it in RAW_TYPES.items() if it is raw), None)
    if name is None:
        raise InputError("for a builder that is given as MODULE:FUNCTION, give `raw` in that form too")
    return name
