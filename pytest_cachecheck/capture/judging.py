"""The report on a live run: the engine's, and the findings of the rules that need more than the requests."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..config import RuleChoices, Settings
from ..engine.audit import Audit
from ..engine.findings import choose
from ..errors import InputError
from ..model import Finding, Problem, Report
from ..rules import Mode
from .clock import ClockCheck
from .drift import drift
from .watcher import Sent, Traffic


def add_findings(report: Report, findings: Sequence[Finding], choices: RuleChoices) -> None:
    chosen, ignored = choose(choices, findings)
    report.findings += chosen
    report.ignored += len(ignored)


def audit_traffic(traffic: Traffic, settings: Settings, *, any_size: bool) -> Report:
    report, mode, clock = Report(), Mode(any_size=any_size, sizes=settings.check_minimum_size), ClockCheck()
    for requests in _by_example(traffic.sent()):
        audit = Audit(settings, mode)
        for sent in requests:
            try:
                if turn := audit.add(traffic.exchange(sent)):
                    clock.add(turn, [sent.call.time])
            except InputError as error:
                report.problems.append(Problem(error.message))
        known, part = {(finding.rule, finding.fault, finding.severity) for finding in report.findings}, audit.report()
        part.findings = [each for each in part.findings if (each.rule, each.fault, each.severity) not in known]
        report.extend(part)
    add_findings(report, [*drift(traffic, settings), *clock.findings(report.findings)], settings)
    report.not_judged += traffic.not_judged()
    return report


def _by_example(requests: list[Sent]) -> Iterator[list[Sent]]:
    """Hypothesis's examples are unrelated runs, yet so alike that each looks like a broken turn of the last."""
    examples = [(sent.number, sent.call.example) for sent in requests if sent.call.example is not None]
    starts = [number for (_, earlier), (number, example) in pairwise(examples) if example is not earlier]
    return (requests[start:end] for start, end in pairwise([0, *starts, len(requests)]))
