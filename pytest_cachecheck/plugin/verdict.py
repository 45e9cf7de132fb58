"""How a Report reads when it fails a test."""

import pytest

from ..model import Report
from ..render.text import render_report


def failure_text(config: pytest.Config, report: Report, strict: bool) -> str | None:
    if not (report.problems or report.failures(strict)):
        return None
    # A JUnit file gets published, and holds the same text as the terminal.
    return render_report(report, quotes=not config.getoption("xmlpath", None))
