"""The fixed text on either side of a change in a prompt, and the short pieces by which to find it in a file."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from ...model import Clue
from ..values import VALUE

SHORTEST_NEEDLE = 8
_LONGEST_NEEDLE = 12
_NEEDLES_ON_EACH_SIDE = 2
"""A literal may be wrapped within the first."""

_STAMP = re.compile(r"\0(?:(?:[-+:.,/ T]|\bat\b){0,4}(?:\0|Z\b|[AP]M\b|UTC\b|GMT\b)|(?:st|nd|rd|th)\b)*")
"""Values that one expression writes together, as the parts of a date are."""
_RUN = re.compile(r"""(?:[^\0\n\r\t"'`\\.!?]|[.!?](?!\s))+""")
"""Text that source spells as the prompt does, and that is unlikely to be made of two literals."""


def fixed_sides(clue: Clue) -> tuple[str, str]:
    """What comes before the value or the words that changed, and what comes after."""
    text, change = clue.before + clue.now, len(clue.before)
    if not clue.was:  # the whole of it is at fault
        return clue.before, clue.now
    for stamp in _STAMP.finditer(_blanked(text)):
        if stamp.start() <= change < stamp.end():
            return text[: stamp.start()], text[stamp.end() :]
    matches = SequenceMatcher(None, clue.was, clue.now, autojunk=False).get_matching_blocks()
    same = next((it for it in matches if it.size >= SHORTEST_NEEDLE), matches[-1])
    # Two words may start or end alike.
    return re.sub(r"[A-Za-z\d]+\Z", "", clue.before), re.sub(r"^[A-Za-z\d]+", "", clue.now[same.b :][: same.size])


def needles_in(text: str, *, from_end: bool) -> list[slice]:
    """Where in the text they are, nearest the change first."""
    runs = [run.span() for run in _RUN.finditer(_blanked(text))]
    pieces = (piece for run in (runs[::-1] if from_end else runs) for piece in _pieces(*run, from_end))
    telling = (it for it in pieces if len(text[it]) >= SHORTEST_NEEDLE and re.search(r"[^\W\d]{2}", text[it]))
    return list(islice(telling, _NEEDLES_ON_EACH_SIDE))


def _pieces(start: int, stop: int, from_end: bool) -> Iterator[slice]:
    if from_end:
        return (slice(max(end - _LONGEST_NEEDLE, start), end) for end in range(stop, start, -_LONGEST_NEEDLE))
    return (slice(at, min(at + _LONGEST_NEEDLE, stop)) for at in range(start, stop, _LONGEST_NEEDLE))


def _blanked(text: str) -> str:
    """With a null character for each character of a value."""
    return VALUE.sub(lambda value: "\0" * len(value[0]), text)
