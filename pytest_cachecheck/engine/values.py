"""Tells the values in a prompt, which differ from run to run, from the text that code fixes."""

import re

_SEGMENT = r"[\w.@+~=%-]+"
_PATH = rf"(?:(?<![\w./~+<-])|(?<=//)|(?<=\\n))(?:/{_SEGMENT}){{2,}}|\b[A-Za-z]:(?:[\\/]+{_SEGMENT})+"
_ID = r"""
    (?<![\w-]) (?=[\w-]{16}) (?=[\w-]*\d) (?=[\w-]*[a-z]) (?=[\w-]*[A-Z]) [\w-]+    # URL-safe base64
  | (?<![^\W_]) (?=[\w-]{8}) (?:
        [\da-fA-F]{8} (?:-[\da-fA-F]{4}){3} -[\da-fA-F]{12}
      | tmp[a-z\d_]{8}                                                              # from Python's tempfile
      | (?=\d*[a-f]) [\da-f]{8,}
      | (?=[a-zA-Z\d]*\d[a-zA-Z]) [a-zA-Z\d]{8,}
      | \d{21,}
    ) (?![^\W_])
"""
_CALENDAR = r"""\b(?:
    (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day
  | January|February|March|April|May|June|July|August|September|October|November|December
  | Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec
)\b"""
_NOT_WITHIN_A_WORD = r"(?:(?<![a-z])|(?![a-z]))(?=[\w/-])"
"""This guard changes no match, and spares the search most of the places in prose."""
VALUE = re.compile(
    rf"{_NOT_WITHIN_A_WORD}(?:(?P<path>{_PATH})|(?P<id>{_ID})|(?P<calendar>{_CALENDAR})|(?P<number>\d+(?:\.\d+)?))",
    re.VERBOSE | re.ASCII,
)
_USUAL_LENGTHS = {"path": 40, "calendar": 7, "number": 3}
"""An id keeps its own length, which is the same in every run."""

_TIME = re.compile(r"(?=\d)(?:\d\d?:\d\d(?::\d\d)?|\b[12]\d{9}|\b\d{8}[T_-]\d{6})[.,]?(\d*)")
_WORD_BREAK = re.compile(r"[\s\"]+")
_NOT_PROSE = re.compile(r"[A-Z\d_/\\@]")


def without_values(text: str) -> tuple[str, int]:
    """The fixed text, and the length that the whole would have if each value had its usual one."""
    length = len(text)

    def remove(value: re.Match[str]) -> str:
        nonlocal length
        length += _USUAL_LENGTHS.get(value.lastgroup or "", len(value[0])) - len(value[0])
        return "#"

    return VALUE.sub(remove, text), length


def without_times(text: str) -> tuple[str, int | None]:
    """The text less its times of day, and the most decimals of a second that they have; None if it has no time."""
    return _TIME.sub("#", text), max(map(len, _TIME.findall(text)), default=None)


def plain_words(text: str) -> list[str]:
    """The words in lower case. Any other may be a name, a host or part of an id, in a shape unknown to VALUE."""
    prose = (chunk for chunk in _WORD_BREAK.split(text) if not _NOT_PROSE.search(chunk))
    return re.findall(r"\w+", " ".join(prose))
