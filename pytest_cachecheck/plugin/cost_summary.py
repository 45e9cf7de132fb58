"""The run's table of costs, and their update in the baseline."""

import os
from pathlib import Path
from typing import Any

import msgspec
import pytest

from ..costs.footprint import Footprint
from ..engine.baseline import COMMAND, Baseline
from ..errors import InputError
from ..render import Extras
from ..render.costs import MOST_ROWS, cost_extras
from ..render.text import printable
from ..words import count
from .metering import COLLECTED, SHARED_FIXTURE, UPDATE, Metering, Priced


def gate_costs(config: pytest.Config) -> None:
    metering = Metering(config)
    config.pluginmanager.register(metering, "cachecheck-metering")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(CostSummary(config, metering), "cachecheck-costs")


class CostSummary:
    """Under xdist, only the controller has these hooks."""

    def __init__(self, config: pytest.Config, metering: Metering) -> None:
        self._config = config
        self._metering = metering
        self._baseline = metering.baseline
        self._priced: dict[str, Priced] = {}
        """By name, so that a test that is run again counts once."""
        self._errors: list[str] = []
        self._notes: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for priced in msgspec.convert(getattr(report, "cachecheck_costs", []), list[Priced]):
            self._priced[priced.name] = priced

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._metering.collected.update(getattr(node, "workeroutput", {}).get(COLLECTED, ()))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        measured = {name: it.footprint for name, it in self._priced.items() if it.footprint is not None}
        new = [name for name, footprint in measured.items() if footprint.models and name not in self._baseline.costs]
        try:
            if measured and self._config.option.cachecheck_update_baseline:
                self._update(measured)
            elif new:
                self._notes.append(f"the baseline has no cost yet for {count(len(new), 'test')}; `{UPDATE}` adds it")
            self._add_to_job_summary()
        except InputError as error:
            self._errors.append(str(error))
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def _update(self, measured: dict[str, Footprint]) -> None:
        stored = Baseline.load(self._baseline.path, missing_ok=True)  # afresh, since its findings have been updated
        updated = stored.with_costs(dict.fromkeys(self._gone(), Footprint()) | measured)
        updated.save()
        changed = sum(stored.costs.get(name) != updated.costs.get(name) for name in stored.costs | updated.costs)
        self._notes.append(f"updated {count(changed, 'cost')}, of {len(updated.costs):,} in the baseline")
        if random := sum(priced.is_random for priced in self._priced.values()):
            self._notes.append(f"not priced, since Hypothesis sends other prompts in each run: {count(random, 'test')}")

    def _gone(self) -> list[str]:
        """The tests that no longer exist, as opposed to those that were left out of this run."""
        collected = self._metering.collected
        collected_files = {name.partition("::")[0] for name in collected}

        def is_gone(name: str) -> bool:
            file = name.partition("::")[0]
            is_missing_from_file = file in collected_files and name not in collected and SHARED_FIXTURE not in name
            return is_missing_from_file or not os.path.lexists(self._baseline.path.parent / file)

        return [name for name in self._baseline.costs if not name.startswith(COMMAND) and is_gone(name)]

    def _table(self, most_rows: int | None) -> Extras:
        changes = filter(None, (priced.change for priced in self._priced.values()))
        return cost_extras(changes, self._metering.limit, noun="test", update=UPDATE, most_rows=most_rows)

    def _add_to_job_summary(self) -> None:
        if (file := os.environ.get("GITHUB_STEP_SUMMARY")) and (table := self._table(MOST_ROWS).markdown):
            try:
                with Path(file).open("a", encoding="utf-8") as summary:
                    summary.write(f"\n### Prompt costs\n\n{table}\n")
            except OSError as error:
                self._notes.append(f"cannot add to the job's summary: {error.strerror}")

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        table = self._table(None if terminalreporter.verbosity > 0 else MOST_ROWS).text
        if table or self._notes or self._errors:
            terminalreporter.section("prompt costs")
        for line in (*table.splitlines(), *(printable(f"note: {note}") for note in self._notes)):
            terminalreporter.line(line)
        for error in self._errors:
            terminalreporter.line(printable(f"error: {error}"), red=True, bold=True)
