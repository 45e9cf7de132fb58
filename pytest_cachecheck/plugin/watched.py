"""The value of the `cachecheck` fixture."""

from pathlib import Path

from msgspec.structs import asdict, replace

from .. import dialects
from ..assertions import SentRequest, layout_of
from ..audit import Mode, audit
from ..capture import Traffic
from ..capture.drift import RULE, drift
from ..config import RuleChoices, Settings
from ..model import Report
from .marker import Marked


class Watched:
    """What a test and its fixtures have sent so far."""

    def __init__(self, traffic: Traffic, test_file: Path, settings: Settings, marked: Marked | None) -> None:
        self._traffic = traffic
        self._settings = settings
        self._choices = settings.choices_for(str(test_file)).then(RuleChoices(ignore=marked.ignore if marked else ()))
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
        # The choices were made for the test's file before it could change the working folder.
        settings = replace(self._settings, per_path={}, **asdict(self._choices))
        report = audit(self._traffic, settings, Mode(outright=self._outright, sizes=settings.check_minimum_size), "")
        drifted = drift(self._traffic, settings)
        if settings.allows(RULE):
            report.findings += drifted
        else:
            report.ignored += len(drifted)
        return report

    @property
    def layout(self) -> str:
        """Where the breakpoints are, as `cache_snapshot` stores it."""
        return layout_of(self.requests)
