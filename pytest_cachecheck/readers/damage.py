"""Tells a damaged recording, which is an error, from a file that never was one."""

import json
from collections.abc import Callable

from ..errors import InputError
from ..jsonio import MAX_DEPTH
from . import limits
from .sources import Source

YAML_SUFFIXES = (".yaml", ".yml")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".har")
SETTING_HINT = "a log in a layout of your own needs [tool.cachecheck.log]"


class NotARecording(InputError):
    """Passed over in a folder, and an error when named."""


class UnknownLayout(NotARecording):
    """The file may hold requests that cannot be read, so it is named even in a folder. It may also be a template."""


class Malformed(ValueError):
    """Bad syntax on a known line."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


EXHAUSTED = (RecursionError, MemoryError)
"""What input that is too deep or too large can raise anywhere."""
UNUSABLE = (ValueError, limits.PastLimit, *EXHAUSTED)
"""All that bad input can raise in a parser."""


def explain(error: str | BaseException) -> str:
    """One of UNUSABLE, in words that quote nothing from the input."""
    if isinstance(error, RecursionError):
        return f"nested deeper than the limit of {MAX_DEPTH} levels"
    if isinstance(error, MemoryError):
        return "too large for the available memory"
    if isinstance(error, UnicodeError):
        return "not valid UTF-8 text"
    if isinstance(error, json.JSONDecodeError):
        cut_off = error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip()
        return "not valid JSON: it is cut off" if cut_off else f"not valid JSON: {error.msg.removesuffix(' at')}"
    return str(error)


def too_much(error: BaseException, file: str, line: int | None = None) -> InputError:
    """One of EXHAUSTED, as the file's fault."""
    return InputError(explain(error), file, line)


def has_recording_suffix(source: Source) -> bool:
    return source.suffix in JSON_SUFFIXES + YAML_SUFFIXES


class Damage:
    """What is wrong with one file so far. Reading goes on past a bad entry, and the verdict comes last."""

    def __init__(self, source: Source, head: bytes, signs: Callable[[], bool]) -> None:
        self.recognised = False
        """The file is known to be a recording, so whatever is wrong with it is an error."""
        self.source = source
        self._head = head
        self._signs = signs
        self._first: tuple[str | BaseException, int | None] | None = None
        self._count = 0
        self._past_limit = False

    def note(self, cause: str | BaseException, line: int | None = None) -> None:
        """Count a bad entry. An error that knows its own line overrides `line`."""
        self._first = self._first or (cause, getattr(cause, "line", None) or line)
        self._count += 1
        self._past_limit |= isinstance(cause, limits.PastLimit)

    @property
    def found(self) -> bool:
        return self._count > 0

    @property
    def hopeless(self) -> bool:
        """Reading should stop. Reaching a limit takes time, which a file must not be able to spend over and over."""
        return self._past_limit or self._count >= limits.BAD_ENTRIES

    def looks_recorded(self) -> bool:
        """Whether a file that shows no good entry was still meant to be a recording."""
        return self.source.named or self._signs()

    def verdict(self, failure: str | None) -> InputError | None:
        """`failure` is why the text ended early, which explains more than the cut that it left."""
        cause, line = self._first or ("", None)
        name = self.source.name
        lost = failure and has_recording_suffix(self.source) and not self._head
        if not (self.recognised or lost or (failure and self.looks_recorded())):
            expected = "expected a cassette, a HAR file, a log or a request body"
            return NotARecording(f"not a recording: {expected}; {SETTING_HINT}", name)
        if failure:
            return InputError(failure, name, line)
        message = explain(cause)
        if self._count >= limits.BAD_ENTRIES:
            message += f" (gave up after {self._count} bad entries)"
        elif self._count > 1:
            message += f" (and {self._count - 1} more after it)"
        return InputError(message, name, line) if self._first else None
