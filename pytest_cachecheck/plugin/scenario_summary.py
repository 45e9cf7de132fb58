"""What can only be said of a test's scenarios together: which failures repeat, and which scenarios did not apply.

How each scenario went rides on its report as plain data, which is how it leaves an xdist worker.
"""

from collections import defaultdict
from collections.abc import Generator

import msgspec
import pytest
from msgspec import Struct

from ..render.text import printable
from ..words import count

_NAME = "cachecheck-scenario-summary"
_WARNED = pytest.StashKey[set[tuple[str, str]]]()
_STOPPED = pytest.StashKey[dict[str, str]]()


class ScenarioRun(Struct):
    test: str
    scenario: str
    causes: list[str] = []
    """The causes of the scenario's failure."""
    skipped: str = ""


class ScenarioNotes:
    """One scenario's, in the process that runs it. It is a plugin from its first note until the call's report."""

    def __init__(self, item: pytest.Item, scenario: str) -> None:
        self._config = item.config
        function, _, parameters = item.nodeid.partition("[")
        others = f"-{parameters.rpartition(']')[0]}-".replace(f"-{scenario}-", "-", 1).strip("-")
        self._run = ScenarioRun(f"{function}[{others}]" if others else function, scenario)
        self._is_over_cost = False

    def failed(self, causes: list[str]) -> None:
        self._run.causes = causes
        self._attach()

    def grew_dearer(self) -> None:
        """The table of costs shows every scenario, so one failure is enough."""
        self._is_over_cost = True
        self.failed(["cost-increase"])

    def skipped(self, reason: str) -> None:
        self._run.skipped = reason
        self._attach()

    def stop_test(self, reason: str) -> None:
        """Have the test's other scenarios fail at once."""
        self._config.stash.setdefault(_STOPPED, {})[self._run.test] = reason
        self.failed([reason])

    def why_stopped(self) -> str | None:
        return self._config.stash.get(_STOPPED, {}).get(self._run.test)

    def is_new_warning(self, cause: str) -> bool:
        warned = self._config.stash.setdefault(_WARNED, set())
        is_new = (self._run.test, cause) not in warned
        warned.add((self._run.test, cause))
        return is_new

    def _attach(self) -> None:
        if not self._config.pluginmanager.is_registered(self):
            self._config.pluginmanager.register(self)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        self._config.pluginmanager.unregister(self)
        # The test may have caught our failure, and then failed for a reason of its own.
        is_ours = call.excinfo and any(frame.name == "assert_cached" for frame in call.excinfo.traceback)
        report = yield
        if is_ours or self._is_over_cost:
            vars(report)["cachecheck_scenario"] = msgspec.to_builtins(self._run)
        return report


def add_to_summary(config: pytest.Config, report: pytest.TestReport) -> None:
    if not config.pluginmanager.has_plugin(_NAME):
        config.pluginmanager.register(ScenarioSummary(), _NAME)
    config.pluginmanager.getplugin(_NAME).add(report)


class ScenarioSummary:
    """The hooks. They are registered with the first scenario to fail or be skipped, and never in an xdist worker."""

    def __init__(self) -> None:
        self._first_with: dict[tuple[str, str], str] = {}
        self._skipped: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._repeats = 0

    def add(self, report: pytest.TestReport) -> None:
        """Turns a failure into an expected one if the test has already failed for each of its causes."""
        run = msgspec.convert(vars(report)["cachecheck_scenario"], ScenarioRun)
        if run.skipped:
            self._skipped[run.test, run.skipped].append(run.scenario)
        elif report.failed:
            firsts = [self._first_with.setdefault((run.test, cause), run.scenario) for cause in run.causes]
            if run.scenario not in firsts:
                report.outcome = "skipped"
                report.wasxfail = f"fails like scenario {firsts[0]}"
                self._repeats += 1

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        lines = [f"{test}: skipped {', '.join(names)}: {why}" for (test, why), names in self._skipped.items()]
        if self._repeats:
            lines.append(f"counted as xfailed: {count(self._repeats, 'more failure')} with a cause shown above")
        if lines:
            terminalreporter.section("cachecheck scenarios")
        for line in "\n".join(lines).splitlines():
            terminalreporter.line(printable(line))
