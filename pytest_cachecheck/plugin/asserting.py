"""What pytest adds to a test's fake provider: the baseline, the lines that sent requests, and its summary."""

from collections.abc import Generator

import pytest
from msgspec.structs import replace

from ..engine.source import add_sources
from ..model import Finding, Report
from ..provider.server import CacheServer
from ..render.failure import published_message
from .baseline import Admissions
from .metering import meter_server
from .settings import settings_of
from .totals import ItemTally
from .verdict import fail_with, show_beside_failure
from .watching import watch_test


class ServedTest:
    """The hooks for one test. They stay registered until its last report, which carries the tally."""

    def __init__(self, item: pytest.Item, port: int = 0) -> None:
        self._item = item
        self._traffic = watch_test(item).traffic
        self._admissions: Admissions | None = None
        self._asserted: Report | None = None
        self._has_failed = False
        self.server = CacheServer(settings_of(item.config), review=self._review, port=port)
        meter_server(item, self.server)
        item.config.pluginmanager.register(self)

    def _review(self, report: Report) -> Report:
        try:
            self._admissions = self._admissions or Admissions(self._item, "cache_server")
        except pytest.UsageError as error:
            fail_with(str(error))
        located = replace(report, findings=list(map(self._with_origin, report.findings)))
        self._asserted = self._admissions.without_admitted(located)
        add_sources(self._asserted)
        return self._asserted

    def _with_origin(self, finding: Finding) -> Finding:
        """The provider sees only a connection. The watcher knows the line, where a client in this process sent it."""
        bodies = [it.body for it in self.server.request_log.exchanges if it.request == finding.request]
        return replace(finding, origin=next((sent.origin for sent in self._traffic if sent.body in bodies), None))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        # An SDK's traceback says that the server refused a request, and not which marker to move.
        is_anothers_error = call.excinfo is not None and published_message(call.excinfo.value) is None
        if is_anothers_error and (refusals := self.server.request_log.refusals()):
            show_beside_failure(item, call.when, refusals)
        report = yield
        self._has_failed |= not report.passed
        if report.when == "teardown":
            item.config.pluginmanager.unregister(self)
            if self._asserted and self._admissions:
                # A test that passed has caught the assertion's failure, and so expected its errors.
                unexpected = self._asserted.findings if self._has_failed else self._asserted.warnings
                tally = ItemTally.of(replace(self._asserted, findings=unexpected), item.nodeid, "assertion")
                tally.admitted = self._admissions.count
                tally.observed = self._admissions.observed(settings_of(item.config), whole=not self._has_failed)
                tally.attach(report)
        return report
