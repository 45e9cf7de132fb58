"""Picks, among the files that hold a needle, the one line that wrote a text or defined a tool."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...conversations.text import common_start
from ...model import Source
from .sides import needles_in
from .tracked import SourceFile

_TELLING_LENGTH = 20
"""A shorter match counts only as the whole of a sentence or a line of the prompt."""
_NEARBY_LINES = 5

_PLACEHOLDER_FOLLOWS = r"""\s*(?:\{|["'`]+\s*[+.~])"""
_PLACEHOLDER_PRECEDES = r"""(?:\}|[+.~]\s*\w?["'`]+)\s*\Z"""
_LITERAL_ENDS = r"""\s*(?:["'`{]|\\?\Z)|\s*\n"""
_LITERAL_STARTS = r"""(?:["'`}\n]|^\s*(?:-|[\w.-]+\s*[:=]))\s*\Z|^\s*\Z"""
"""The pattern's second half is for YAML and the like, where text needs no quotes."""
_PROSE = r"(?:[^\W\d]+[ ,]+){2,5}[^\W\d]+"
_PROSE_BEHIND = rf"\{{+[^{{}}]*\}}+[ ,.]*({_PROSE})"
_PROSE_AHEAD = rf"({_PROSE})[ :]*\{{+[^{{}}]*\}}+\Z"
"""Words on the other side of the placeholder."""


class _Place(NamedTuple):
    source: Source
    length: int
    """The length of the prompt's text that stands there."""
    has_placeholder: bool
    """The line puts a value where the change is."""


class _Hit(NamedTuple):
    file: SourceFile
    number: int
    line: str
    column: int


class TextSearch:
    def __init__(self, before: str, after: str, *, needs_placeholder: bool) -> None:
        """`before` and `after` are the fixed text on either side of a change."""
        self._before, self._after = before, after
        self._needs_placeholder = needs_placeholder
        self._ahead, self._behind = needles_in(before, from_end=True), needles_in(after, from_end=False)
        self.needles = [*(before[at] for at in self._ahead), *(after[at] for at in self._behind)]
        self._label = "".join(re.findall(r"[^\W\d]\w*[^\w\n]*\Z", before)).rstrip()
        """The last word ahead of the change on its own line, such as `Date:`."""

    def source_in(self, files: Sequence[SourceFile]) -> Source | None:
        sides = [self._best_places(files, is_before=True), self._best_places(files, is_before=False)]
        ahead, behind = ({place.source for place in side} for side in sides)
        sides.sort(key=lambda side: (not any(place.has_placeholder for place in side), not side))
        return _only(ahead & behind or (place.source for place in sides[0]))

    def _best_places(self, files: Sequence[SourceFile], *, is_before: bool) -> list[_Place]:
        """The places that hold the most of this side, around the nearest needle that stands anywhere."""
        text, needles = (self._before, self._ahead) if is_before else (self._after, self._behind)
        for needle in needles:
            found = (self._place(hit, text, needle, is_before) for hit in _hits(files, text[needle]))
            if places := [it for it in found if it and (it.has_placeholder or not self._needs_placeholder)]:
                longest = max(place.length for place in places)
                return [place for place in places if place.length == longest]
        return []

    def _place(self, hit: _Hit, text: str, needle: slice, is_before: bool) -> _Place | None:
        """What a hit shows, if it is part of a whole literal of the prompt."""
        file, number, line, column = hit
        back = common_start(text[: needle.start][::-1], line[:column][::-1])
        onward = common_start(text[needle.start :], line[column:])
        start, stop = needle.start - back, needle.start + onward
        left, right = line[: column - back], line[column + onward :]
        # The clue holds only so much of the prompt, so a literal may go on where the clue ends.
        starts = (is_before and not start) or re.search(_LITERAL_STARTS, left)
        ends = (not is_before and stop == len(text)) or re.match(_LITERAL_ENDS, right)
        if not (starts and ends and _is_telling(text, start, stop, is_before)):
            return None
        between = text[stop:] if is_before else text[:start]
        touches = re.match(_PLACEHOLDER_FOLLOWS, right) if is_before else re.search(_PLACEHOLDER_PRECEDES, left)
        here = _Place(Source(file.name, number), len(text[start:stop].strip()), bool(touches))
        if touches and "\n" not in between:
            across = re.match(_PROSE_BEHIND, right) if is_before else re.search(_PROSE_AHEAD, left)
            is_another_prompt = across and across[1] not in self._before + self._after
            return None if is_another_prompt else here
        is_beside = not re.search(r"\w", between)
        if labelled := self._labelled_line(file, number):
            return _Place(Source(file.name, labelled), here.length, has_placeholder=True)
        # Whoever wrote the label wrote the change, and that may be a library.
        holds_label = is_before or not self._label
        return here if is_beside and holds_label else None

    def _labelled_line(self, file: SourceFile, near: int) -> int | None:
        labelled = re.compile(rf"(?<!\w){re.escape(self._label)}{_PLACEHOLDER_FOLLOWS}")
        lines = file.lines_with(self._label) if self._label else {}
        numbers = [number for number, line in lines.items() if labelled.search(line)]
        nearby = [number for number in numbers if abs(number - near) <= _NEARBY_LINES] or numbers
        return nearby[0] if len(nearby) == 1 else None


def _is_telling(text: str, start: int, stop: int, is_before: bool) -> bool:
    outward = text[: start + 1][::-1] if is_before else text[stop - 1 :]
    return stop - start >= _TELLING_LENGTH or bool(re.match(r"\w?\W*(?:[\n.!?]|\Z)", outward))


class ToolSearch:
    def __init__(self, name: str) -> None:
        self.needles = [name] if re.fullmatch(r"[\w.-]+", name) else []
        name = re.escape(name)
        self._definition = re.compile(
            rf"""(["'`]){name}\1 | \b(?:def|fn|func|function|class)\ {name}\b | ^\s*-?\s*name:\s*{name}\s*$
            | (?<![\w.]){name}\s*[:=]\s*\w*[tT]ool\(""",
            re.VERBOSE,
        )
        """The name as a string or where it is declared. Prose, imports and calls only mention it."""

    def source_in(self, files: Sequence[SourceFile]) -> Source | None:
        hits = (hit for name in self.needles for hit in _hits(files, name))
        return _only(Source(hit.file.name, hit.number) for hit in hits if self._definition.search(hit.line))


def _hits(files: Sequence[SourceFile], needle: str) -> Iterator[_Hit]:
    for file in files:
        for number, line in file.lines_with(needle).items():
            yield from (_Hit(file, number, line, found.start()) for found in re.finditer(re.escape(needle), line))


def _only(sources: Iterable[Source]) -> Source | None:
    distinct = set(sources)
    return distinct.pop() if len(distinct) == 1 else None
