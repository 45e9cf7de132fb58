"""The Report on watched traffic: the engine's rules, and drift from the cassette."""

from ..audit import Mode, audit
from ..config import Settings
from ..model import Report
from .drift import RULE, drift
from .watcher import Traffic


def audit_traffic(traffic: Traffic, settings: Settings, *, outright: bool) -> Report:
    report = audit(traffic, settings, Mode(outright=outright, sizes=settings.check_minimum_size))
    drifted = drift(traffic, settings)
    if settings.allows(RULE):
        report.findings += drifted
    else:
        report.ignored += len(drifted)
    return report
