"""Watches a test from its setup to its teardown, and fails it afterwards for what it sent."""

from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any

import pytest
from msgspec.structs import asdict, replace

from .. import dialects
from ..assertions import layout_of
from ..capture import Traffic, mocks, watch
from ..capture.judging import MARKERS_UNSEEN, audit_traffic
from ..capture.sent import SentBody
from ..config import RuleChoices, Settings
from ..engine.source import add_sources
from ..errors import InputError
from ..model import Report
from ..render.text import render_report
from . import baseline
from .markers import read_markers
from .settings import settings_of
from .totals import NOTHING_SEEN, ItemTally
from .verdict import fail_for, fail_with, fails, show_beside_failure


class Watched:
    """What a test and its fixtures have sent so far."""

    def __init__(self, traffic: Traffic, settings: Settings, demands_marker: bool) -> None:
        self.traffic = traffic
        self._settings = settings
        self._demands_marker = demands_marker

    @property
    def requests(self) -> list[SentBody]:
        """The bodies of the requests to Claude or GPT, in order. Each is a dict that also has `.url` and `.origin`."""
        return [
            SentBody(exchange)
            for exchange in self._whole_traffic()
            if exchange.body is not None and dialects.route(exchange.url, exchange.body, self._settings)
        ]

    @property
    def report(self) -> Report:
        return audit_traffic(self._whole_traffic(), self._settings, demands_marker=self._demands_marker)

    @property
    def layout(self) -> str:
        """Where the breakpoints are, as `cache_snapshot` stores it."""
        return layout_of(self.requests)

    def spy(self, function: Callable[..., Any] | None = None) -> Callable[..., Any]:
        """A stand-in for an SDK's method. It notes each call's arguments as they are then, and calls `function`."""
        return mocks.spy(function)

    def _whole_traffic(self) -> Traffic:
        if self.traffic.unwatched:
            fail_with(f"requests may have gone unseen: {self.traffic.unwatched[0]}")
        return self.traffic


_NAME = "cachecheck-watching"


def watch_every_test(config: pytest.Config) -> None:
    baseline.baseline_of(config)  # to stop once for a bad one, rather than fail each test
    _watching(config).every_test = True


def watch_test(item: pytest.Item) -> Watched:
    """Start watching this test, unless that has been done."""
    return _watching(item.config).start(item)


def _watching(config: pytest.Config) -> "Watching":
    if not config.pluginmanager.has_plugin(_NAME):
        config.pluginmanager.register(Watching(), _NAME)
    watching: Watching = config.pluginmanager.getplugin(_NAME)
    return watching


class _Test:
    def __init__(self, item: pytest.Item, every_test: bool) -> None:
        settings, marks = settings_of(item.config), read_markers(item)
        self.marked = marks.is_marked
        is_scenario = "cache_scenario" in getattr(item, "fixturenames", ())  # which gives the verdict itself
        self.gated = (self.marked or every_test) and not is_scenario
        self.failed = False
        self.report = Report()
        """What the baseline does not admit."""
        self._item = item
        self._strict = settings.strict if marks.strict is None else marks.strict
        self._admissions = baseline.Admissions(item) if self.gated else None
        # Chosen now, since the test may change the working folder.
        choices = settings.choices_for(str(item.path)).then(RuleChoices(ignore=marks.ignore))
        self._settings = replace(settings, per_path={}, **asdict(choices))
        self._judged: tuple[object, ...] = ()
        self.hooks = ExitStack()
        self._traffic = self.hooks.enter_context(watch())
        self.watched = Watched(self._traffic, self._settings, self.marked)

    def is_at_fault(self) -> bool:
        """Bring the report up to date with what the test has sent, and say whether it fails the test."""
        if (calls := tuple(self._traffic.calls)) != self._judged:
            self._judged = calls
            self.report = audit_traffic(self._traffic, self._settings, demands_marker=self.marked)
            if self._admissions:
                self.report = self._admissions.without_admitted(self.report)
            add_sources(self.report)
        return fails(self.report, self._strict)

    def tally(self) -> ItemTally:
        tally = ItemTally.of(self.report, self._item.nodeid, "test")
        tally.unwatched = self._traffic.unwatched
        tally.has_doubtful_calls = self._settings.allows(MARKERS_UNSEEN) and bool(self._traffic.doubtful())
        if self._admissions and (self.report.requests or self._traffic.doubtful()):
            is_whole = bool(self.report.requests) and not self.failed
            tally.admitted = self._admissions.count
            tally.observed = self._admissions.observed(self._settings, whole=is_whole)
        return tally


class Watching:
    """The hooks. They are registered only once a test is to be watched."""

    def __init__(self) -> None:
        self.every_test = False
        self._tests: dict[pytest.Item, _Test] = {}

    def start(self, item: pytest.Item) -> Watched:
        if item not in self._tests:
            try:
                self._tests[item] = _Test(item, self.every_test)
            except (pytest.UsageError, InputError) as error:
                fail_with(str(error))
        return self._tests[item].watched

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if self.every_test and hasattr(item, "fixturenames"):
            self.start(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        test = self._tests.get(item)
        if not (test and test.gated):
            return (yield)
        try:
            result = yield
        except (Exception, pytest.fail.Exception):
            if test.is_at_fault():
                show_beside_failure(item, "call", render_report(test.report))
            raise
        if test.is_at_fault():
            fail_for(test.report)
        if test.marked and not test.report.requests:
            fail_with(f"the test is marked cachecheck, but {NOTHING_SEEN}")
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        test = self._tests.get(item)
        if not test:
            return (yield)
        with test.hooks:
            result = yield
        # pytest has reported the call by now, so a fault that first shows here can only be an error at teardown.
        if test.gated and test.is_at_fault() and not test.failed:
            fail_for(test.report)
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if test := self._tests.get(item):
            test.failed |= not report.passed
            if report.when == "teardown":
                del self._tests[item]
                if test.gated:
                    test.tally().attach(report)
        return report

    def pytest_unconfigure(self) -> None:
        """An interrupted test never reaches its teardown."""
        while self._tests:
            self._tests.popitem()[1].hooks.close()
