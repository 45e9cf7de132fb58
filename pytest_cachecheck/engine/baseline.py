"""What a project has accepted, so that only new findings and higher costs fail a run.

An entry counts the findings of one file, rule and fault. It has no line, request number or prompt, so it outlives a
re-recording or a rewording, but does not admit a second agent with the same fault. Files are
spelled relative to the baseline's own folder, so it means the same from every working directory and on every system.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Final, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..costs.footprint import Footprint
from ..drafts import draft_of
from ..errors import InputError
from ..model import Finding, Report, Severity
from ..paths import relative
from ..readers.sources import STANDARD_INPUT

VERSION: Final = 3
_VERSION_WITHOUT_COSTS: Final = 2
COMMAND = "$ "
"""Starts the name of a command, which stands in an entry where a file would."""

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

    def says_the_same(self, other: "BaselineEntry") -> bool:
        return (self.key, self.severity, self.count) == (other.key, other.severity, other.count)

    def as_stale_in(self, baseline: str | None) -> str:
        return f"stale entry in {baseline}: {self.file} no longer has this {self.rule} {self.severity}"


class _Stored(Struct, forbid_unknown_fields=True, omit_defaults=True):
    version: Literal[1, 2, 3]
    findings: list[BaselineEntry]
    costs: dict[str, Footprint] = {}


class Baseline:
    def __init__(
        self, path: str | Path, entries: Iterable[BaselineEntry] = (), costs: Mapping[str, Footprint] = {}
    ) -> None:
        self.path = Path(path)
        self.costs = dict(sorted(costs.items()))
        """By the name of a test or a command, as `spell` gives it."""
        self._by_key = {entry.key: entry for entry in entries}
        self.entries = [self._by_key[key] for key in sorted(self._by_key)]
        self._uncounted = {entry.key[:2] for entry in self.entries if entry.count is None}
        self._folder = self.path.parent.resolve()
        self.spell = cache(self._spelling)
        """A file's name as the entries have it."""

    @classmethod
    def load(cls, path: str | Path, *, missing_ok: bool = False) -> Self:
        """Raises InputError. With `missing_ok`, a file that is absent or empty is an empty baseline."""
        try:
            content = Path(path).read_bytes()
        except FileNotFoundError:
            if missing_ok:
                return cls(path)
            raise InputError("no such baseline; `--update-baseline` creates it", str(path)) from None
        except OSError as error:
            raise InputError(f"cannot read the baseline: {error.strerror}", str(path)) from None
        if missing_ok and not content:
            return cls(path)
        stored = _parse(content, str(path))
        return cls(path, stored.findings, stored.costs)

    def admit(self, report: Report) -> Report:
        """The report with only its new findings. Where there are more than were counted, all of them are new."""
        admitted = {key for key, found in self._entries(report).items() if self._admits(found)}
        return replace(report, findings=[it for it in report.findings if self._key(it) not in admitted])

    def stale(self, report: Report, paths: Sequence[str], applies: Callable[[str, str], bool]) -> list[BaselineEntry]:
        """The entries that a check of `paths` has shown to be gone. `applies(file, rule)`: was it looked for?

        Silence proves nothing about a file that was left out, passed over or read only in part.
        """
        read = {self.spell(file) for file in {record.file for record in report.requests}}
        unusable = {_locate(problem.file) for problem in report.problems if problem.file}
        searched = {_locate(path) for path in paths}

        def was_checked(entry: BaselineEntry) -> bool:
            if entry.file.startswith(COMMAND):
                return entry.file in read and applies("", entry.rule)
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
        kept = {entry.key: entry for entry in self.entries if entry not in gone}
        # A message names requests, whose numbers differ from run to run under threads.
        changed = (it for key, it in self._entries(report).items() if not (key in kept and kept[key].says_the_same(it)))
        return Baseline(self.path, [*kept.values(), *changed], self.costs)

    def with_costs(self, footprints: Mapping[str, Footprint]) -> "Baseline":
        """An empty footprint removes its name."""
        costs = {name: footprint for name, footprint in {**self.costs, **footprints}.items() if footprint.models}
        return Baseline(self.path, self.entries, costs)

    def save(self) -> None:
        """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
        stored = _Stored(VERSION if self.costs else _VERSION_WITHOUT_COSTS, self.entries, self.costs)
        content = json.dumps(msgspec.to_builtins(stored), indent=2) + "\n"
        try:
            with draft_of(self.path) as draft:
                draft.write_bytes(content.encode("ascii"))
        except OSError as error:
            raise InputError(f"cannot write the baseline: {error.strerror}", str(self.path)) from None

    def _key(self, finding: Finding) -> tuple[str, str, str]:
        return self.spell(finding.file), finding.rule, finding.fault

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
        if file == STANDARD_INPUT or file.startswith(COMMAND):
            return file
        return relative(_locate(file), self._folder).as_posix()


def under_lasting_names(report: Report) -> Report:
    """Tomorrow's logs are in other files, so a log's findings go by the path that was given, and by their agent."""
    if not (given := report.log_paths):
        return report

    def renamed(finding: Finding) -> Finding:
        agent = f"in {report.agents[finding.agent]}" if finding.agent in report.agents else ""
        return replace(finding, file=given[finding.file], fault=" ".join(filter(None, (finding.fault, agent))))

    records = {record.file: record for record in report.requests}.values()
    return replace(
        report,
        findings=[renamed(it) if it.file in given else it for it in report.findings],
        requests=[replace(it, file=given.get(it.file, it.file)) for it in records],
        problems=[replace(it, file=given.get(it.file or "", it.file)) for it in report.problems],
    )


def _locate(file: str) -> Path:
    """Links to folders are followed, as the working directory's are. A link to a file keeps its own name."""
    folder, name = (file, "") if os.path.isdir(file) else os.path.split(file)  # noqa: PTH112 (pathlib's can raise)
    return Path(os.path.realpath(folder), name)


def _parse(content: bytes, file: str) -> _Stored:
    try:
        stored = json.loads(content)
        version = stored.get("version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"a baseline of version {version} needs a newer pytest-cachecheck", file)
        return msgspec.convert(stored, _Stored)
    except json.JSONDecodeError as error:
        raise InputError(f"the baseline is not JSON: {error.msg}", file, error.lineno) from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"not a baseline: {error}", file) from None
