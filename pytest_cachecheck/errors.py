"""The one error that is the user's to fix. Entry points show it without a traceback."""

from collections.abc import Iterable


class InputError(Exception):
    """A file, setting or argument that cannot be used. The message quotes no prompt."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, and suggest the nearest one."""
    from difflib import get_close_matches

    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {what} {name!r}; {hint}"
