"""Exchanges that wait in a temporary file, so that they take no memory until they are needed."""

import pickle
from contextlib import ExitStack
from functools import cached_property
from io import SEEK_END
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from ..model import Exchange
from ..readers.limits import MB


class Spooled(Struct, frozen=True, gc=False):
    """Calling it reads the exchange back."""

    file: IO[bytes]
    offset: int
    time: float | None

    def __call__(self) -> Exchange:
        self.file.seek(self.offset)
        exchange: Exchange = pickle.load(self.file)
        return replace(exchange, reread=self)


class Spool(ExitStack):
    @cached_property
    def _file(self) -> IO[bytes]:
        from tempfile import SpooledTemporaryFile

        return self.enter_context(SpooledTemporaryFile(MB))

    def add(self, exchange: Exchange, *, with_entry: bool = False) -> Spooled:
        spooled = Spooled(self._file, self._file.seek(0, SEEK_END), exchange.time)
        pickle.dump(replace(exchange, reread=None, entry=exchange.entry if with_entry else None), self._file)
        return spooled
