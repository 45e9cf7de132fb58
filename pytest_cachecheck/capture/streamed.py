"""Replacing text that a stream delivers in pieces, so that no one event holds it. The events keep their number."""

import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress

from . import rewriting
from .rewriting import Keys

# Blocks, choices and tool calls may stream side by side. Every API numbers them in fields named so.
_INDEX = re.compile(r'"\w*[iI]ndex"\s*:\s*(\d+)')

_Change = Callable[[str, Hashable], str]
"""Takes a string of an event, and what names the text that it is a piece of."""


def replace_across_events(stream: bytes, patterns: Sequence[str], replacement: str) -> bytes:
    """Each match, in the text that a client would join, is replaced in the event where it starts."""
    texts: dict[Hashable, list[str]] = defaultdict(list)

    def collect(piece: str, text: Hashable) -> str:
        texts[text].append(piece)
        return piece

    _inside_events(stream, collect)
    changed = {text: _replaced(pieces, patterns, replacement) for text, pieces in texts.items()}
    if changed == texts:
        return stream
    remaining = {text: iter(pieces) for text, pieces in changed.items()}
    return _inside_events(stream, lambda _, text: next(remaining[text]))


def _replaced(pieces: list[str], patterns: Sequence[str], replacement: str) -> list[str]:
    whole = "".join(pieces)
    if not (matches := list(re.finditer("|".join(patterns), whole))):
        return pieces
    characters = list(whole)
    for match in matches:
        characters[match.start() : match.end()] = [replacement, *[""] * (len(match[0]) - 1)]
    remaining: Iterator[str] = iter(characters)
    return ["".join(next(remaining) for _ in piece) for piece in pieces]


def _inside_events(stream: bytes, change: _Change) -> bytes:
    """Of an AWS event stream, server-sent events or JSON Lines."""
    frames, rest = rewriting.aws_frames_in(stream)
    lines = rewriting.lines_of(rest.decode("utf-8", "surrogateescape"))
    text = "".join(prefix + _inside_event(line, change) for prefix, line in lines)
    rewritten = (rewriting.aws_frame(headers, _inside_events(payload, change)) for headers, payload in frames)
    return b"".join(rewritten) + text.encode("utf-8", "surrogateescape")


def _inside_event(event: str, change: _Change) -> str:
    def rewrite(string: str, keys: Keys) -> str:
        if keys == ("bytes",):  # InvokeModel wraps each of the model's own events
            with suppress(ValueError):
                return b64encode(_inside_events(b64decode(string, validate=True), change)).decode()
        return change(string, (keys, indices)) if keys and keys[-1] else string

    indices = tuple(_INDEX.findall(event))
    return rewriting.inside_json(event, rewrite) if rewriting.is_json(event) else event
