"""The value of the `cachecheck` fixture."""

from pathlib import Path

from msgspec.structs import asdict, replace

from .. import dialects
from ..assertions import layout_of
from ..capture import Traffic
from ..capture.auditing import audit_traffic
from ..capture.sent import SentRequest
from ..config import RuleChoices, Settings
from ..model import Report
from .marker import Marked


class Watched:
    """What a test and its fixtures have sent so far."""

    def __init__(self, traffic: Traffic, test_file: Path, settings: Settings, marked: Marked | None) -> None:
        self._traffic = traffic
        # Chosen now, since the test may change the working folder.
        choices = settings.choices_for(str(test_file)).then(RuleChoices(ignore=marked.ignore if marked else ()))
        self._settings = replace(settings, per_path={}, **asdict(choices))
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
        return audit_traffic(self._traffic, self._settings, outright=self._outright)

    @property
    def layout(self) -> str:
        """Where the breakpoints are, as `cache_snapshot` stores it."""
        return layout_of(self.requests)
