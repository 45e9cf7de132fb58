"""`watch()`: the requests that code sends while it runs, as Exchanges."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from ..model import Exchange
from .calls import Call, CallLog, logs
from .clients import HOOKS
from .origin import shortened
from .patching import Patches

_patches = Patches(HOOKS)
_patching = Lock()


class Traffic(Sequence[Exchange]):
    """The requests so far that may be to a model, in the order in which they started, less retries."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls
        self._folder = Path.cwd()

    def __len__(self) -> int:
        return len(self.calls)

    def __getitem__(self, index: Any) -> Any:
        numbers = range(len(self))[index]
        return [self._exchange(number) for number in numbers] if isinstance(numbers, range) else self._exchange(numbers)

    def _exchange(self, number: int) -> Exchange:
        from ..readers import exchange_from

        call = self.calls[number]
        origin = call.caller and f"{shortened(call.caller[0], self._folder)}:{call.caller[1]}"
        return exchange_from(call.body, call.url, request=number, origin=origin)


@contextmanager
def watch() -> Iterator[Traffic]:
    """Collect what any thread sends inside the block. The result can be read during it and after it."""
    log = CallLog()
    with _patching:
        if not logs:
            _patches.install()
        logs.append(log)
    try:
        yield Traffic(log.calls)
    finally:
        with _patching:
            logs.remove(log)
            if not logs:
                _patches.restore()
