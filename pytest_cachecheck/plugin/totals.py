"""The run's totals, and the verdict on a run that checked nothing.

Each test's tally rides on its teardown report as plain data, which is how it leaves an xdist worker.
"""

from collections import Counter
from typing import Literal, Self, TypeAlias

import msgspec
import pytest
from msgspec import Struct

from ..capture.judging import MARKERS_UNSEEN_FIX
from ..errors import InputError
from ..model import Report
from ..render.text import explanation, printable
from ..words import count
from .baseline import Observed, settle
from .settings import settings_of

NOTHING_SEEN = (
    "no request to Claude or GPT was seen. Requests are seen in Python's HTTP clients and in calls to "
    "unittest.mock objects. For a stand-in of another kind use `cachecheck.spy`, and for a subprocess use "
    "`cache_server`"
)
_NAME = "cachecheck-totals"
_WARNINGS_SHOWN = 10

Judged: TypeAlias = Literal["test", "recording", "assertion"]
"""A watched test, a collected recording, or a test's `cache_server.assert_cached()`."""


class ItemTally(Struct):
    """What one test or recording came to. It quotes no prompt."""

    judged: Judged
    requests: int
    breakpoints: int
    errors: int
    warnings: list[str]
    ignored: int
    not_judged: dict[str, int]
    notes: list[str]
    admitted: int = 0
    unwatched: list[str] = []
    has_doubtful_calls: bool = False
    """The test made unmarked calls that may be finished requests."""
    observed: Observed | None = None

    @classmethod
    def of(cls, report: Report, test: str, judged: Judged, notes: list[str] | None = None) -> Self:
        return cls(
            judged=judged,
            requests=len(report.requests),
            breakpoints=sum(record.breakpoints for record in report.requests),
            errors=len(report.errors) + len(report.problems),
            warnings=[
                f"warning[{it.rule}] {printable(test)}: {explanation(it, quotes=False)}" for it in report.warnings
            ],
            ignored=report.ignored,
            not_judged=dict(report.not_judged),
            notes=notes or [],
        )

    def attach(self, report: pytest.TestReport) -> None:
        vars(report).setdefault("cachecheck", []).append(msgspec.to_builtins(self))


def add_to_totals(config: pytest.Config, tallies: object) -> None:
    if not config.pluginmanager.has_plugin(_NAME):
        config.pluginmanager.register(Totals(), _NAME)
    config.pluginmanager.getplugin(_NAME).tallies += msgspec.convert(tallies, list[ItemTally])


class Totals:
    """The hooks. They are registered with the first tally, and never in an xdist worker."""

    def __init__(self) -> None:
        self.tallies: list[ItemTally] = []
        self._notes: list[str] = []
        self._failures: list[str] = []

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        unwatched = {why for tally in self.tallies for why in tally.unwatched}
        self._failures = [f"requests may have gone unseen: {why}" for why in sorted(unwatched)]
        if any(tally.judged != "recording" for tally in self.tallies):
            try:
                self._notes = settle(session.config, [tally.observed for tally in self.tallies if tally.observed])
            except InputError as error:
                self._failures.append(str(error))
        # A run that has failed, or was cut short, may not have reached its requests.
        if session.exitstatus == pytest.ExitCode.OK and not session.config.getoption("setuponly", False):
            self._failures += self._vacuous(session.config)
            if self._failures:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _vacuous(self, config: pytest.Config) -> list[str]:
        tests, recordings = self._of("test"), self._of("recording")
        failures = []
        sent = any(tally.requests for tally in tests)
        marked = any(tally.breakpoints or tally.admitted for tally in tests)
        wants_markers = config.option.cachecheck or (settings_of(config).watch and not _is_narrowed(config))
        asked = "--cachecheck" if config.option.cachecheck else "`watch = true`"
        if wants_markers and not marked and sent:
            failures.append(f"{asked} saw no breakpoint in any request, so nothing is being cached")
        elif wants_markers and not marked and any(tally.has_doubtful_calls for tally in tests):
            failures.append(f"no verdict: {asked} saw only calls with no marker; {MARKERS_UNSEEN_FIX}")
        elif config.option.cachecheck and not sent:
            failures.append(f"--cachecheck checked nothing: {NOTHING_SEEN}")
        if recordings and not any(tally.requests for tally in recordings):
            failures.append("the recordings hold no request to Claude or GPT, so nothing was checked")
        return failures

    def _of(self, judged: Judged) -> list[ItemTally]:
        return [tally for tally in self.tallies if tally.judged == judged]

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        # The watcher and an assertion may see the same fault in one test.
        warnings = sorted({warning for tally in self.tallies for warning in tally.warnings})
        has_watched = any(tally.requests or tally.errors or tally.not_judged for tally in self._of("test"))
        has_admitted = any(tally.admitted for tally in self.tallies)
        if not (self._failures or self._notes or warnings or has_watched or has_admitted or self._of("recording")):
            return
        terminalreporter.section("cachecheck")
        shown = warnings if terminalreporter.verbosity > 0 else warnings[:_WARNINGS_SHOWN]
        for warning in shown:
            terminalreporter.line(warning, yellow=True)
        if len(shown) < len(warnings):
            terminalreporter.line(f"and {count(len(warnings) - len(shown), 'more warning')}; -v lists them all")
        for line in self._lines():
            terminalreporter.line(printable(line))
        for failure in self._failures:
            terminalreporter.line(f"error: {failure}", red=True, bold=True)

    def _lines(self) -> list[str]:
        lines = sorted(f"note: {note}" for tally in self.tallies for note in tally.notes)
        lines += (f"note: {note}" for note in self._notes)
        if tests := self._of("test") or self._of("assertion"):
            lines.append(_totals(tests, "test"))
        if recordings := self._of("recording"):
            lines.append(_totals(recordings, "recording"))
        if ignored := sum(tally.ignored for tally in self.tallies):
            lines.append(f"  ignored: {count(ignored, 'finding')}")
        if admitted := sum(tally.admitted for tally in self.tallies):
            lines.append(f"  admitted by the baseline: {count(admitted, 'finding')}")
        not_judged = sum((Counter(tally.not_judged) for tally in self.tallies), Counter[str]())
        return lines + [f"  not judged: {what} ({count(number, 'request')})" for what, number in not_judged.items()]


def _is_narrowed(config: pytest.Config) -> bool:
    """A few tests may well send only questions that need no marker."""
    chosen = (config.getoption(name, None) for name in ("keyword", "markexpr", "lf", "deselect"))
    return config.args_source == pytest.Config.ArgsSource.ARGS or any(chosen)


def _totals(tallies: list[ItemTally], noun: str) -> str:
    requests = count(sum(tally.requests for tally in tallies), "request")
    breakpoints = count(sum(tally.breakpoints for tally in tallies), "breakpoint")
    sources = count(sum(tally.requests > 0 for tally in tallies), noun)
    errors = count(sum(tally.errors for tally in tallies), "error")
    warnings = count(sum(len(tally.warnings) for tally in tallies), "warning")
    return f"checked {requests} with {breakpoints} in {sources}: {errors}, {warnings}"
