"""The Report on watched traffic: the engine's rules, and drift from the cassette."""

from collections.abc import Iterator
from itertools import pairwise

from ..audit import Mode, audit
from ..config import Settings
from ..model import Exchange, Report
from .drift import RULE, drift
from .watcher import Traffic


def audit_traffic(traffic: Traffic, settings: Settings, *, outright: bool) -> Report:
    report, mode = Report(), Mode(outright=outright, sizes=settings.check_minimum_size)
    for exchanges in _by_example(traffic):
        known = {(finding.rule, finding.fault, finding.severity) for finding in report.findings}
        part = audit(exchanges, settings, mode)
        part.findings = [each for each in part.findings if (each.rule, each.fault, each.severity) not in known]
        report.extend(part)
    drifted = drift(traffic, settings)
    if settings.allows(RULE):
        report.findings += drifted
    else:
        report.ignored += len(drifted)
    return report


def _by_example(traffic: Traffic) -> Iterator[Iterator[Exchange]]:
    """Hypothesis's examples are unrelated runs, yet so alike that each looks like a broken turn of the last."""
    examples = [(number, call.example) for number, call in enumerate(traffic.calls) if call.example is not None]
    starts = [number for (_, earlier), (number, example) in pairwise(examples) if example is not earlier]
    for start, end in pairwise([0, *starts, len(traffic)]):
        yield (traffic[number] for number in range(start, end))
