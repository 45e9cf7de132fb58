"""Decompresses a file as a stream. Each library is imported only when a file needs it."""

import io
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import limits

GZIP_MAGIC = b"\x1f\x8b"
ZLIB_MAGIC = (b"\x78\x01", b"\x78\x9c", b"\x78\xda")  # the fourth, `x^`, may begin a text
ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTANDARD_STEP = 1024
"""Zstandard's decompressor takes no limit on its output, and this much input gives at most 32 MB."""


class Compression(NamedTuple):
    name: str
    magic: tuple[bytes, ...]
    inflated: Callable[[io.BufferedReader], Iterator[bytes]]
    """Raises EOFError or OSError for damaged data."""
    ratio: int
    """The most that a large, genuine log shrinks by."""


def _read_out(file: Any, damaged: type[Exception] = EOFError) -> Iterator[bytes]:
    try:
        with file:
            while chunk := file.read1(limits.MB):
                yield chunk
    except damaged:
        raise EOFError from None


def _from_gzip(stored: io.BufferedReader) -> Iterator[bytes]:
    import gzip
    import zlib

    return _read_out(gzip.open(stored), zlib.error)


def _from_bzip2(stored: io.BufferedReader) -> Iterator[bytes]:
    import bz2

    return _read_out(bz2.open(stored))


def _from_xz(stored: io.BufferedReader) -> Iterator[bytes]:
    import lzma

    return _read_out(lzma.open(stored), lzma.LZMAError)


def _from_zlib(stored: io.BufferedReader) -> Iterator[bytes]:
    """Ruby's VCR compresses a cassette so."""
    import zlib

    inflating = zlib.decompressobj()
    try:
        while not inflating.eof and (rest := stored.read1()):
            while chunk := inflating.decompress(rest, limits.MB):
                yield chunk
                rest = inflating.unconsumed_tail
    except zlib.error:
        pass
    if not inflating.eof:
        raise EOFError


def _from_zstandard(stored: io.BufferedReader) -> Iterator[bytes]:
    """Frame by frame, since the library's own reader takes a file that was cut off for a whole one."""
    import zstandard

    decompressor, rest = zstandard.ZstdDecompressor(), b""
    try:
        while rest or stored.peek(1):
            frame = decompressor.decompressobj()
            while not frame.eof:
                if not (piece := rest or stored.read(_ZSTANDARD_STEP)):
                    raise EOFError
                if chunk := frame.decompress(piece):
                    yield chunk
                rest = frame.unused_data
    except zstandard.ZstdError:
        raise EOFError from None


_COMPRESSIONS = (
    Compression("gzip", (GZIP_MAGIC,), _from_gzip, limits.GZIP_RATIO),
    Compression("zlib", ZLIB_MAGIC, _from_zlib, limits.GZIP_RATIO),
    # pzstd opens with a frame to be skipped.
    Compression("Zstandard", (ZSTANDARD_MAGIC, b"\x50\x2a\x4d\x18"), _from_zstandard, limits.LONG_RANGE_RATIO),
    Compression("bzip2", tuple(b"BZh%d" % level for level in range(1, 10)), _from_bzip2, limits.LONG_RANGE_RATIO),
    Compression("xz", (b"\xfd7zXZ\0",), _from_xz, limits.LONG_RANGE_RATIO),
)


def compression_of(start: bytes) -> Compression | None:
    return next((it for it in _COMPRESSIONS if start.startswith(it.magic)), None)
