"""One recording as a test."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ..audit import Mode
from ..baseline import Baseline
from ..checking import check_source
from ..config import Settings
from ..model import Report
from ..paths import relative
from ..readers import Source
from .settings import settings_of
from .totals import Tally
from .verdict import fail_for, fails


class RecordingFile(pytest.File):
    def __init__(self, *, named: bool, baseline: Baseline | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.named = named
        self.baseline = baseline

    def collect(self) -> Iterator[pytest.Item]:
        yield RecordingTest.from_parent(self, name="cachecheck")


class RecordingTest(pytest.Item):
    parent: RecordingFile
    tally: Tally | None = None

    def runtest(self) -> None:
        settings = settings_of(self.config)
        source = Source(relative(self.path, Path.cwd()).as_posix(), self.parent.named)
        report, notes = check_source(source, settings, Mode(sizes=settings.check_minimum_size)), []
        if baseline := self.parent.baseline:
            notes = _stale_entries(baseline, report, settings)
            found, report = len(report.findings), baseline.admit(report)
            report.ignored += found - len(report.findings)
        self.tally = Tally.of(report, self.nodeid, watched=False, notes=notes)
        if fails(report, settings.strict):
            fail_for(report)
        if not report.requests:
            pytest.skip("no request to Claude in this file")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"recording {self.path.name}"


def baselines_by_file(settings: Settings) -> dict[Path, Baseline]:
    """Split up, so that a recording's test does not take longer the more entries the others have."""
    if not settings.baseline:
        return {}
    whole = Baseline.load(settings.resolve(settings.baseline))
    entries = defaultdict(list)
    for entry in whole.entries:
        entries[(whole.path.parent / entry.file).resolve()].append(entry)
    return {file: Baseline(whole.path, some) for file, some in entries.items()}


def _stale_entries(baseline: Baseline, report: Report, settings: Settings) -> list[str]:
    def looked_for(file: str, rule: str) -> bool:
        return settings.choices_for(file).allows(rule) and (rule != "too-short-to-cache" or settings.check_minimum_size)

    return [entry.as_stale_in(settings.baseline) for entry in baseline.stale(report, [], looked_for)]
