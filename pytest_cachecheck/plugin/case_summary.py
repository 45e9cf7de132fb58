"""What can only be said of `cache_case` tests together: which failures repeat, and what the settings should be.

Each case's outcome is put on its report as plain data, which is how it leaves an xdist worker.
"""

from collections import defaultdict
from collections.abc import Generator

import msgspec
import pytest
from msgspec import Struct

from ..conformance.adoption import CaseOutcome, advice, is_outgrown, now_passes
from ..render.text import printable
from ..words import count


class CaseRun(Struct, frozen=True):
    test: str
    outcome: CaseOutcome
    cases: int = 0
    """How many a full run has."""
    builder: str = ""
    never: list[str] = []
    known_failing: list[str] = []
    own_known_failing: list[str] = []
    """The cases that the test adds to the setting."""
    globs: dict[str, list[str]] = {}
    """The known-failing globs that match this case, each with all its cases."""


_RUNS: pytest.StashKey[list[CaseRun]] = pytest.StashKey()


def note_run(item: pytest.Item, run: CaseRun) -> None:
    item.stash.setdefault(_RUNS, []).append(run)
    if not item.config.pluginmanager.has_plugin(_Attacher.NAME):
        item.config.pluginmanager.register(_Attacher(), _Attacher.NAME)


def add_to_summary(config: pytest.Config, report: pytest.TestReport) -> None:
    if (summary := config.pluginmanager.get_plugin(CaseSummary.NAME)) is None:
        config.pluginmanager.register(summary := CaseSummary(), CaseSummary.NAME)
    summary.add(report)


class _Attacher:
    NAME = "cachecheck-case-runs"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        # The test may have caught our failure, and then failed for a reason of its own.
        is_ours = bool(call.excinfo and any(frame.name == "assert_conforms" for frame in call.excinfo.traceback))
        report = yield
        if call.when == "call" and (runs := item.stash.get(_RUNS, None)):
            vars(report)["cachecheck_cases"] = {"runs": msgspec.to_builtins(runs), "is_ours": is_ours}
            runs.clear()
        return report


class CaseSummary:
    """The hooks. They are registered with the first case's report, and never in an xdist worker."""

    NAME = "cachecheck-case-summary"

    def __init__(self) -> None:
        self._runs: list[CaseRun] = []
        self._failed_tests: dict[str, CaseRun] = {}
        self._first_with: dict[tuple[str, str, str], str] = {}
        self._repeats = 0
        self._outgrown: list[str] = []

    def add(self, report: pytest.TestReport) -> None:
        """Turns a failure into an expected one if the run has already failed for its cause."""
        data = vars(report)["cachecheck_cases"]
        runs = msgspec.convert(data["runs"], list[CaseRun])
        self._runs += runs
        run = runs[-1]
        if not (report.failed and data["is_ours"] and run.outcome.outcome != "passed"):
            return
        self._failed_tests.setdefault(run.test, run)
        first = self._first_with.setdefault((run.test, run.builder, run.outcome.cause), run.outcome.name)
        if first != run.outcome.name:
            report.outcome = "skipped"
            report.wasxfail = f"fails like case {first}"
            self._repeats += 1

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        by_glob: defaultdict[tuple[str, str], list[CaseRun]] = defaultdict(list)
        for run in self._runs:
            for glob in run.globs:
                by_glob[glob, run.test if glob in run.own_known_failing else ""].append(run)
        for (glob, test), runs in by_glob.items():
            if is_outgrown(glob, [run.outcome for run in runs], runs[0].globs[glob]):
                self._outgrown.append(": ".join(filter(None, (test, now_passes(glob)))))
        if self._outgrown and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        lines = []
        if self._repeats:
            lines.append(f"counted as xfailed: {count(self._repeats, 'more failure')} with a cause shown above")
        for test, first in self._failed_tests.items():
            outcomes = [run.outcome for run in self._runs if run.test == test]
            if advised := advice(outcomes, first.never, first.known_failing, is_full_run=len(outcomes) >= first.cases):
                lines += [f"{test}: {advised[0]}", *advised[1:]]
        if lines or self._outgrown:
            terminalreporter.section("cachecheck cases")
        for line in lines:
            terminalreporter.line(printable(line))
        for failure in self._outgrown:
            terminalreporter.line(printable(f"error: {failure}"), red=True, bold=True)
