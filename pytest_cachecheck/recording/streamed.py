"""Replacing text that a stream delivers in pieces, so that no one event holds it. The events keep their number."""

import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from .. import aws_frames
from . import rewriting
from .rewriting import Edit, Keys

# Blocks, choices and tool calls may stream side by side. Every API numbers them in fields named so.
_INDEX = re.compile(r'"\w*[iI]ndex"\s*:\s*(\d+)')
_PIECE_NAMES = frozenset("text thinking partial_json content reasoning reasoning_content arguments input delta".split())

_Text = tuple[Keys, tuple[str, ...]]
"""What names a streamed text: its keys within each event, and the indices there."""
_Change = Callable[[str, _Text], str]
"""Takes a string of an event, and the text that it is a piece of."""


def is_piece_of_answer(keys: Keys) -> bool:
    """Whether an event's string is certain to go on in the next event, and is not a whole value such as an address."""
    return "delta" in keys and keys[-1] in _PIECE_NAMES


def edit_across_events(stream: bytes, edits_of: Callable[[str, Keys], Iterable[Edit]]) -> bytes:
    """`edits_of` gets each text as a client would join it, with its keys."""
    texts: dict[_Text, list[str]] = defaultdict(list)

    def collect(piece: str, text: _Text) -> str:
        texts[text].append(piece)
        return piece

    _inside_events(stream, collect)
    changed = {text: rewriting.edited(pieces, edits_of("".join(pieces), text[0])) for text, pieces in texts.items()}
    if changed == texts:
        return stream
    remaining = {text: iter(pieces) for text, pieces in changed.items()}
    return _inside_events(stream, lambda _, text: next(remaining[text]))


def _inside_events(stream: bytes, change: _Change) -> bytes:
    """Change each string in an AWS event stream, in server-sent events or in JSON Lines."""
    frames, rest = aws_frames.frames_in(stream)
    lines = rewriting.lines_of(rest.decode("utf-8", "surrogateescape"))
    text = "".join(prefix + _inside_event(line, change) for prefix, line in lines)
    rewritten = (aws_frames.frame(headers, _inside_events(payload, change)) for headers, payload in frames)
    return b"".join(rewritten) + text.encode("utf-8", "surrogateescape")


def _inside_event(event: str, change: _Change) -> str:
    def rewrite(string: str, keys: Keys) -> str:
        if keys == ("bytes",):  # InvokeModel wraps each of the model's own events
            with suppress(ValueError):
                return b64encode(_inside_events(b64decode(string, validate=True), change)).decode()
        return change(string, (keys, indices)) if keys and keys[-1] else string

    indices = tuple(_INDEX.findall(event))
    return rewriting.inside_json(event, rewrite) if rewriting.is_json(event) else event
