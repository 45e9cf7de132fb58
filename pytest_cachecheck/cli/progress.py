"""A running count on a terminal, once a run proves long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic

_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.1


@contextmanager
def counting(label: str, total: int | None = None) -> Iterator[Callable[[int], None] | None]:
    """Gives a function that adds to the count, or None where nobody is watching. The line is wiped at the end."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    done, due, line = 0, monotonic() + _QUIET_SECONDS, ""

    def advance(steps: int) -> None:
        nonlocal done, due, line
        done += steps
        if (now := monotonic()) >= due:
            due, line = now + _REDRAW_SECONDS, f"{label} {done:,}" + (f" of {total:,}" if total else "")
            _draw(line)

    try:
        yield advance
    finally:
        if line:
            _draw(" " * len(line))


def _draw(line: str) -> None:
    """The cursor goes back to the margin, so that any other message replaces the count."""
    with suppress(OSError):  # the terminal may have gone, and the report may be going elsewhere
        print(line, end="\r", file=sys.stderr, flush=True)
