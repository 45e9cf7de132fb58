"""Finds an entry in a line of a text log, behind the time, level and name that a logger puts first."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

_TIME = rb"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d\b)?"
_OPENING = rb'\{\s*"'
_LONGEST_PREFIX = 1000
_ABOUT_A_MODEL = rb'"(?:messages|model|modelId|usage|modelUsage|body)\\?"|gen_ai\.|llm\.token_count|okens"'
LOGGERS_LINE = rb"""(?mx)
    ^(?=[^{"\n]{0,200}?(?: \d\d:\d\d:\d\d | \b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b | \w[]:|\ ]+\{" ))\S
"""


class Found(NamedTuple):
    start: int
    end: int
    logged: str | None
    """The time in the prefix."""


def behind_prefix(line: bytes) -> Found | None:
    """None for a line about something else, of which such a log has many."""
    opening = re.search(_OPENING, line[:_LONGEST_PREFIX])
    if opening is None or not re.search(_ABOUT_A_MODEL, line):
        return None
    time = re.search(_TIME, line[: opening.start()])
    start, end = opening.start(), len(line)
    if not line[-3:].rstrip().endswith(b"}"):  # a colour's end or the logger's own fields follow
        with suppress(ValueError, RecursionError):  # a line that was cut off stays whole, to be reported
            end = json.JSONDecoder().raw_decode(line.decode("latin-1"), start)[1]
    return Found(start, end, time[0].decode() if time else None)
