"""One file in a replay, judged as `check` would judge it: as recorded, and as the builder would send it."""

from collections.abc import Iterable, Iterator

from ..audit import Audit, Mode, Turn
from ..checking import count_unread
from ..config import Settings
from ..errors import InputError
from ..model import Exchange, Report
from ..readers import Source
from .result import Call


class Recording:
    def __init__(self, source: Source, settings: Settings, mode: Mode) -> None:
        self.name = source.name
        self.recorded = Audit(settings, mode, source.name)
        self.rebuilt = Audit(settings, Mode(sizes=False, select=mode.select, ignore=mode.ignore), source.name)
        self.calls: list[Call] = []
        self._source = source
        self._outside_audits = Report()

    def salvage(self, exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
        """The file's good exchanges. What was wrong with the rest goes into the report."""
        try:
            for exchange in exchanges:
                self._outside_audits.files = 1
                yield exchange
            self._outside_audits.files = 1
        except InputError as error:
            self.note(error)

    def judge(self, audit: Audit, exchange: Exchange) -> Turn | None:
        try:
            return audit.add(exchange)
        except InputError as error:
            self.note(error)
            return None

    def note(self, error: InputError) -> None:
        count_unread(self._source, error, self._outside_audits)

    def skip(self, kind_of_request: str) -> None:
        self._outside_audits.not_judged[kind_of_request] += 1

    def report(self, *, through_builder: bool) -> Report:
        """The recorded requests, with the findings about the builder's if there is one."""
        report = self.recorded.report()
        report.requests = [call.record for call in self.calls]
        if through_builder:
            rebuilt = self.rebuilt.report()
            report.findings, report.ignored = rebuilt.findings, rebuilt.ignored
        report.extend(self._outside_audits)
        return report
