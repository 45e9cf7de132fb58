"""HTTP bodies as they went over the wire."""

from ..jsonio import Body, slice_text
from . import limits
from .content import GZIP_MAGIC
from .damage import explain

_COMPRESSED = (GZIP_MAGIC, b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")  # gzip, and zlib at each level


def as_bytes(body: str | bytes) -> bytes:
    return body.encode("utf-8", "surrogatepass") if isinstance(body, str) else body


def decompressed(body: bytes) -> bytes:
    """Go by the bytes: recorders keep a Content-Encoding header after undoing what it names."""
    for _ in range(2):  # R's vcr compresses what may be compressed already
        if not body.startswith(_COMPRESSED):
            break
        import zlib

        try:
            body = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS).decompress(body, limits.ENTRY_BYTES + 1)
        except zlib.error:
            break
        if len(body) > limits.ENTRY_BYTES:
            raise limits.too_large("a body, once decompressed,")
    return body


def slice_within_limits(text: bytes) -> Body:
    limits.check_values(text)
    return slice_text(text)


def request_body(sent: str | bytes | None) -> tuple[Body | None, str | None]:
    """The sliced body, or why there is none although something was sent."""
    if not sent:
        return None, None
    try:
        return slice_within_limits(decompressed(as_bytes(sent))), None
    except (ValueError, RecursionError) as error:
        return None, explain(error)
