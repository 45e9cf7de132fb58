"""Changing the text inside a body, so that its client can still read it. What is not changed keeps its bytes."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from types import ModuleType
from typing import NamedTuple

from ..readers.compression import GZIP_MAGIC, ZSTANDARD_MAGIC

Keys = tuple[str, ...]

_JSON_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?|[\[\]{}]')


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


def edited(pieces: list[str], edits: Iterable[Edit]) -> list[str]:
    """`edits` are of the joined text. Each goes in the piece where it starts, and takes with it those it overlaps."""
    if not (edits := sorted(edits, key=lambda edit: (edit.start, -edit.end))):
        return pieces
    characters, done = list("".join(pieces)), 0
    for start, end, replacement in edits:
        characters[max(start, done) : end] = [""] * (end - max(start, done))
        if start >= done:
            characters[start] = replacement
        done = max(done, end)
    remaining = iter(characters)
    return ["".join(islice(remaining, len(piece))) for piece in pieces]


def inside_compression(body: bytes, change: Callable[[bytes], bytes]) -> bytes | None:
    """None unless the body is compressed. Recorders keep a Content-Encoding after undoing it, so the bytes decide."""
    if (plain := uncompressed(body)) is None:
        return None
    changed = change(plain)
    return body if changed == plain else _compressed(changed, _codec(body))


def uncompressed(body: bytes) -> bytes | None:
    """None unless the body is gzip, zlib or Zstandard."""
    codec = _codec(body)
    try:
        return zlib.decompress(body) if codec is zlib else bytes(codec.open(io.BytesIO(body)).read())
    except Exception:  # each codec has errors of its own
        return None


def _compressed(plain: bytes, codec: ModuleType) -> bytes:
    # Without the time of day, so that the same request is the same bytes on replay.
    return gzip.compress(plain, mtime=0) if codec is gzip else bytes(codec.compress(plain))


def _codec(body: bytes) -> ModuleType:
    if body.startswith(ZSTANDARD_MAGIC):
        return import_module("zstandard")  # which vcrpy leaves as it is
    return gzip if body.startswith(GZIP_MAGIC) else zlib


def is_json(text: str) -> bool:
    """Whether `text` is one JSON object or array."""
    with suppress(ValueError, RecursionError):
        return text.lstrip().startswith(("{", "[")) and json.loads(text) is not None
    return False


def inside_json(document: str, change: Callable[[str, Keys], str]) -> str:
    """Each string becomes `change(string, the keys that lead to it)`. For a key itself, the last of those is empty."""
    keys: list[str] = []

    def rewrite(token: re.Match[str]) -> str:
        literal, colon = token.groups("")
        if not literal:
            keys[:] = [*keys, ""] if token[0] in "[{" else keys[:-1]
            return token[0]
        string = json.loads(literal) if "\\" in literal else literal[1:-1]
        changed = change(string, (*keys[:-1], "") if colon else tuple(filter(None, keys)))
        if colon:
            keys[-1] = string
        return token[0] if changed == string else json.dumps(changed) + colon

    return _JSON_TOKEN.sub(rewrite, document)


def lines_of(text: str) -> Iterator[tuple[str, str]]:
    """Each line with its ending, as the `data:` of a server-sent event, if it has one, and the rest."""
    for line in re.split(r"(?<=\n)", text):
        yield ("data:", line[5:]) if line.startswith("data:") else ("", line)
