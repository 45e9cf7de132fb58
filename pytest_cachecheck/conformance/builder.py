"""What every kind of builder has in common: a request goes in, and a body or a failure comes out."""

import time
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from msgspec import Struct

from .patience import Patience

if TYPE_CHECKING:
    from ..model import Exchange

Json: TypeAlias = dict[str, Any]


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


class Call(Struct, frozen=True):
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
        from ..readers import exchange_from  # a hosted builder's process never needs the readers

        return exchange_from(self.body, self.url, **fields)


class Builder(ABC):
    """Use one as a context manager. After a failure it is ready for the next request."""

    source: tuple[str, int] | None = None
    """The file and line that define the builder, once they are known."""

    def __init__(self, patience: Patience) -> None:
        self.patience = patience

    def build(self, call: Call) -> Built:
        """Raises Unsupported or BuilderError; or InputError, if the builder cannot be started at all."""
        patience = self.patience
        if patience.exhausted:
            raise Hung(f"not tried, as the builder answered none of the first {patience.hangs} requests")
        hangs, started = patience.hangs, time.monotonic()
        try:
            return self.build_within(call, patience.seconds)
        except Hung:
            patience.hangs += 1
            raise
        finally:
            if patience.hangs == hangs:
                patience.slowest = max(patience.slowest or 0, time.monotonic() - started)

    @abstractmethod
    def build_within(self, call: Call, seconds: float) -> Built: ...

    def restart(self, hash_seed: int) -> None:  # noqa: B027
        """Go on in a new process, if the builder has a process of its own."""

    def close(self) -> None:  # noqa: B027
        """Release what the builder holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
