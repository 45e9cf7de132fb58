"""One recording's part in a replay: its audits while its requests arrive, and then its report."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from ..config import Settings
from ..engine.audit import Audit, audit
from ..engine.files import count_unread, in_own_files
from ..engine.lookahead import parsed_ahead
from ..errors import InputError
from ..model import Exchange, Finding, Prompt, Report
from ..readers import Source
from ..readers.damage import EXHAUSTED, too_much
from ..rules import Mode, Turn
from .options import Options
from .result import BilledRequest, Result
from .usage_rows import UsageRows


class Audits:
    def __init__(self, settings: Settings, mode: Mode, name: str) -> None:
        self.recorded = Audit(settings, mode, name)
        self.given: list[Callable[[], Exchange]] = []
        """The recorded requests that the builder has answered."""
        self._blind = settings, Mode(sizes=False, select=mode.select, ignore=mode.ignore), name

    @cached_property
    def rebuilt(self) -> Audit:
        return Audit(*self._blind)

    def new_errors(self, rebuilt: Report) -> list[str]:
        """The rules by which the builder's requests miss the cache, and those that it was given do not."""
        if not (misses := _misses(rebuilt)):
            return []
        unanswered = (replace(read(), reply=None, caller=None) for read in self.given)  # as the builder's are
        return sorted({rule for rule, _ in misses - _misses(audit(unanswered, *self._blind))})


class Recording:
    """A group from `by_conversation`: nearly always one file."""

    def __init__(self, sources: list[Source], settings: Settings, mode: Mode, options: Options) -> None:
        self.name = sources[0].name
        self.calls: list[BilledRequest] = []
        self.report = Report()
        self._sources, self._settings, self._mode, self._options = sources, settings, mode, options
        self._recorded_findings: list[Finding] = []
        self._new_errors: list[str] = []

    @cached_property
    def audits(self) -> Audits:
        """Only from its first request until `close`, since thousands of recordings may share a cache."""
        return Audits(self._settings, self._mode, self.name)

    @cached_property
    def usage_rows(self) -> UsageRows:
        return UsageRows()

    def file_of(self, exchange: Exchange) -> str:
        return self._sources[exchange.request].name if len(self._sources) > 1 else self.name

    def salvage(self, exchanges: Iterable[Exchange]) -> Iterator[tuple[Exchange, Prompt | None]]:
        """The file's good exchanges, parsed ahead. What was wrong with the rest goes into the report."""
        try:
            for parsed in parsed_ahead(exchanges, self._settings):
                self.report.files = 1
                yield parsed
            self.report.files = 1
        except InputError as error:
            self.note(error)

    def judge(self, running: Audit, exchange: Exchange, prompt: Prompt | None = None) -> Turn | None:
        try:
            return running.add(exchange, prompt)
        except InputError as error:
            self.note(error)
        except EXHAUSTED as error:
            self.note_exhausted(error, exchange)
        return None

    def note_exhausted(self, error: BaseException, exchange: Exchange) -> None:
        self.note(too_much(error, self.file_of(exchange), exchange.line))

    def note(self, error: InputError) -> None:
        count_unread(self._sources[0], error, self.report)

    def skip(self, kind_of_request: str) -> None:
        self.report.not_judged[kind_of_request] += 1

    def close(self) -> None:
        """After its last request. With a builder, the report's findings are about the builder's requests."""
        audits = self.audits
        del self.audits
        report = audits.recorded.report(with_shares=True)
        report.requests = []
        report.findings = self._recorded_findings = in_own_files(report.findings, self._sources)
        report.small_fixes = in_own_files(report.small_fixes, self._sources)
        if self._options.builder is not None:
            rebuilt = audits.rebuilt.report()
            report.findings, report.ignored = in_own_files(rebuilt.findings, self._sources), rebuilt.ignored
            if self._options.max_cost_increase is not None:
                self._new_errors = audits.new_errors(rebuilt)
        self.report.extend(report)

    def add_to(self, result: Result) -> None:
        result.report.extend(self.report)
        result.calls += self.calls
        result.recorded_findings += self._recorded_findings
        result.comparison.new_errors += self._new_errors


def _misses(report: Report) -> set[tuple[str, str]]:
    return {(it.rule, it.fault) for it in report.errors if it.effect == "miss"}
