"""Tells a damaged recording, which is an error, from a file that never was one."""

import json
import re

from ..errors import InputError
from . import limits
from .sources import Source

_SUFFIXES = {".json", ".jsonl", ".ndjson", ".har", ".yaml", ".yml"}
# Patterns stay text until they are needed: healthy files never pay for compiling them.
_SIGNS = rb"""(?x)
    "(?:messages|interactions|http_interactions)"\s*:\s*\[ | "log"\s*:\s*\{\s*"(?:version|entries|_recordingName)"
  | "(?:max_tokens|anthropic_version)"\s*: | "model"\s*:\s*"[^"]{0,80}claude
  | "url"\s*:\s*"[^"]{0,200}(?:anthropic|bedrock|/v1/messages|/chat/completions)
  | interactions:\s+-\s+(?:request|id): | requests:\s+-\s+body:
"""


class NotARecording(InputError):
    """Passed over in a folder, and an error when named."""


class Malformed(ValueError):
    """Bad syntax on a known line."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


UNUSABLE = (ValueError, RecursionError, MemoryError, limits.PastLimit)
"""All that bad input can raise in a parser."""


def explain(error: BaseException) -> str:
    """One of UNUSABLE, in words that quote nothing from the input."""
    if isinstance(error, RecursionError):
        return "nested deeper than the limit"
    if isinstance(error, MemoryError):
        return "too large for the available memory"
    if isinstance(error, UnicodeError):
        return "not valid UTF-8 text"
    if isinstance(error, json.JSONDecodeError):
        cut_off = error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip()
        return "not valid JSON: it is cut off" if cut_off else f"not valid JSON: {error.msg.removesuffix(' at')}"
    return str(error)


def has_recording_suffix(source: Source) -> bool:
    return source.suffix in _SUFFIXES


class Damage:
    """What is wrong with one file so far. Reading goes on past a bad entry, and the verdict comes last."""

    def __init__(self, source: Source, head: bytes) -> None:
        self.recognised = False
        """An entry was met that only a recording would hold."""
        self._source = source
        self._head = head
        self._first: tuple[str | BaseException, int | None] | None = None
        self._count = 0
        self._unparsed = False

    def bad_entry(self, message: str | BaseException, line: int | None) -> None:
        """Note an entry that parses, but is not what a recording holds."""
        self._first = self._first or (message, line)
        self._count += 1

    def unparsed(self, error: BaseException, line: int | None = None) -> None:
        """Note text that cannot be parsed, and so might have been anything."""
        self._unparsed = True
        self.bad_entry(explain(error), getattr(error, "line", None) or line)

    @property
    def hopeless(self) -> bool:
        return self._count >= limits.BAD_ENTRIES

    def looks_recorded(self) -> bool:
        """Whether a file that shows no good entry was still meant to be a recording."""
        source = self._source
        if source.named or source.suffix == ".har":
            return True
        could_be = has_recording_suffix(source) or source.suffix in ("", ".log")
        return could_be and re.search(_SIGNS, self._head) is not None

    def verdict(self, failure: str | None) -> InputError | None:
        """`failure` is why the text ended early, which explains more than the cut that it left."""
        cause, line = self._first or ("", None)
        name = self._source.name
        lost = failure and has_recording_suffix(self._source) and not self._head
        if not (self.recognised or lost or ((self._unparsed or failure) and self.looks_recorded())):
            return NotARecording("not a recording: expected a VCR cassette, a HAR file, a log or a request body", name)
        if failure:
            return InputError(failure, name, line)
        message = str(cause)
        if self.hopeless:
            message += f" (gave up after {self._count} bad entries)"
        elif self._count > 1:
            message += f" (and {self._count - 1} more after it)"
        return InputError(message, name, line) if self._first else None
