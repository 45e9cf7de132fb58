"""Picks a file's reader by what the file holds. Its name only settles doubts."""

import re
from collections.abc import Iterator

from ..errors import InputError
from ..jsonio import slice_text
from ..model import Exchange
from . import limits, log
from .content import Content
from .damage import UNUSABLE, Damage, has_recording_suffix
from .jsontext import Cursor, Splitter, split_lines, split_values

_YAML_SUFFIXES = (".yaml", ".yml")
_YAML_SECTION = rb"""(?m)(?:^|[{,]) *["']?(?:interactions|http_interactions|requests|responses)["']? *:"""
_LFS_POINTER = b"version https://git-lfs."


def exchanges_in(content: Content, *, reorder: bool) -> Iterator[Exchange]:
    """The exchanges that can be read, and then an InputError if anything could not."""
    damage = Damage(content.source, content.head)
    try:
        if not content.is_gzip_bomb():
            yield from _by_format(content, damage, reorder)
        else:
            damage.recognised = has_recording_suffix(content.source)
    except UNUSABLE as error:
        damage.unparsed(error)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", content.source.name) from None
    if problem := damage.verdict(content.failure):
        raise problem


def _by_format(content: Content, damage: Damage, reorder: bool) -> Iterator[Exchange]:
    source, start = content.source, content.head.lstrip()
    if start.startswith(_LFS_POINTER):
        damage.recognised = source.named or source.suffix in (".har", *_YAML_SUFFIXES)
        damage.bad_entry("a Git LFS pointer stands in for the file; run `git lfs pull`", 1)
    elif _is_yaml(content):
        from .cassette import read_cassette
        from .yamltext import yaml_parts

        yield from read_cassette(yaml_parts(content.open()), damage)
    elif not start or start.startswith((b"{", b"[")) or source.suffix in (".jsonl", ".ndjson", ".json", ".har"):
        yield from _from_json(content, damage, reorder)
    elif (source.named or source.suffix == ".log") and b'\n{"' in start:  # a log whose first line is damaged
        yield from log.read_log(content, split_lines, damage, reorder=reorder)


def _is_yaml(content: Content) -> bool:
    start = content.head.lstrip()
    if start.startswith(b"[") or (start.startswith(b"{") and start[1:].lstrip().startswith(b'"')):
        return False
    return content.source.suffix in _YAML_SUFFIXES or re.search(_YAML_SECTION, start) is not None


def _from_json(content: Content, damage: Damage, reorder: bool) -> Iterator[Exchange]:
    split, opens_with_entry = _layout(content)
    if not opens_with_entry:
        from .cassette import is_json_cassette, json_parts, read_cassette

        if is_json_cassette(Cursor(content.open())):
            return read_cassette(json_parts(Cursor(content.open())), damage)
    return log.read_log(content, split, damage, reorder=reorder)


def _layout(content: Content) -> tuple[Splitter, bool]:
    """How the text divides into values, and whether its first line is a whole log entry."""
    if content.head.lstrip().startswith(b"["):
        return split_values, False
    lines = split_lines(content.open())
    try:
        first, _, _ = next(lines, (b"{}", 0, 0))
        try:
            return split_lines, log.is_entry(slice_text(first))
        except UNUSABLE:
            # Either one value spans several lines, or this line is damaged and the next starts afresh.
            second, _, _ = next(lines, (b"", 0, 0))
            return split_lines if second.startswith(b"{") else split_values, False
    except limits.PastLimit:
        return split_values, False  # a HAR file on one line may be that long
