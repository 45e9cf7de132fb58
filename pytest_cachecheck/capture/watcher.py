"""`watch()`: the requests that code sends while it runs, as Exchanges."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..model import Exchange, Reply
from ..paths import shortened
from ..readers.bodies import request_body
from ..readers.responses import read_reply
from . import clients, mocks
from .calls import CallLog, WatchedCall, logs
from .patching import Patches

_patches = Patches((*clients.HOOKS, *mocks.HOOKS))
_patching = Lock()
_UNKNOWN_PATH = "chat with no marker, sent to a path that is no provider's"
_OWN_FUNCTION = "a call with no marker, to a mock of a function that may add them"

_BATCH_URL = "https://api.anthropic.com/v1/messages/batches"
"""Stands in where a mock took the call."""


class Sent(NamedTuple):
    """One request. A batch is one call that holds many."""

    number: int
    call: WatchedCall
    batched: bytes | None


class Traffic(Sequence[Exchange]):
    """The requests so far that may be to a model, in the order in which they started, less retries."""

    def __init__(self, calls: list[WatchedCall], unwatched: list[str], folder: str) -> None:
        self.calls = calls
        self.unwatched = unwatched
        """Why a library that is in use could not be hooked. What it sends is missing here."""
        self._folder = folder

    def __len__(self) -> int:
        return len(self.sent())

    def __iter__(self) -> Iterator[Exchange]:
        return map(self.exchange, self.sent())

    def __getitem__(self, index: Any) -> Any:
        chosen = self.sent()[index]
        return self.exchange(chosen) if isinstance(chosen, Sent) else list(map(self.exchange, chosen))

    def sent(self) -> list[Sent]:
        calls = (call for call in self._split()[0] if not call.unread)
        bodies = ((call, body) for call in calls for body in (call.batched if call.is_batch else [None]))
        return [Sent(number, call, body) for number, (call, body) in enumerate(bodies)]

    def not_judged(self) -> Counter[str]:
        unread = Counter(call.unread for call in self._split()[0] if call.unread)
        doubtful = self.doubtful().calls
        return unread + Counter(_OWN_FUNCTION if call.to_own_function else _UNKNOWN_PATH for call in doubtful)

    def doubtful(self) -> "Traffic":
        """The unmarked calls that may or may not be finished requests, taken as if they were."""
        calls = [call for call in self._split()[1] if call.to_own_function or call.may_be_for_gateway]
        return _AllForProviders(calls, self.unwatched, self._folder)

    def _split(self) -> tuple[list[WatchedCall], list[WatchedCall]]:
        """The calls to providers, and the rest. One call shows what its URL is, so a marker that is lost is seen."""
        calls = self.calls.copy()
        providers: set[str] = set()
        for call in calls:
            if call.url not in providers and (call.unread or call.is_for_provider):
                providers.add(call.url)
        return [it for it in calls if it.url in providers], [it for it in calls if it.url not in providers]

    def shortened(self, file: str) -> str:
        """A path as it would be written in the folder where the watch began."""
        return shortened(Path(file), Path(self._folder)).as_posix()

    def exchange(self, sent: Sent) -> Exchange:
        call, (body, unreadable) = sent.call, request_body(sent.batched or sent.call.body)
        exchange = Exchange(
            body,
            call.url or (_BATCH_URL if call.is_batch else ""),
            sent.number,
            # A cassette or a mock answers 200 with any usage it likes, so neither is evidence about today's request.
            status=call.status if call.status and call.status >= 400 else None,
            unreadable=unreadable,
            origin=call.line and f"{self.shortened(call.line[0])}:{call.line[1]}",
            caller=call.caller,
            reread=partial(self.exchange, sent),
        )
        reply = call.reply and read_reply(b"".join(call.reply), exchange.body)
        return replace(exchange, reply=Reply(id=reply.id, content=reply.content)) if reply else exchange


class _AllForProviders(Traffic):
    def _split(self) -> tuple[list[WatchedCall], list[WatchedCall]]:
        return self.calls, []


@contextmanager
def watch() -> Iterator[Traffic]:
    """Collect what any thread sends inside the block. The result can be read during it and after it."""
    log = CallLog()
    with _patching:
        if not logs:
            _patches.install()
        logs.append(log)
    try:
        folder = os.getcwd()  # noqa: PTH109 (a Path takes longer to make than the rest of a watch)
        yield Traffic(log.calls, _patches.missing, folder)
    finally:
        with _patching:
            logs.remove(log)
            if not logs:
                _patches.restore()
