"""A source as UTF-8 bytes that can be read more than once, whether it is a pipe, compressed or UTF-16."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Self

from ..errors import InputError
from . import limits
from .compression import Compression, compression_of
from .damage import NotARecording, has_recording_suffix
from .sources import STANDARD_INPUT, Source

_CHUNK = limits.MB
_HEAD = 64 * 1024


class SourceText:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.head = b""
        """The start of the text, for telling formats apart."""
        self.failure: str | None = None
        """Why the text ended early. Readers see only a file that was cut off, and keep what came before."""
        self._pipe: IO[bytes] | None = None
        self._copy: IO[bytes] | None = None
        """The text, for `read_at`."""
        self._compression: Compression | None = None
        self._encoding = "utf-8"
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._file: io.BufferedReader | Any = self._open_file()
        except OSError as error:
            path = Path(self.source.name)
            matters = self.source.named or has_recording_suffix(self.source) or path.is_dir()
            raise (InputError if matters else NotARecording)(
                f"cannot be read: {error.strerror or error}", self.source.name
            ) from None
        is_file = self._pipe is None
        stored = next(self._stored(), b"")
        self._compression = compression_of(stored)
        self.head = stored if is_file and not self._compression else self._read_head()
        self._encoding = json.detect_encoding(self.head)
        if self._encoding != "utf-8":
            self.head = self._read_head()
        self._is_plain = is_file and not self._compression and self._encoding == "utf-8"
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def is_all_in_head(self) -> bool:
        return len(self.head) < _HEAD

    def open(self) -> io.BufferedReader:
        """The text from its start. This ends the use of any stream opened before."""
        if self._is_plain:
            self._file.seek(0)
            return self._file
        return io.BufferedReader(_ChunkStream(self._copying(self._text())), _CHUNK)

    def read_at(self, offset: int, size: int) -> bytes:
        """A part of the text that a stream has already passed. It does not disturb that stream."""
        if self._copy is None:  # unbuffered, since a buffer would be filled afresh at every jump
            self._copy = self._resources.enter_context(Path(self.source.path).open("rb", buffering=0))  # noqa: SIM115
        self._copy.seek(offset)
        return self._copy.read(size)

    def is_bomb(self) -> bool:
        """Whether the file decompresses past the limit. Finding that first is far quicker than checking so much."""
        try:
            for _ in self._inflated(self._compression) if self._compression else ():
                if self._file.tell() > 2 * _CHUNK:
                    break
        except limits.PastLimit as error:
            self.failure = str(error)
            return True
        except OSError:
            pass  # met again in its place among the entries
        return False

    def _copying(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        from tempfile import SpooledTemporaryFile

        self._copy = copy = self._resources.enter_context(SpooledTemporaryFile(8 * _CHUNK))  # noqa: SIM115
        for chunk in chunks:
            copy.seek(0, io.SEEK_END)
            copy.write(chunk)
            yield chunk

    def _open_file(self) -> Any:
        path = Path(self.source.path)
        if self.source.path == STANDARD_INPUT:
            if sys.stdin is None:
                raise OSError("standard input is closed")
            self._pipe = sys.stdin.buffer
        elif path.is_file():
            if path.stat().st_size < _CHUNK:
                self._copy = io.BytesIO(content := path.read_bytes())
                return io.BufferedReader(io.BytesIO(content))
            return self._resources.enter_context(path.open("rb", buffering=_CHUNK))
        elif self.source.named or path.is_dir() or not path.exists():
            self._pipe = self._resources.enter_context(path.open("rb"))
        else:
            raise NotARecording("not a regular file", self.source.name)  # opening a stray pipe would hang
        return self.temporary_file()

    def temporary_file(self) -> Any:
        from tempfile import TemporaryFile

        return self._resources.enter_context(TemporaryFile(buffering=_CHUNK))

    def _read_head(self) -> bytes:
        return io.BufferedReader(_ChunkStream(self._text())).read(_HEAD)

    def _stored(self) -> Iterator[bytes]:
        """The bytes as they are. What a pipe gives is kept in a temporary file, for the next reading."""
        self._file.seek(0)
        while chunk := self._file.read(_HEAD):
            yield chunk
        while self._pipe and (chunk := self._pipe.read(_HEAD)):
            self._file.write(chunk)
            yield chunk
        self._pipe = None  # a terminal would wait for a second end of input

    def _inflated(self, compression: Compression) -> Iterator[bytes]:
        size = 0
        try:
            for chunk in compression.inflated(io.BufferedReader(_ChunkStream(self._stored()))):
                size += len(chunk)
                if size > max(limits.INFLATED_BYTES, compression.ratio * self._file.tell()):
                    raise limits.PastLimit(
                        f"decompresses to more than the limit of {limits.INFLATED_BYTES // limits.MB} MB"
                        f" and {compression.ratio} times its size; if it is genuine, decompress it first"
                    )
                yield chunk
        except (EOFError, OSError) as error:
            if getattr(error, "errno", None):  # the disk's fault
                raise
            raise OSError(f"the {compression.name} data is damaged or cut off") from None

    def _text(self) -> Iterator[bytes]:
        chunks = self._inflated(self._compression) if self._compression else self._stored()
        if self._encoding != "utf-8":
            chunks = codecs.iterencode(codecs.iterdecode(chunks, self._encoding), "utf-8")
        try:
            yield from chunks
        except UnicodeError:
            self.failure = f"not valid {self._encoding.removesuffix('-sig').upper()} text"
        except (OSError, limits.PastLimit) as error:
            self.failure = str(error)


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
