"""Writing to standard output and standard error, whatever is at their other end."""

import errno
import io
import os
import sys
from typing import TextIO

_READER_GONE = (errno.EPIPE, errno.EINVAL)  # the second is how Windows says it
_STYLES = {
    r"(?m)^error(\[\S+\])?": "bold red",
    r"(?m)^warning(\[\S+\])?": "bold yellow",
    r"(?m)^note(?=:)|^  -->": "bold blue",
    r"(?m)^  fix:": "bold green",
}


def prepare(encoding: str | None = None) -> None:
    """Spell out what the console's encoding lacks, instead of failing. `encoding` replaces standard output's."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def write(text: str, *, error: bool = False, colour: bool = False) -> None:
    """Print a line and flush it. A reader that has gone away changes nothing, the exit code included."""
    stream = sys.stderr if error else sys.stdout
    if stream is None:
        return
    try:
        if colour and stream.isatty():
            _write_in_colour(text, stream)
        else:
            print(text, file=stream, flush=True)
    except OSError as failure:
        discard(stream)
        if not error and failure.errno not in _READER_GONE:
            write(f"error: cannot print the report: {failure.strerror}", error=True)
            raise SystemExit(2) from None


def discard(stream: TextIO) -> None:
    """Point a broken stream at nothing, or Python complains when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write_in_colour(text: str, stream: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    styled = Text(text)
    for pattern, style in _STYLES.items():
        styled.highlight_regex(pattern, style)
    Console(file=stream).print(styled, soft_wrap=True)
