"""HTTP bodies as they went over the wire."""

from typing import Any

from ..jsonio import Body, loads, slice_text
from . import limits
from .compression import GZIP_MAGIC, ZLIB_MAGIC, ZSTANDARD_MAGIC
from .damage import explain

_COMPRESSED = (GZIP_MAGIC, *ZLIB_MAGIC, b"\x78\x5e", ZSTANDARD_MAGIC)


def as_bytes(body: str | bytes) -> bytes:
    return body.encode("utf-8", "surrogatepass") if isinstance(body, str) else body


def decompressed(body: bytes) -> bytes:
    """Go by the bytes: recorders keep a Content-Encoding header after undoing what it names."""
    for _ in range(2):  # R's vcr compresses what may be compressed already
        if not body.startswith(_COMPRESSED):
            break
        body = _within_limit(_from_zstandard(body) if body.startswith(ZSTANDARD_MAGIC) else _from_zlib(body))
    return body


def from_brotli(body: bytes) -> bytes:
    """Empty if it is not Brotli, which has no magic number to go by."""
    import brotli

    try:
        return _within_limit(brotli.Decompressor().process(body, output_buffer_limit=limits.ENTRY_BYTES + 1))
    except brotli.error:
        return b""


def _from_zlib(body: bytes) -> bytes:
    import zlib

    try:
        return zlib.decompressobj(wbits=32 + zlib.MAX_WBITS).decompress(body, limits.ENTRY_BYTES + 1)
    except zlib.error:
        return body


def _from_zstandard(body: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(limits.ENTRY_BYTES + 1)
    except zstandard.ZstdError:
        return body


def _within_limit(body: bytes) -> bytes:
    if len(body) > limits.ENTRY_BYTES:
        raise limits.too_large("a body, once decompressed,")
    return body


def slice_within_limits(text: bytes) -> Body:
    if len(text) > limits.ENTRY_VALUES:
        limits.check_values(text)
    return slice_text(text)


def load_within_limits(text: bytes) -> Any:
    limits.check_values(text)
    return loads(text)


def request_body(sent: str | bytes | None) -> tuple[Body | None, str | None]:
    """The sliced body, or why there is none although something was sent."""
    if not sent:
        return None, None
    try:
        return slice_within_limits(decompressed(as_bytes(sent))), None
    except (ValueError, RecursionError) as error:
        return None, explain(error)
