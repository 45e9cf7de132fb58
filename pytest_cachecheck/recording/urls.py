"""The credentials in URLs that stand in a text, such as a prompt, a page or a field of JSON."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .credentials import (
    GENERATED,
    HIDDEN,
    NO_CREDENTIAL,
    OWNER_NAME,
    SHORTEST_SECRET,
    TOO_LONG_FOR_CHANCE,
    is_credential_field,
    is_no_word,
)

# A URL may stand in JSON that is itself a string, or be the value of another URL's parameter.
_AFTER_SCHEME = re.compile(r"""(?::\\?/\\?/|%3A%2F%2F) ((?: [^\s"'`<>\\]++ | \\/ | \\u0026 )++)""", re.X)
_USER_AND_PASSWORD = re.compile(r"([^/?#:]*) (?: :([^/?#]*) )? @", re.X)
_PARAMETER = re.compile(
    r"""(?: [?&#;] | %3F | %26 | %23 | \\u0026 ) ([\w.-]++) (?: = | %3D )
        (?= ((?: [\w%+/=~@$^.:!*|-] | \\/ )* [\w%+/=~@$^-]) )  # a mark at the end is the sentence's""",
    re.A | re.X,
)
_SIGNATURE = re.compile(r"signature$|^sig$", re.I)
_PERHAPS_A_CREDENTIAL = re.compile(r"key$|auth$|^code$|session(?:_?id)?$", re.I)
_PLACEHOLDER = re.compile(rf"[${{*]|.*{HIDDEN}")
_PATH_OR_QUERY_PART = re.compile(r"(?<=[/=#])[^/?&#=]+")
_SCHEME_AND_HOST = re.compile(r"[^/]*//[^/?#]*")


class UrlPart(NamedTuple):
    start: int
    end: int
    name: str = ""
    """Empty unless the URL says that this is a credential."""


def credentials_in_urls(text: str) -> Iterator[UrlPart]:
    """The credentials in every URL of the text. Examples such as `user:password@` and `?token=abc123` are none."""
    for url in _AFTER_SCHEME.finditer(text):
        start, end = url.span(1)
        parts = list(_parameters(text, start, end))
        if login := _USER_AND_PASSWORD.match(text, start, end):
            if GENERATED.search(login[1]):
                parts.append(UrlPart(*login.span(1)))
            if is_no_word(login[2] or "", SHORTEST_SECRET):
                parts.append(UrlPart(*login.span(2), "password"))
        yield from (part for part in parts if not _PLACEHOLDER.match(text, part.start, part.end))


def _parameters(text: str, start: int, end: int) -> Iterator[UrlPart]:
    for parameter in _PARAMETER.finditer(text, start, end):
        name, value = parameter.groups()
        if NO_CREDENTIAL.search(name) or OWNER_NAME.search(name) or not is_no_word(value, TOO_LONG_FOR_CHANCE):
            continue
        if is_credential_field(name):
            yield UrlPart(*parameter.span(2), name)
        elif _SIGNATURE.search(name) or (_PERHAPS_A_CREDENTIAL.search(name) and GENERATED.search(value)):
            yield UrlPart(*parameter.span(2))


def unnamed_keys_in(url: str) -> Iterator[UrlPart]:
    """What may be a key in an MCP server's URL, where any parameter or step of the path can hold it."""
    host = _SCHEME_AND_HOST.match(url)
    for part in _PATH_OR_QUERY_PART.finditer(url, host.end() if host else 0):
        if GENERATED.search(part[0]) and HIDDEN not in part[0]:
            yield UrlPart(*part.span())
