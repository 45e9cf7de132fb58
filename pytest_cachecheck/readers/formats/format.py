"""A `Format` recognises one kind of file from a `Sample` of its start, and reads it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from io import BufferedReader

from msgspec import Struct

from ...jsonio import Body
from ...model import Exchange
from .. import limits
from ..bodies import slice_within_limits
from ..content import SourceText
from ..damage import EXHAUSTED, JSON_SUFFIXES, UNUSABLE, Damage
from ..entries import Layout
from ..jsontext import Piece, Splitter, split_lines, split_values
from ..layouts import users_layout


class NeedsWholeFile(Exception):
    """An entry changes what is to be made of earlier ones: it is older than they are, say, or repeats one."""


class Sample:
    def __init__(self, content: SourceText) -> None:
        self.content = content
        self.source = content.source
        self.start = content.head.lstrip()
        self.users_layout = users_layout(self.source.log) if self.source.log else None
        self.proven: Layout | None = None
        """The layout of the first value, once that has shown the file to be a log."""

    @property
    def may_be_json(self) -> bool:
        return not self.start or self.start.startswith((b"{", b"[")) or self.source.suffix in JSON_SUFFIXES

    @cached_property
    def as_json(self) -> tuple[Splitter, Body]:
        """How the text divides into values, and the object that is its first line or, if it is short, all of it."""
        if self.start.startswith(b"["):
            return split_values, {}
        if self.content.is_all_in_head and (head := self.content.head).startswith(b"{") and b"\n{" not in head:
            with suppress(*UNUSABLE):  # a file for each call, which needs no splitting
                return _unsplit, slice_within_limits(head)
        lines = (text for text, *_ in split_lines(self.content.open()))
        try:
            first = next(lines, b"{}")
            with suppress(ValueError, *EXHAUSTED):
                return split_lines, slice_within_limits(first)
            # Either one value spans several lines, or this line is damaged and the next starts afresh.
            return split_lines if next(lines, b"").startswith(b"{") else split_values, {}
        except limits.PastLimit:
            return split_values, {}  # a HAR file on one line may be that large


def _unsplit(stream: BufferedReader) -> Iterator[Piece]:
    yield stream.read(), 1, 0, None


class Format(Struct, frozen=True):
    recognises: Callable[[Sample], bool]
    read: Callable[[Sample, Damage, bool], Iterable[Exchange]]
    """The good entries; the rest go to the Damage. Unless `whole` is true, it may raise NeedsWholeFile."""
    signs: bytes | None = None
    """How such a file begins even when damaged. The pattern stays text, so that healthy files never compile it."""
    suffixes: tuple[str, ...] = ()
    """Where to look for the signs."""

    def shows_in(self, sample: Sample) -> bool:
        if self.signs is None or sample.source.suffix not in self.suffixes:
            return False
        return re.search(self.signs, sample.content.head) is not None
