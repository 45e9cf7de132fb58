"""Known findings that a project has admitted, so that only new ones fail a run.

An entry counts the findings of one file, rule and fault. It has no line, request number or prompt, so it outlives a
re-recording or a rewording, but does not admit a second agent with the same fault. Files are
spelled relative to the baseline's own folder, so it means the same from every working directory and on every system.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Final, Literal, Self

import msgspec
from msgspec import Struct

from ..drafts import draft_of
from ..errors import InputError
from ..model import Finding, Report, Severity
from ..paths import relative
from ..readers.sources import STANDARD_INPUT

VERSION: Final = 2

# The rules under which version 1 filed what these find.
_FORMERLY = {
    "history-resent": ("system-changed", "tools-changed"),
    "history-changed": ("throwaway-marked",),
    "throwaway-marked": ("shared-prefix-uncached", "final-message-unmarked"),
    "shared-prefix-uncached": ("final-message-unmarked", "prefix-nearly-shared"),
}


class BaselineEntry(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    rule: str
    fault: str
    severity: Severity
    count: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """None in an entry from version 1, which admits any number at any severity."""
    message: str = ""
    """For whoever reviews the file. It takes no part in matching."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.file, self.rule, self.fault

    def as_stale_in(self, baseline: str | None) -> str:
        return f"stale entry in {baseline}: {self.file} no longer has this {self.rule} {self.severity}"


class _Stored(Struct, forbid_unknown_fields=True):
    version: Literal[1, 2]
    findings: list[BaselineEntry]


class Baseline:
    def __init__(self, path: str | Path, entries: Iterable[BaselineEntry] = ()) -> None:
        self.path = Path(path)
        self._by_key = {entry.key: entry for entry in entries}
        self.entries = [self._by_key[key] for key in sorted(self._by_key)]
        self._uncounted = {entry.key[:2] for entry in self.entries if entry.count is None}
        self._folder = self.path.parent.resolve()
        self._spell = cache(self._spelling)

    @classmethod
    def load(cls, path: str | Path, *, missing_ok: bool = False) -> Self:
        """Raises InputError. With `missing_ok`, a file that is absent or empty is an empty baseline."""
        try:
            content = Path(path).read_bytes()
        except FileNotFoundError:
            if missing_ok:
                return cls(path)
            raise InputError("no such baseline; `check --update-baseline` creates it", str(path)) from None
        except OSError as error:
            raise InputError(f"cannot read the baseline: {error.strerror}", str(path)) from None
        return cls(path) if missing_ok and not content else cls(path, _parse(content, str(path)))

    def admit(self, report: Report) -> Report:
        """The report with only its new findings. Where there are more than were counted, all of them are new."""
        admitted = {key for key, found in self._entries(report).items() if self._admits(found)}
        return msgspec.structs.replace(report, findings=[it for it in report.findings if self._key(it) not in admitted])

    def stale(self, report: Report, paths: Sequence[str], applies: Callable[[str, str], bool]) -> list[BaselineEntry]:
        """The entries that a check of `paths` has shown to be gone. `applies(file, rule)`: was it looked for?

        Silence proves nothing about a file that was left out, passed over or read only in part.
        """
        read = {self._spell(file) for file in {record.file for record in report.requests}}
        unusable = {_locate(problem.file) for problem in report.problems if problem.file}
        searched = {_locate(path) for path in paths}

        def was_checked(entry: BaselineEntry) -> bool:
            path = Path(os.path.normpath(self._folder / entry.file))
            if not unusable.isdisjoint((path, *path.parents)):
                return False
            file = str(path).partition("::")[0]  # a watched test's entry names the test too
            deleted = not searched.isdisjoint(path.parents) and not os.path.lexists(file)
            return (entry.file in read or deleted) and applies(str(path), entry.rule)

        found = self._entries(report)
        formerly = {(file, rule) for file, now, _ in found for rule in _FORMERLY.get(now, ())}

        def has_shrunk(entry: BaselineEntry) -> bool:
            if entry.key in found:
                return (found[entry.key].count or 0) < (entry.count or 0)
            return entry.count is not None or entry.key[:2] not in formerly

        return [entry for entry in self.entries if has_shrunk(entry) and was_checked(entry)]

    def updated(self, report: Report, stale: Iterable[BaselineEntry]) -> "Baseline":
        """This baseline with every finding of the report, and without the stale entries."""
        gone = set(stale)
        kept = (entry for entry in self.entries if entry not in gone)
        return Baseline(self.path, [*kept, *self._entries(report).values()])

    def save(self) -> None:
        """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
        content = json.dumps(msgspec.to_builtins(_Stored(VERSION, self.entries)), indent=2) + "\n"
        try:
            with draft_of(self.path) as draft:
                draft.write_bytes(content.encode("ascii"))
        except OSError as error:
            raise InputError(f"cannot write the baseline: {error.strerror}", str(self.path)) from None

    def _key(self, finding: Finding) -> tuple[str, str, str]:
        return self._spell(finding.file), finding.rule, finding.fault

    def _entries(self, report: Report) -> dict[tuple[str, str, str], BaselineEntry]:
        counts = Counter(map(self._key, report.findings))
        worst = {self._key(finding): finding for finding in sorted(report.findings, key=Finding.rank, reverse=True)}
        return {
            key: BaselineEntry(*key, finding.severity, counts[key], finding.message) for key, finding in worst.items()
        }

    def _admits(self, found: BaselineEntry) -> bool:
        known = self._by_key.get(found.key)
        if known and known.count:
            return known.count >= (found.count or 0) and known.severity in ("error", found.severity)
        return known is not None or any((found.file, rule) in self._uncounted for rule in _FORMERLY.get(found.rule, ()))

    def _spelling(self, file: str) -> str:
        return file if file == STANDARD_INPUT else relative(_locate(file), self._folder).as_posix()


def _locate(file: str) -> Path:
    """Links to folders are followed, as the working directory's are. A link to a file keeps its own name."""
    folder, name = (file, "") if os.path.isdir(file) else os.path.split(file)  # noqa: PTH112 (pathlib's can raise)
    return Path(os.path.realpath(folder), name)


def _parse(content: bytes, file: str) -> list[BaselineEntry]:
    try:
        stored = json.loads(content)
        version = stored.get("version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"a baseline of version {version} needs a newer pytest-cachecheck", file)
        return msgspec.convert(stored, _Stored).findings
    except json.JSONDecodeError as error:
        raise InputError(f"the baseline is not JSON: {error.msg}", file, error.lineno) from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"not a baseline: {error}", file) from None
