"""The frames of an AWS event stream: two lengths and their checksum, headers, a payload, and a checksum of it all."""

from collections.abc import Mapping
from zlib import crc32

_LENGTHS, _PRELUDE, _CHECKSUM = 8, 12, 4
_STRING_HEADER = b"\x07"


def frames_in(stream: bytes, *, checked: bool = True) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """The headers and payload of each whole frame, and the bytes that follow the last.

    With `checked`, bytes count as a frame only if the checksum of its lengths is right.
    """
    frames, start = [], 0
    while not checked or _with_checksum(stream[start : start + _LENGTHS]) == stream[start : start + _PRELUDE]:
        end = start + int.from_bytes(stream[start : start + 4])
        payload = start + _PRELUDE + int.from_bytes(stream[start + 4 : start + _LENGTHS])
        if not payload + _CHECKSUM <= end <= len(stream):
            break
        frames.append((stream[start + _PRELUDE : payload], stream[payload : end - _CHECKSUM]))
        start = end
    return frames, stream[start:]


def frame(headers: bytes, payload: bytes) -> bytes:
    size = _PRELUDE + len(headers) + len(payload) + _CHECKSUM
    return _with_checksum(_with_checksum(size.to_bytes(4) + len(headers).to_bytes(4)) + headers + payload)


def string_headers(fields: Mapping[bytes, bytes]) -> bytes:
    return b"".join(
        len(name).to_bytes(1) + name + _STRING_HEADER + len(value).to_bytes(2) + value for name, value in fields.items()
    )


def _with_checksum(data: bytes) -> bytes:
    return data + crc32(data).to_bytes(4)
