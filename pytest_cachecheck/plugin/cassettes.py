"""Recordings as tests: `--cachecheck-cassettes`, and `cassettes` in the settings."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from ..config import Settings
from ..engine.baseline import Baseline
from ..engine.files import check_among
from ..errors import InputError
from ..model import Report
from ..paths import relative
from ..readers.continuations import by_conversation
from ..readers.damage import NotARecording, UnknownLayout
from ..readers.reading import read
from ..readers.sources import Source, find_recordings
from ..rules import Mode
from .settings import settings_of
from .totals import ItemTally
from .verdict import fail_for, fails

_LIKELY_RECORDING = re.compile(rb'(?m)^(http_)?interactions:|"interactions"')
_GLANCE_BYTES = 4096


class RecordingFile(pytest.File):
    def __init__(self, *, conversation: Callable[[], list[Source]], baseline: Baseline | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.conversation = conversation
        self.baseline = baseline

    def collect(self) -> Iterator[pytest.Item]:
        yield RecordingTest.from_parent(self, name="cachecheck")


class RecordingTest(pytest.Item):
    parent: RecordingFile
    tally: ItemTally | None = None

    def runtest(self) -> None:
        settings = settings_of(self.config)
        here = relative(self.path, Path.cwd()).as_posix()
        sources = [
            replace(it, name=relative(Path(it.name), Path.cwd()).as_posix()) for it in self.parent.conversation()
        ]
        report, notes = check_among(here, sources, settings, Mode(sizes=settings.check_minimum_size)), []
        if baseline := self.parent.baseline:
            notes = _stale_entries(baseline, report, settings)
            found, report = len(report.findings), baseline.admit(report)
            report.ignored += found - len(report.findings)
        self.tally = ItemTally.of(report, self.nodeid, "recording", notes)
        if fails(report, settings.strict):
            fail_for(report)
        if not report.requests:
            pytest.skip(next(iter(report.not_judged), "no request to Claude or GPT in this file"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"recording {self.path.name}"


def baselines_by_file(settings: Settings, missing_ok: bool) -> dict[Path, Baseline]:
    """Split up, so that a recording's test does not take longer the more entries the others have."""
    if not settings.baseline:
        return {}
    whole = Baseline.load(settings.resolve(settings.baseline), missing_ok=missing_ok)
    entries = defaultdict(list)
    for entry in whole.entries:
        entries[(whole.path.parent / entry.file).resolve()].append(entry)
    return {file: Baseline(whole.path, some) for file, some in entries.items()}


def _stale_entries(baseline: Baseline, report: Report, settings: Settings) -> list[str]:
    def looked_for(file: str, rule: str) -> bool:
        return settings.choices_for(file).allows(rule) and (rule != "too-short-to-cache" or settings.check_minimum_size)

    return [entry.as_stale_in(settings.baseline) for entry in baseline.stale(report, [], looked_for)]


class Cassettes:
    """The hooks. They are registered only if there are paths to collect.

    The paths are not added to pytest's arguments, which would also run any test module that lies among them.
    """

    def __init__(self, config: pytest.Config) -> None:
        settings = settings_of(config)
        given = [config.invocation_params.dir / path for path in config.option.cachecheck_cassettes]
        self._paths = [os.path.normpath(path) for path in given or map(settings.resolve, settings.cassettes)]
        self._log = settings.log
        self._from_option = bool(given)
        self._sources: dict[Path, Source] = {}
        self._collect_all = False
        try:
            self._baselines = baselines_by_file(settings, config.option.cachecheck_update_baseline)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        for path in self._paths:
            if not Path(path).exists():
                raise pytest.UsageError(f"cannot collect cassettes: no such file or folder: {path}")
            # A folder that has been emptied must not turn the gate off.
            if not any(map(_is_recording, find_recordings([path], self._log))):
                raise pytest.UsageError(f"cannot collect cassettes: no recording in {path}")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """Collect all of them, unless the arguments narrow the run."""
        config = session.config
        self._sources = {Path(source.name): source for source in find_recordings(self._paths, self._log)}
        named = {Path(os.path.normpath(config.invocation_params.dir / arg.partition("::")[0])) for arg in config.args}
        picks_a_recording = any(path.suffix != ".py" for path in named & self._sources.keys())
        no_arguments = config.args_source != pytest.Config.ArgsSource.ARGS
        whole_project = no_arguments and config.invocation_params.dir == config.rootpath
        self._collect_all = whole_project or (self._from_option and not picks_a_recording)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        source = None if self._collect_all else self._sources.get(file_path)
        return self._collector(parent, source) if source and _is_recording(source) else None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if self._collect_all and isinstance(collector, pytest.Session) and report.passed:
            report.result += [
                self._collector(collector, each) for each in self._sources.values() if _is_recording(each)
            ]
        return report

    def _collector(self, parent: pytest.Collector, source: Source) -> RecordingFile:
        path = Path(source.name)
        nodeid, baseline = relative(path, parent.config.rootpath).as_posix(), self._baselines.get(path.resolve())
        return RecordingFile.from_parent(
            parent, path=path, nodeid=nodeid, conversation=lambda: self._conversations[source], baseline=baseline
        )

    @cached_property
    def _conversations(self) -> dict[Source, list[Source]]:
        return {source: group for group in by_conversation(self._sources.values()) for source in group}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, RecordingTest) and report.when == "teardown" and item.tally:
            item.tally.attach(report)
        return report


def _is_recording(source: Source) -> bool:
    """Every xdist worker collects every file, so only a doubtful one is handed to the readers here."""
    path = Path(source.name)
    if source.named:
        return True
    with suppress(OSError):
        if source.suffix in (".yaml", ".yml", ".json", ".jsonl", ".har") and path.is_file():
            with path.open("rb") as file:
                if _LIKELY_RECORDING.search(file.read(_GLANCE_BYTES)):
                    return True
    try:
        read(source, lambda _: None)
    except InputError as error:  # a damaged recording is collected, and fails
        return isinstance(error, UnknownLayout) or not isinstance(error, NotARecording)
    return True
