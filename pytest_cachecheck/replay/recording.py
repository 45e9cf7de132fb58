"""The audits of one group of files, as it was recorded and as a builder sends it, and what could not be used."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from ..config import Settings
from ..engine.audit import Audit, audit
from ..errors import InputError
from ..model import Exchange, Problem, Prompt, Report
from ..readers.damage import EXHAUSTED, too_much
from ..rules import Mode, Row, Turn


class Recording:
    def __init__(self, name: str, settings: Settings, mode: Mode, by: tuple[str, ...]) -> None:
        self.report = Report()
        """What could not be used or compared."""
        self.recorded_audit = Audit(settings, mode, name, account_by=by)
        self.given: list[Callable[[], Exchange]] = []
        """Reads each recorded request that the builder has answered."""
        self._name = name
        self._settings = settings
        self._mode_without_sizes = Mode(sizes=False, select=mode.select, ignore=mode.ignore)

    @cached_property
    def rebuilt_audit(self) -> Audit:
        return Audit(self._settings, self._mode_without_sizes, self._name)

    def new_errors(self, rebuilt: Report) -> list[str]:
        """The rules by which the builder's requests miss the cache, and those that it was given do not."""
        if not (misses := _misses(rebuilt)):
            return []
        unanswered = (replace(read(), reply=None, caller=None) for read in self.given)  # as the builder's are
        as_recorded = audit(unanswered, self._settings, self._mode_without_sizes, self._name)
        return sorted({rule for rule, _ in misses - _misses(as_recorded)})

    def judge(self, running: Audit, exchange: Exchange, prompt: Prompt | None = None) -> Turn | Row | None:
        try:
            return running.add_call(exchange, prompt)
        except InputError as error:
            self.note(error)
        except EXHAUSTED as error:
            self.note_exhausted(error, exchange)
        return None

    def note_exhausted(self, error: BaseException, exchange: Exchange) -> None:
        self.note(too_much(error, exchange.file, exchange.line))

    def note(self, error: InputError) -> None:
        self.report.problems.append(Problem.of(error, self._name))

    def skip(self, kind_of_request: str) -> None:
        self.report.not_judged[kind_of_request] += 1


def _misses(report: Report) -> set[tuple[str, str]]:
    return {(it.rule, it.fault) for it in report.errors if it.effect == "miss"}
