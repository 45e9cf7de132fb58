"""How the plugin fails a test for a Report: with no traceback, since the fault is in none of those frames."""

from typing import NoReturn

import pytest

from ..engine.source import add_sources
from ..model import Report
from ..render.failure import publishable
from ..render.text import render_report


def fails(report: Report, strict: bool) -> bool:
    return bool(report.problems or report.failures(strict))


def fail_for(report: Report) -> NoReturn:
    add_sources(report)
    error = pytest.fail.Exception(render_report(report), pytrace=False)
    raise publishable(error, render_report(report, quotes=False))


_SHOWN = pytest.StashKey[bool]()


def show_beside_failure(item: pytest.Item, when: str, text: str) -> None:
    """The test's own failure stands, but this may be what caused it. The watcher and the server may both know."""
    if not item.stash.get(_SHOWN, False):
        item.stash[_SHOWN] = True
        item.add_report_section(when, "cachecheck", text)


def fail_with(message: str) -> NoReturn:
    """pytest adds a line of complaint unless one frame is visible, as this one is."""
    raise pytest.fail.Exception(message, pytrace=False) from None
