"""The report on a live run: the engine's, and the findings of the rules that need more than the requests."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ..config import RuleChoices, Settings
from ..engine.audit import Audit
from ..engine.choices import choose
from ..errors import InputError
from ..model import Finding, Problem, Prompt, Report
from ..rules import Mode
from .calls import WatchedCall
from .clock import ClockCheck
from .drift import drift
from .watcher import Sent, Traffic

MARKERS_UNSEEN = "markers-unseen"
MARKERS_UNSEEN_FIX = (
    "if these are finished requests, their markers are lost, and `cachecheck.spy()` in the mock's place shows more; "
    f'if markers are added later, set `ignore = ["{MARKERS_UNSEEN}"]` under [tool.cachecheck]'
)


def add_findings(report: Report, findings: Sequence[Finding], choices: RuleChoices) -> None:
    chosen, ignored = choose(choices, findings)
    report.findings += chosen
    report.ignored += len(ignored)


def audit_traffic(traffic: Traffic, settings: Settings, *, demands_marker: bool) -> Report:
    report = _audit(traffic, settings, demands_marker)
    add_findings(report, drift(traffic, settings), settings)
    report.not_judged += traffic.not_judged()
    # A marked request in the same test shows that markers are added somewhere below the doubtful calls.
    if not any(record.breakpoints for record in report.requests) and (doubtful := traffic.doubtful()):
        add_findings(report, _markers_unseen(_audit(doubtful, settings, demands_marker)), settings)
    return report


def billed_prompts(traffic: Traffic, calls: Container[WatchedCall], settings: Settings) -> Iterator[Prompt]:
    """The prompts of these calls. Only an audit knows the history that a thread or a stored response stands for."""
    audit = None
    for sent in traffic.sent():
        if sent.call in calls:
            audit = audit or Audit(settings)
            with suppress(InputError):  # the provider bills no request that it cannot read
                turn = audit.add(traffic.exchange(sent))
                if turn and not (turn.exchange.failed or turn.prompt.stands_alone):
                    yield turn.prompt


def _markers_unseen(if_finished: Report) -> list[Finding]:
    """Calls that may not be finished requests pass only if they would pass either way."""
    losses = sorted((finding for finding in if_finished.findings if finding.effect == "miss"), key=Finding.rank)
    return [
        Finding(
            rule=MARKERS_UNSEEN,
            severity=loss.severity,
            request=loss.request,
            origin=loss.origin,
            message=f"no verdict: these calls have no marker, which is {loss.rule} unless markers are added after them",
            fix=MARKERS_UNSEEN_FIX,
        )
        for loss in losses[:1]
    ]


def _audit(traffic: Traffic, settings: Settings, demands_marker: bool) -> Report:
    mode = Mode(demands_marker=demands_marker, one_test=True, sizes=settings.check_minimum_size)
    report, clock = Report(), ClockCheck()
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
    add_findings(report, clock.findings(report.findings), settings)
    return report


def _by_example(requests: list[Sent]) -> Iterator[list[Sent]]:
    """Hypothesis's examples are unrelated runs, yet so alike that each looks like a broken turn of the last."""
    examples = [(sent.number, sent.call.example) for sent in requests if sent.call.example is not None]
    starts = [number for (_, earlier), (number, example) in pairwise(examples) if example is not earlier]
    return (requests[start:end] for start, end in pairwise([0, *starts, len(requests)]))
