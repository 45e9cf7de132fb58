"""Exchanges that wait in a temporary file, so that they take no memory until they are needed."""

import pickle
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import replace

from ..jsonio import dumps, slice_text
from ..model import Exchange
from ..readers.limits import MB


class Spooled(Struct, frozen=True, gc=False):
    """Calling it reads the exchange back."""

    spool: "Spool"
    offset: int
    time: float | None
    size: int

    def __call__(self) -> Exchange:
        stored: tuple[Exchange, bytes] = self.spool.load(self.offset)
        exchange, text = stored
        if not text:
            return replace(exchange, reread=self)
        body = slice_text(text)
        entry = (
            body if exchange.entry is None else {key: body if it is ... else it for key, it in exchange.entry.items()}
        )
        return replace(exchange, body=body, entry=entry, reread=self)


class Spool(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._end = 0
        self._is_at_end = True

    @cached_property
    def _file(self) -> IO[bytes]:
        from tempfile import SpooledTemporaryFile

        return self.enter_context(SpooledTemporaryFile(MB, buffering=MB // 16))

    def add(self, exchange: Exchange) -> Spooled:
        """The body is stored as JSON, which is quicker, and only once although its entry holds it too."""
        body, entry = exchange.body, exchange.entry
        if body is not None and entry is not None:
            entry = None if entry is body else {key: ... if it is body else it for key, it in entry.items()}
        stored = replace(exchange, body=None, entry=entry, reread=None), b"" if body is None else dumps(body)
        offset = self._end
        if not self._is_at_end:  # even asking where the file is would take a system call
            self._file.seek(offset)
            self._is_at_end = True
        self._end += self._file.write(pickle.dumps(stored))
        return Spooled(self, offset, exchange.time, exchange.size)

    def load(self, offset: int) -> Any:
        self._is_at_end = False
        self._file.seek(offset)
        return pickle.load(self._file)
