"""Divides JSON text into values, each with its line, holding little more than one value at a time."""

import json
import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import TypeAlias

from msgspec import DecodeError, Raw
from msgspec.json import Decoder

from . import limits
from .damage import Malformed, explain
from .prefixes import behind_prefix

Piece: TypeAlias = tuple[bytes, int, int | None, str | None]
"""A value's text, its first line, its offset if the stream holds that very text, and the time in its line's prefix."""
Splitter: TypeAlias = Callable[[BufferedReader], Iterator[Piece | Malformed]]

# A token that ends this near the end of the window may go on beyond it.
_MARGIN = 16
_WINDOW = 64 * 1024
_skip = Decoder(Raw).decode


def split_lines(stream: BufferedReader) -> Iterator[Piece]:
    """JSON Lines. Only a line feed ends a line: U+2028 and its kind are text."""
    readline, most = stream.readline, limits.ENTRY_BYTES
    line = offset = 0
    while text := readline(most + 1):
        line += 1
        if len(text) > most:
            raise limits.too_large(line=line)
        if not text.isspace():
            yield text, line, offset, None
        elif (ahead := stream.peek())[:1].isspace():  # a run of blank lines goes in one step
            blank = stream.read(len(ahead) - len(ahead.lstrip()))
            line += blank.count(b"\n")
            offset += len(blank)
        offset += len(text)


def split_behind_prefixes(stream: BufferedReader) -> Iterator[Piece]:
    """The entries among the lines of a text log."""
    for text, line, offset, _ in split_lines(stream):
        if found := behind_prefix(text):
            yield text[found.start : found.end], line, (offset or 0) + found.start, found.logged


def split_values(stream: BufferedReader) -> Iterator[Piece]:
    """Values laid out in any way, one after another. An array stands for its items, as in Zipkin's traces."""
    cursor = Cursor(stream)
    while opening := cursor.peek():
        if opening == "[":
            yield from cursor.items(nested=True)
        else:
            yield cursor.value()


class Cursor:
    """Steps through the outer levels of JSON text."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        self._window = b""
        self._position = 0
        self._window_offset = 0
        self._line = 1
        self._ended = False
        self._last_size = 0
        self._find_token = re.compile(rb"[^ \t\r\n]").search

    def peek(self) -> str:
        """The first character of the next token, or nothing at the end."""
        while not (token := self._find_token(self._window, self._position)):
            self._advance(len(self._window))
            if self._ended:
                return ""
            self._extend(_WINDOW)
        self._advance(token.start())
        return token.group().decode("latin-1")

    def value(self) -> Piece:
        self.peek()
        end = self._value_end()
        self._last_size = end - self._position
        piece = self._window[self._position : end], self._line, self._window_offset + self._position, None
        self._advance(end)
        return piece

    def items(self, *, nested: bool = False) -> Iterator[Piece]:
        """With `nested`, an item that is an array stands for its own items."""
        for _ in self._elements("[", "]"):
            yield from self.items() if nested and self.peek() == "[" else [self.value()]

    def keys(self) -> Iterator[str]:
        """An object's keys. The caller must step over each key's value before asking for the next."""
        for _ in self._elements("{", "}"):
            if self.peek() != '"':
                raise self._expected("a key")
            key = self.value()[0].rstrip()[1:-1].decode("latin-1")
            self._take(":")
            yield key

    def _elements(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._take(",")
                yield
        self._take(closing)

    def _take(self, token: str) -> None:
        if self.peek() != token:
            raise self._expected(repr(token))
        self._position += 1

    def _expected(self, what: str) -> Malformed:
        return Malformed(f"not valid JSON: {f'expected {what}' if self.peek() else 'it is cut off'}", self._line)

    def _value_end(self) -> int:
        # Neighbours are alike in size, so reading ahead by that much saves scanning a value twice.
        if len(self._window) - self._position < 2 * self._last_size:
            self._extend(2 * self._last_size)
        while True:
            try:
                size = self._measure()
            except RecursionError as error:
                raise Malformed(explain(error), self._line) from None
            held = len(self._window) - self._position
            if (size or held - _MARGIN) > limits.ENTRY_BYTES:
                raise limits.too_large(line=self._line)
            if size and (self._ended or size < held - _MARGIN):
                return self._position + size
            self._extend(min(3 * held, limits.ENTRY_BYTES - held))

    def _measure(self) -> int | None:
        """The size of the value at the cursor, or None if the window ends within it."""
        rest = memoryview(self._window)[self._position :]
        # msgspec skips a value without building it, but says where it ended only by complaining of what follows.
        try:
            _skip(rest)
            return len(rest)
        except DecodeError as error:
            if trailing := re.search(r"trailing characters \(byte (\d+)\)", str(error)):
                return int(trailing[1]) - 1
            if "truncated" in str(error) and not self._ended:
                return None
        # As in jsonio, the standard library rules on the rest. Latin-1 makes its positions count bytes.
        try:
            return json.JSONDecoder().raw_decode(str(rest, "latin-1"))[1]
        except json.JSONDecodeError as error:
            if not self._ended and (error.pos >= len(rest) - _MARGIN or error.msg.startswith("Unterminated")):
                return None
            self._advance(self._position + error.pos)
            raise Malformed(explain(error), self._line) from None

    def _advance(self, position: int) -> None:
        self._line += self._window.count(b"\n", self._position, position)
        self._position = position

    def _extend(self, size: int) -> None:
        if not self._ended:
            size = max(size, _WINDOW)
            more = self._stream.read(size)
            self._ended = len(more) < size
            self._window_offset += self._position
            self._window, self._position = self._window[self._position :] + more, 0
