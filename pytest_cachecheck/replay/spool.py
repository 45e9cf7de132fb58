"""Exchanges that wait in a temporary file, so that they take no memory until they are needed."""

import pickle
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any

from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_128_intdigest

from ..bounded import keep
from ..jsonio import dumps, slice_text
from ..model import Exchange
from ..readers.limits import MB

_SETUP_KEYS = ("tools", "toolConfig", "system")
_MOST_SETUPS = 1024


class Spooled(Struct, frozen=True, gc=False):
    """Calling it reads the exchange back."""

    spool: "Spool"
    offset: int
    time: float | None

    def __call__(self) -> Exchange:
        stored: tuple[Exchange, bytes, int] = self.spool.load(self.offset)
        exchange, text, setup = stored
        body = slice_text(text) | slice_text(self.spool.load(setup)) if text else None
        return replace(exchange, body=body, reread=self)


class Spool(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._end = 0
        self._is_at_end = True
        self._setups: dict[int, int] = {}
        """Offsets by digest. Tools and system prompts are most of a short request, and are stored once."""

    @cached_property
    def _file(self) -> IO[bytes]:
        from tempfile import SpooledTemporaryFile

        return self.enter_context(SpooledTemporaryFile(MB, buffering=MB // 16))

    def add(self, exchange: Exchange, *, with_entry: bool = False) -> Spooled:
        text, offset = b"", 0
        if (body := exchange.body) is not None:
            setup = {key: body[key] for key in _SETUP_KEYS if key in body}
            text, shared = dumps(body | dict.fromkeys(setup)), dumps(setup)
            digest = xxh3_128_intdigest(shared)
            offset = self._setups[digest] if digest in self._setups else self._write(shared)
            keep(self._setups, digest, offset, _MOST_SETUPS)
        rest = replace(exchange, body=None, reread=None, entry=exchange.entry if with_entry else None)
        return Spooled(self, self._write((rest, text, offset)), exchange.time)

    def load(self, offset: int) -> Any:
        self._is_at_end = False
        self._file.seek(offset)
        return pickle.load(self._file)

    def _write(self, value: object) -> int:
        offset = self._end
        if not self._is_at_end:  # even asking where the file is would take a system call
            self._file.seek(offset)
            self._is_at_end = True
        self._end += self._file.write(pickle.dumps(value))
        return offset
