"""Finds times in text, and tells which of them may be the present."""

import re

TIME = re.compile(
    r"""(?x) (?=\d) (?:
        (?: (?<!\d)(?<!\d[:.]) | (?<=\d{8})(?=\d{4}) )                # 14:05, 2.05, 14h05, 20270102T1405
        (?P<hour>[0-2]?\d) (?P<mark>[:.h] | (?<=\d{10}) | (?<=\d{8}[T_\ -]\d\d)) (?P<minute>[0-5]\d) (?=\D|$|\d\d\b)
      | (?<![^\W_]) (?P<epoch>[12]\d{9}) (?=(?:\d{3}){0,3}\b)         # seconds since 1970, with any finer digits
    )"""
)
_HALF_DAY = 12 * 60
# The zones that are not whole hours from UTC, in minutes.
_ODD_ZONES = {zone % _HALF_DAY for zone in (-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825)}


def may_be_between(time: re.Match[str], start: float, end: float) -> bool:
    """Whether a match of TIME shows a moment of this span, in any zone, on a dial of 12 or 24 hours."""
    if time["epoch"]:
        return int(start) <= int(time["epoch"]) <= end + 1
    shown = int(time["hour"]) * 60 + int(time["minute"])
    offsets = ((shown - minute) % _HALF_DAY for minute in range(int(start // 60), int(end // 60) + 1))
    return any(offset % 60 == 0 or offset in _ODD_ZONES for offset in offsets)
