"""The ways in which loggers and recorders write a time. One without a zone is taken as UTC."""

import re
from datetime import UTC, datetime

_LAST_SECOND = 1e11  # the year 5138; a larger count is in milliseconds, microseconds or nanoseconds
_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "ns": 1e-9}  # the rest are spellings of microseconds
_FRACTION = re.compile(r"[.,](?<=\d\d.)\d").search
_NAMED_ZONE = r"(?:(?<=[+-]\d{4}) [A-Z]+(?: M=\S+)?|\[\S+\])$"  # Go and Java add it after the offset


def parse_time(value: object) -> float | None:
    """Seconds since the epoch. None for what is not a time or, like 01/02/2026, could be two."""
    if isinstance(value, str):
        if value[4:5] == "-" and (moment := _from_iso(value)) and moment.tzinfo:  # nearly every log's spelling
            return moment.timestamp()
        text = value.strip()
        if len(text) == 14 and text.isdecimal():  # as milliseconds this would be centuries away
            text = f"{text[:8]}T{text[8:]}"
        elif text.replace(".", "", 1).isdecimal():
            return _from_count(float(text))
        moment = _from_iso(text) or _from_iso(_respelt(text)) or _from_http_date(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() if moment else None
    return _from_count(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def has_fraction(stamp: object) -> bool:
    """Whether a time is given more exactly than to the second."""
    if isinstance(stamp, str):
        return float(stamp) >= _LAST_SECOND and len(stamp) != 14 if stamp.isdecimal() else bool(_FRACTION(stamp))
    return isinstance(stamp, float) or (isinstance(stamp, int) and stamp >= _LAST_SECOND)


def parse_duration(value: object) -> float | None:
    """Seconds, from a number of them or from Go's `1m2.5s`."""
    if isinstance(value, str) and (parts := re.findall(r"(\d{1,12}(?:\.\d+)?)([nuµμm]?s|m|h)", value[:100])):
        return sum(float(count) * _UNITS.get(unit, 1e-6) for count, unit in parts)
    return value if isinstance(value, int | float) and 0 <= value < _LAST_SECOND else None


def _from_count(count: float) -> float | None:
    if 0 <= count < _LAST_SECOND:
        return float(count)
    return next((count / unit for unit in (10**3, 10**6, 10**9) if 0 <= count < _LAST_SECOND * unit), None)


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _respelt(text: str) -> str:
    text = re.sub(_NAMED_ZONE, "", text.upper().replace("/", "-"))
    return re.sub(r" (?=[+-]\d\d:?\d\d$)", "", re.sub(r" ?(?:UTC|GMT)$", "Z", text))


def _from_http_date(text: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        # The parser would take PM for the name of a zone, and be twelve hours out.
        return None if text.upper().endswith(("AM", "PM")) else parsedate_to_datetime(text)
    except (ValueError, OverflowError, IndexError):
        return None
