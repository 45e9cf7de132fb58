"""Finds the copies of known secrets in a text, however they are spelled."""

import html
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from .credentials import TOO_LONG_FOR_CHANCE
from .rewriting import Edit

_BASE64 = "[A-Za-z0-9+/_-]"
_URL_SAFE = b"-_"


class _Encoded(NamedTuple):
    """One form that a secret takes in base64."""

    secret: str
    middle: str
    """The groups of four characters that hold nothing but the secret."""
    pattern: str
    """The middle, with the group at each end that the secret shares with the data around it."""


class Copies:
    def __init__(self) -> None:
        # Each is replaced whole and never changed, so that other threads can go on reading it.
        self.spellings: dict[str, str] = {}
        """The secret that each spelling stands for."""
        self._in_base64: tuple[_Encoded, ...] = ()

    def add(self, secret: str) -> None:
        self.spellings = dict.fromkeys(_spellings(secret), secret) | self.spellings
        if len(secret) >= TOO_LONG_FOR_CHANCE:
            self._in_base64 += tuple(set(_encodings(secret)))

    def edits(self, text: str, stand_in: Callable[[str], str]) -> Iterator[Edit]:
        """What turns each copy of a secret into `stand_in(secret)`."""
        for spelling in filter(text.__contains__, self.spellings):
            for copy in re.finditer(_pattern(spelling), text):
                yield Edit(*copy.span(), stand_in(self.spellings[spelling]))
        for secret, middle, pattern in self._in_base64:
            for groups in re.finditer(pattern, text) if middle in text else ():
                with suppress(ValueError):  # it only looks like base64
                    yield Edit(*groups.span(), _replaced_in_base64(groups[0], secret, stand_in(secret)))


def _spellings(secret: str) -> set[str]:
    """The secret as it is, and as a URL, a page, or JSON within JSON would hold it."""
    raw, escaped = _bytes(secret), json.dumps(secret)[1:-1]
    in_urls = quote(raw), quote(raw, safe=""), quote_plus(raw)
    return {secret, *in_urls, html.escape(secret), escaped, escaped.replace("/", r"\/")}


def _pattern(secret: str) -> str:
    if len(secret) >= TOO_LONG_FOR_CHANCE:
        return re.escape(secret)
    # A word also starts after an escape, in JSON or in a URL.
    return rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){re.escape(secret)}(?![A-Za-z0-9])"


def _encodings(secret: str) -> Iterator[_Encoded]:
    """Base64 encodes three bytes at a time, so within longer data a secret has one of three forms in each alphabet."""
    raw = _bytes(secret)
    for start in range(3):
        end = len(raw) - (len(raw) - start) % 3
        before, after = f"{_BASE64}{{4}}" if start else "", f"{_BASE64}{{2,4}}" if end < len(raw) else ""
        for alphabet in (None, _URL_SAFE):
            middle = b64encode(raw[start:end], alphabet).decode()
            yield _Encoded(secret, middle, before + re.escape(middle) + after)


def _replaced_in_base64(groups: str, secret: str, stand_in: str) -> str:
    """The stand-in is lengthened to end where in a group the secret did, so that what follows still decodes."""
    raw = _bytes(secret)
    filled = stand_in.encode() + b"X" * ((len(raw) - len(stand_in)) % 3)
    before, found, after = b64decode(groups.replace("-", "+").replace("_", "/") + "==").partition(raw)
    if not found:
        raise ValueError("a part of the secret alone")
    alphabet = _URL_SAFE if "-" in groups or "_" in groups else None
    return b64encode(before + filled + after, alphabet).decode().rstrip("=")


def _bytes(secret: str) -> bytes:
    return secret.encode("utf-8", "replace")
