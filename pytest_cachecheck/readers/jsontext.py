"""Divides JSON text into values, each with its line, holding little more than one value at a time."""

import json
import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import TypeAlias

from . import limits
from .damage import UNUSABLE, Malformed, explain

Piece: TypeAlias = tuple[bytes, int, int]
"""A value's text, its first line, and its offset in the stream."""
Splitter: TypeAlias = Callable[[BufferedReader], Iterator[Piece]]

# A token that ends this near the end of the window may go on beyond it.
_MARGIN = 16
_WINDOW = limits.MB


def split_lines(stream: BufferedReader) -> Iterator[Piece]:
    """JSON Lines. Only a line feed ends a line: U+2028 and its kind are text."""
    readline, most = stream.readline, limits.ENTRY_BYTES
    line = offset = 0
    while text := readline(most + 1):
        line += 1
        if len(text) > most:
            raise limits.too_large(line=line)
        if not text.isspace():
            yield text, line, offset
        elif (ahead := stream.peek())[:1].isspace():  # a run of blank lines goes in one step
            blank = stream.read(len(ahead) - len(ahead.lstrip()))
            line += blank.count(b"\n")
            offset += len(blank)
        offset += len(text)


def split_values(stream: BufferedReader) -> Iterator[Piece]:
    """Values laid out in any way, one after another. An array stands for its items."""
    cursor = Cursor(stream)
    while opening := cursor.peek():
        if opening == "[":
            yield from cursor.items()
        else:
            yield cursor.value()


class Cursor:
    """Steps through the outer levels of JSON text. The standard library's scanner finds where each value ends."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        self._window = ""  # decoded as Latin-1, so that a position in it counts bytes
        self._position = 0
        self._window_offset = 0
        self._line = 1
        self._ended = False
        self._last_size = 0
        self._scan = json.JSONDecoder().raw_decode
        self._find_token = re.compile(r"[^ \t\r\n]").search

    def peek(self) -> str:
        """The first character of the next token, or nothing at the end."""
        while not (token := self._find_token(self._window, self._position)):
            self._advance(len(self._window))
            if self._ended:
                return ""
            self._extend(_WINDOW)
        self._advance(token.start())
        return token.group()

    def value(self) -> Piece:
        self.peek()
        end = self._value_end()
        self._last_size = end - self._position
        piece = self._window[self._position : end].encode("latin-1"), self._line, self._window_offset + self._position
        self._advance(end)
        return piece

    def items(self) -> Iterator[Piece]:
        for _ in self._elements("[", "]"):
            yield self.value()

    def keys(self) -> Iterator[str]:
        """An object's keys. The caller must step over each key's value before asking for the next."""
        for _ in self._elements("{", "}"):
            if self.peek() != '"':
                raise self._expected("a key")
            key = self.value()[0][1:-1].decode("latin-1")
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
            sure_until = len(self._window) - _MARGIN
            try:
                end = self._scan(self._window, self._position)[1]
                if end - self._position > limits.ENTRY_BYTES:
                    raise limits.too_large(line=self._line)
                if self._ended or end < sure_until:
                    return end
            except json.JSONDecodeError as error:
                if self._ended or (error.pos < sure_until and not error.msg.startswith("Unterminated")):
                    self._advance(error.pos)
                    raise Malformed(explain(error), self._line) from None
            except UNUSABLE as error:
                raise Malformed(explain(error), self._line) from None
            held = len(self._window) - self._position
            if held > limits.ENTRY_BYTES + _MARGIN:
                raise limits.too_large(line=self._line)
            self._extend(min(3 * held, limits.ENTRY_BYTES - held))

    def _advance(self, position: int) -> None:
        self._line += self._window.count("\n", self._position, position)
        self._position = position

    def _extend(self, size: int) -> None:
        if not self._ended:
            size = max(size, _WINDOW)
            more = self._stream.read(size)
            self._ended = len(more) < size
            self._window_offset += self._position
            self._window, self._position = self._window[self._position :] + more.decode("latin-1"), 0
