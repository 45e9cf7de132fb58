"""Go's httprr traces: for each exchange, two byte counts and then a request and a response as HTTP/1.1 spells them."""

import re
from collections.abc import Iterator
from io import BytesIO

from ...jsonio import Json
from ...model import Exchange
from .. import limits
from ..damage import UNUSABLE, Damage
from ..layouts import VCR
from .format import Format, Sample

_HEADER = b"httprr trace v1"
_BROKEN = "the byte counts do not fit the trace; is it cut off, or were its line endings converted?"


def _read(sample: Sample, damage: Damage, _: bool) -> Iterator[Exchange]:
    damage.recognised = True
    stream = sample.content.open()
    line, request = 0, 0
    try:
        while text := stream.readline(100):
            line += 1
            if text.strip() in (b"", _HEADER):
                line += stream.read(len(ahead := stream.peek()[:4096]) - len(ahead.lstrip())).count(b"\n")
                continue
            if not (counts := re.fullmatch(rb"(\d+) (\d+)\n", text)):
                raise ValueError(_BROKEN)
            sent, size = int(counts[1]), int(counts[1]) + int(counts[2])
            if size > limits.ENTRY_BYTES:
                raise limits.too_large()
            if len(both := stream.read(size)) < size:
                raise ValueError(_BROKEN)
            yield VCR.exchange(_interaction(both[:sent], both[sent:]), request, line + 1)
            line, request = line + both.count(b"\n"), request + 1
    except UNUSABLE as error:
        damage.note(error, line)


def _interaction(sent: bytes, received: bytes) -> Json:
    (target, request), (status, response) = _message(sent), _message(received)
    if not received.startswith(b"HTTP/"):
        raise ValueError(_BROKEN)
    return {"request": request | {"url": target}, "response": response | {"status": status}}


def _message(message: bytes) -> tuple[str, Json]:
    """The second word of its first line, which is the URL or the status; and its headers and body."""
    # A scrubber that rewrites a header may end it with a bare line feed.
    head, *rest = re.split(rb"\r?\n\r?\n", message, maxsplit=1)
    first, *fields = re.split(r"\r?\n", head.decode("latin-1"))
    if not rest or " " not in first:
        raise ValueError(_BROKEN)
    headers = {name.lower(): value.strip() for name, _, value in (field.partition(":") for field in fields)}
    body = b"".join(_chunks(BytesIO(rest[0]))) if headers.get("transfer-encoding") == "chunked" else rest[0]
    return first.split(" ")[1], {"headers": headers, "body": body}


def _chunks(body: BytesIO) -> Iterator[bytes]:
    while (digits := re.match(rb"[0-9a-fA-F]{1,8}", body.readline())) and (size := int(digits[0], 16)):
        yield body.read(size)
        body.readline()


HTTPRR = Format(lambda sample: sample.start.startswith(_HEADER), _read)
