"""Where an entry of a log can be read again, so that nobody need keep it in memory."""

from io import SEEK_END
from typing import IO

from msgspec import Struct

from ...jsonio import Body, dumps, slice_text
from ...model import Exchange
from ..content import SourceText
from ..entries import Layout
from ..layouts import CARRIERS_TIME
from ..rows import exchange_of
from ..sessions import Context


class Place(Struct, frozen=True, gc=False):
    """Where an entry is in its file. Calling it reads the entry again."""

    content: SourceText
    offset: int
    size: int
    logged: str | None
    layout: Layout
    request: int
    line: int | None
    context: Context

    def __call__(self) -> Exchange:
        name = self.content.source.name
        return exchange_of(self.entry(), self.layout, self.request, self.line, name, self, self.size, self.context)

    def entry(self) -> Body:
        entry = slice_text(self.content.read_at(self.offset, self.size))
        if self.logged:
            entry[CARRIERS_TIME] = self.logged
        return entry


class SetAside(Struct, frozen=True, gc=False):
    """Where an entry that has no place of its own waits in a temporary file."""

    file: IO[bytes]
    offset: int
    size: int
    layout: Layout
    request: int
    line: int | None
    name: str

    def __call__(self) -> Exchange:
        return exchange_of(self.entry(), self.layout, self.request, self.line, self.name)

    def entry(self) -> Body:
        self.file.seek(self.offset)
        return slice_text(self.file.read(self.size))


def set_aside(exchange: Exchange, layout: Layout, file: IO[bytes], content: SourceText) -> SetAside:
    offset, size = file.seek(0, SEEK_END), file.write(dumps(exchange.entry))
    return SetAside(file, offset, size, layout, exchange.request, exchange.line, content.source.name)
