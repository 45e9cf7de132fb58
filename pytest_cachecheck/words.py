"""Figures as people read them."""

from datetime import UTC, datetime
from math import floor


def count(number: int, noun: str) -> str:
    """`1 request`, `1,200 requests`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float, *, fine: bool = False) -> str:
    size = round(abs(amount), 4)
    sign = "-" if size and amount < 0 else ""
    return f"{sign}${size:,.4f}" if fine or 0 < size < 0.1 else f"{sign}${size:,.2f}"


def percent_rounded_down(share: float) -> str:
    """Rounded down, so that a near miss does not read as the threshold itself."""
    return f"{floor(share * 1000) / 10:.1f}%"


def moment(time: float) -> str:
    """`13:14 UTC on 3 January`."""
    utc = datetime.fromtimestamp(time, UTC)
    return f"{utc:%H:%M} UTC on {utc.day} {utc:%B}"
