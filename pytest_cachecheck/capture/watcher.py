"""`watch()`: the requests that code sends while it runs, as Exchanges."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec.structs import replace

from ..model import Exchange, Reply
from ..paths import shortened
from ..readers import exchange_from
from ..readers.responses import read_reply
from .calls import CallLog, HttpCall, logs
from .clients import HOOKS
from .patching import Patches

_patches = Patches(HOOKS)
_patching = Lock()


class Traffic(Sequence[Exchange]):
    """The requests so far that may be to a model, in the order in which they started, less retries."""

    def __init__(self, calls: list[HttpCall]) -> None:
        self.calls = calls
        self._folder = Path.cwd()

    def __len__(self) -> int:
        return len(self.calls)

    def __getitem__(self, index: Any) -> Any:
        numbers = range(len(self))[index]
        return [self._exchange(number) for number in numbers] if isinstance(numbers, range) else self._exchange(numbers)

    def shortened(self, file: str) -> str:
        """A path as it would be written in the folder where the watch began."""
        return shortened(Path(file), self._folder).as_posix()

    def _exchange(self, number: int) -> Exchange:
        call = self.calls[number]
        origin = call.caller and f"{self.shortened(call.caller[0])}:{call.caller[1]}"
        # A cassette or a mock answers 200 with any usage it likes, so neither is evidence about today's request.
        refused = call.status if call.status and call.status >= 400 else None
        exchange = exchange_from(call.body, call.url or "/", request=number, origin=origin, status=refused)
        reply = call.reply and read_reply(b"".join(call.reply), exchange.body)
        return replace(exchange, reply=Reply(id=reply.id, content=reply.content)) if reply else exchange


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
