"""Picks a file's reader by what the file holds. Its name only settles doubts."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ..errors import InputError
from ..jsonio import Body
from ..model import Exchange
from . import limits, log
from .bodies import slice_within_limits
from .content import Content
from .damage import EXHAUSTED, JSON_SUFFIXES, YAML_SUFFIXES, Damage, has_recording_suffix, too_much
from .jsontext import Cursor, Splitter, split_lines, split_values

_YAML_SECTION = rb"""(?m)(?:^|[{,]) *["']?(?:interactions|http_interactions|requests|responses)["']? *:"""
_LFS_POINTER = b"version https://git-lfs."


def exchanges_in(content: Content, *, reorder: bool) -> Iterator[Exchange]:
    """The exchanges that can be read, and then an InputError if anything could not."""
    damage = Damage(content.source, content.head)
    try:
        if content.is_gzip_bomb():
            damage.recognised = has_recording_suffix(content.source)
        else:
            yield from _by_format(content, damage, reorder)
    except EXHAUSTED as error:
        raise too_much(error, content.source.name) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", content.source.name) from None
    if problem := damage.verdict(content.failure):
        raise problem


def _by_format(content: Content, damage: Damage, reorder: bool) -> Iterator[Exchange]:
    source, start = content.source, content.head.lstrip()
    if start.startswith(_LFS_POINTER):
        damage.recognised = source.named or source.suffix in (".har", *YAML_SUFFIXES)
        damage.note("a Git LFS pointer stands in for the file; run `git lfs pull`", 1)
    elif _is_yaml(content):
        from .cassette import read_cassette
        from .yamltext import yaml_parts

        yield from read_cassette(yaml_parts(content.open()), damage)
    elif not start or start.startswith((b"{", b"[")) or source.suffix in JSON_SUFFIXES:
        yield from _from_json(content, damage, reorder)
    elif (source.named or source.suffix == ".log") and b'\n{"' in start:  # a log whose first line is damaged
        yield from log.read_log(content, split_lines, damage, reorder=reorder)


def _is_yaml(content: Content) -> bool:
    start = content.head.lstrip()
    if start.startswith(b"[") or (start.startswith(b"{") and start[1:].lstrip().startswith(b'"')):
        return False
    source = content.source
    return (source.named and source.suffix in YAML_SUFFIXES) or re.search(_YAML_SECTION, start) is not None


def _from_json(content: Content, damage: Damage, reorder: bool) -> Iterator[Exchange]:
    split, first = _layout(content)
    damage.recognised = log.proves_a_log(first)
    if not damage.recognised:
        from .cassette import is_json_cassette, json_parts, read_cassette

        if is_json_cassette(Cursor(content.open())):
            return read_cassette(json_parts(Cursor(content.open())), damage)
    return log.read_log(content, split, damage, reorder=reorder)


def _layout(content: Content) -> tuple[Splitter, Body]:
    """How the text divides into values, and the object on its first line if there is one."""
    if content.head.lstrip().startswith(b"["):
        return split_values, {}
    lines = (text for text, _, _ in split_lines(content.open()))
    try:
        first = next(lines, b"{}")
        with suppress(ValueError, *EXHAUSTED):
            return split_lines, slice_within_limits(first)
        # Either one value spans several lines, or this line is damaged and the next starts afresh.
        return split_lines if next(lines, b"").startswith(b"{") else split_values, {}
    except limits.PastLimit:
        return split_values, {}  # a HAR file on one line may be that large
