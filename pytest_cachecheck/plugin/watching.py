"""Watches a test from its setup to its teardown, and fails it afterwards for what it sent."""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec.structs import asdict, replace

from .. import dialects
from ..assertions import layout_of
from ..capture import Traffic, watch
from ..capture.drift import audit_traffic
from ..capture.sent import SentRequest
from ..config import RuleChoices, Settings
from ..errors import InputError, unknown
from ..model import Report
from ..render.text import render_report
from ..rules import rule_named
from .settings import settings_of
from .totals import NOTHING_SEEN, Tally
from .verdict import fail_for, fail_with, fails

_ARGUMENTS = ("ignore", "reason", "strict")


class Marked(NamedTuple):
    ignore: tuple[str, ...]
    strict: bool | None


def read_markers(item: pytest.Item) -> Marked | None:
    """The markers of a test, its class and its module together. Raises InputError."""
    markers = list(item.iter_markers("cachecheck"))
    if not markers:
        return None
    ignore = tuple(slug for marker in markers for slug in _ignored(marker))
    return Marked(ignore, next((marker.kwargs["strict"] for marker in markers if "strict" in marker.kwargs), None))


def _ignored(marker: pytest.Mark) -> list[str]:
    if marker.args:
        raise InputError(f"it takes only the keyword arguments {', '.join(_ARGUMENTS)}")
    for name in marker.kwargs.keys() - _ARGUMENTS:
        raise InputError(unknown("argument", name, _ARGUMENTS))
    ignore = marker.kwargs.get("ignore") or ()
    if not isinstance(ignore, Mapping):
        slugs = ignore if isinstance(ignore, list | tuple | set | frozenset) else [ignore]
        ignore = dict.fromkeys(slugs, marker.kwargs.get("reason"))
    for slug, reason in ignore.items():
        rule_named(str(slug))
        if not (isinstance(reason, str) and reason.strip()):
            raise InputError(f'say why the rule is ignored: ignore="{slug}", reason="..."')
    return list(ignore)


class Watched:
    """What a test and its fixtures have sent so far."""

    def __init__(self, traffic: Traffic, test_file: Path, settings: Settings, marked: Marked | None) -> None:
        self._traffic = traffic
        # Chosen now, since the test may change the working folder.
        choices = settings.choices_for(str(test_file)).then(RuleChoices(ignore=marked.ignore if marked else ()))
        self._settings = replace(settings, per_path={}, **asdict(choices))
        self._outright = marked is not None

    @property
    def requests(self) -> list[SentRequest]:
        """The bodies of the requests to Claude, in order. Each is a dict that also has `.url` and `.origin`."""
        return [
            SentRequest(exchange)
            for exchange in self._traffic
            if exchange.body is not None and dialects.route(exchange.url, exchange.body, self._settings)
        ]

    @property
    def report(self) -> Report:
        return audit_traffic(self._traffic, self._settings, outright=self._outright)

    @property
    def layout(self) -> str:
        """Where the breakpoints are, as `cache_snapshot` stores it."""
        return layout_of(self.requests)


_NAME = "cachecheck-watching"


def watch_test(item: pytest.Item) -> Watched:
    """Start watching this test, unless that has been done."""
    plugins = item.config.pluginmanager
    if not plugins.has_plugin(_NAME):
        plugins.register(Watching(), _NAME)
    watching: Watching = plugins.getplugin(_NAME)
    return watching.start(item)


class _Test:
    def __init__(self, item: pytest.Item) -> None:
        settings, marked = settings_of(item.config), read_markers(item)
        self.marked = marked is not None
        self.gated: bool = self.marked or item.config.option.cachecheck
        self.strict = marked.strict if marked and marked.strict is not None else settings.strict
        self.hooks = ExitStack()
        self.traffic = self.hooks.enter_context(watch())
        self.watched = Watched(self.traffic, item.path, settings, marked)
        self.report = Report()
        self._judged = 0
        self.failed = False

    def is_at_fault(self) -> bool:
        """Bring the report up to date with what the test has sent, and say whether it fails the test."""
        if len(self.traffic) > self._judged:
            self._judged, self.report = len(self.traffic), self.watched.report
        return fails(self.report, self.strict)


class Watching:
    """The hooks. They are registered only once a test is to be watched."""

    def __init__(self) -> None:
        self._tests: dict[pytest.Item, _Test] = {}

    def start(self, item: pytest.Item) -> Watched:
        if item not in self._tests:
            try:
                self._tests[item] = _Test(item)
            except pytest.UsageError as error:
                fail_with(str(error))
            except InputError as error:
                fail_with(f"@pytest.mark.cachecheck: {error}")
        return self._tests[item].watched

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        test = self._tests.get(item)
        if not (test and test.gated):
            return (yield)
        try:
            result = yield
        except (Exception, pytest.fail.Exception):
            # The test's own failure stands, but a finding may be what caused it.
            if test.is_at_fault():
                item.add_report_section("call", "cachecheck", render_report(test.report))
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
                    Tally.of(test.report, item.nodeid, watched=True).attach(report)
        return report

    def pytest_unconfigure(self) -> None:
        """An interrupted test never reaches its teardown."""
        while self._tests:
            self._tests.popitem()[1].hooks.close()
