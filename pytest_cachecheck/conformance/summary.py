"""A whole run of the suite as a Report, in which repeats of one fault are folded."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from ..model import Report
from ..render import Extras
from ..render.text import count, printable
from .cases import Case
from .display import described, fault_of, with_repeats
from .suite import Result

_OUTCOMES = ("passed", "wrong", "errored", "skipped", "known-failing")


def now_passes(name: str) -> str:
    return f"case {name} is listed as known-failing, but passes now: take it off the list"


class Summary:
    def __init__(self, results: Sequence[Result], known_failing: Collection[str]) -> None:
        self._results = results
        self._known = known_failing
        self._outcomes = Counter(map(self._outcome, results))
        self._mended = [r.case.name for r in results if r.outcome == "passed" and r.case.name in known_failing]

    @property
    def exit_code(self) -> int:
        if self._outcomes["wrong"] or self._outcomes["errored"] or self._mended:
            return 1
        return 3 if self._outcomes["skipped"] == len(self._results) else 0

    def report(self, source: tuple[str, int] | None, rerun: Callable[[Case], str]) -> Report:
        report = Report()
        repeats: dict[object, list[Result]] = {}
        for result in self._results:
            if result.audited:
                report.requests += [replace(record, file=result.case.name) for record in result.audited.requests]
                report.ignored += result.audited.ignored
            if result.findings and self._outcome(result) != "known-failing":
                repeats.setdefault(fault_of(result), []).append(result)
        for first, *others in repeats.values():
            finding, *more = described(first, source, rerun(first.case))
            report.findings += [with_repeats(finding, [other.case.name for other in others]), *more]
        return report

    def extras(self, *, verbose: bool = False) -> Extras:
        tallies = ", ".join(f"{self._outcomes[name]} {name}" for name in _OUTCOMES if self._outcomes[name])
        verdict = f"{count(len(self._results), 'case')}: {tallies}"
        skips = Counter(result.output for result in self._results if result.outcome == "skipped")
        rows = [(self._outcome(result), result.case.name) for result in self._results]
        return Extras(
            summary=f"nothing was checked ({verdict})" if self.exit_code == 3 else verdict,
            failures=tuple(map(now_passes, self._mended)),
            left_out=tuple(f"skipped: {why} ({count(number, 'case')})" for why, number in skips.most_common()),
            text="\n".join(printable(f"{outcome:<14}{name}") for outcome, name in rows) if verbose else "",
            json={
                "outcomes": {name: self._outcomes[name] for name in _OUTCOMES},
                "cases": [self._data(result) for result in self._results],
            },
        )

    def _outcome(self, result: Result) -> str:
        return "known-failing" if result.failed and result.case.name in self._known else result.outcome

    def _data(self, result: Result) -> dict[str, object]:
        return {
            "name": result.case.name,
            "outcome": self._outcome(result),
            "rules": sorted({finding.rule for finding in result.findings}),
            "reason": result.output if result.outcome == "skipped" else None,
        }
