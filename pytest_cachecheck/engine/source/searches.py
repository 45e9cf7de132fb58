"""Picks, among the files that hold a needle, the one line that wrote a text or defined a tool."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...conversations.text import common_start
from ...model import Clue, Source
from .sides import fixed_sides, needles_in
from .tracked import SourceFile

_TELLING_LENGTH = 20
"""A shorter match counts only as the whole of a sentence or a line of the prompt."""
_NEARBY_LINES = 5

_PLACEHOLDER_FOLLOWS = r"""\s*(?:\{|["'`]+\s*[+.~])"""
_PLACEHOLDER_PRECEDES = r"""(?:\}|[+.~]\s*\w?["'`]+)\s*\Z"""
_LITERAL_ENDS = r"""\s*(?:["'`{]|\\?\Z)|\s*\n"""
_LITERAL_STARTS = r"""(?:["'`}\n]|^\s*(?:-|[\w.-]+\s*[:=]))\s*\Z|^\s*\Z"""
"""Its second half is for YAML and the like, where text needs no quotes."""
_PROSE = r"(?:[^\W\d]+[ ,]+){2,5}[^\W\d]+"
_PROSE_BEHIND = rf"\{{+[^{{}}]*\}}+[ ,.]*({_PROSE})"
_PROSE_AHEAD = rf"({_PROSE})[ :]*\{{+[^{{}}]*\}}+\Z"
"""Words on the other side of the placeholder."""


class _Place(NamedTuple):
    source: Source
    length: int
    """Of the prompt's text that stands there."""
    has_placeholder: bool
    """The line puts a value where the change is."""


class TextSearch:
    def __init__(self, clue: Clue) -> None:
        self._needs_placeholder = clue.may_be_data
        self._before, self._after = fixed_sides(clue)
        self._ahead, self._behind = needles_in(self._before, from_end=True), needles_in(self._after, from_end=False)
        self.needles = [*(self._before[at] for at in self._ahead), *(self._after[at] for at in self._behind)]
        label = re.search(r"[^\W\d]\w*[^\w\n]*\Z", self._before)
        self._label = label and re.compile(rf"(?<!\w){re.escape(label[0].rstrip())}{_PLACEHOLDER_FOLLOWS}")
        """The last word ahead of the change on its own line, such as `Date:`, with a placeholder behind it."""

    def source_in(self, files: Sequence[SourceFile]) -> Source | None:
        sides = [self._best_places(files, is_before=True), self._best_places(files, is_before=False)]
        ahead, behind = ({place.source for place in side} for side in sides)
        sides.sort(key=lambda side: (not any(place.has_placeholder for place in side), not side))
        return _only(ahead & behind or (place.source for place in sides[0]))

    def _best_places(self, files: Sequence[SourceFile], *, is_before: bool) -> list[_Place]:
        """Those that hold the most of this side, around the nearest needle that stands anywhere."""
        text, needles = (self._before, self._ahead) if is_before else (self._after, self._behind)
        for needle in needles:
            found = (
                self._place(file, number, text, needle, column, is_before)
                for file, number, column in _occurrences(files, text[needle])
            )
            if places := [it for it in found if it and (it.has_placeholder or not self._needs_placeholder)]:
                longest = max(place.length for place in places)
                return [place for place in places if place.length == longest]
        return []

    def _place(
        self, file: SourceFile, number: int, text: str, needle: slice, column: int, is_before: bool
    ) -> _Place | None:
        """What a needle at this column shows, if it is part of a whole literal of the prompt."""
        line = file.lines[number - 1]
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
        numbers = [number for number, line in enumerate(file.lines, 1) if self._label and self._label.search(line)]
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
        mentions = ((file, number) for name in self.needles for file, number, _ in _occurrences(files, name))
        return _only(
            Source(it.name, number) for it, number in mentions if self._definition.search(it.lines[number - 1])
        )


def _occurrences(files: Sequence[SourceFile], needle: str) -> Iterator[tuple[SourceFile, int, int]]:
    """The file, line and column of each."""
    pattern = re.compile(re.escape(needle))
    for file in files:
        for number, line in enumerate(file.lines if needle in file.text else (), 1):
            yield from ((file, number, found.start()) for found in pattern.finditer(line))


def _only(sources: Iterable[Source]) -> Source | None:
    distinct = set(sources)
    return distinct.pop() if len(distinct) == 1 else None
