"""How the plugin fails a test for a Report: with no traceback, since the fault is in none of those frames."""

from typing import NoReturn

import pytest

from ..model import Report
from ..render.failure import error_for

_SHOWN = pytest.StashKey[bool]()


def fails(report: Report, strict: bool) -> bool:
    return bool(report.problems or report.failures(strict))


def fail_for(report: Report) -> NoReturn:
    raise error_for(report, lambda message: pytest.fail.Exception(message, pytrace=False))


def show_beside_failure(item: pytest.Item, when: str, text: str) -> None:
    """The test's own failure stands, but this may be what caused it. The watcher and the server may both know."""
    if not item.stash.get(_SHOWN, False):
        item.stash[_SHOWN] = True
        item.add_report_section(when, "cachecheck", text)


def fail_with(message: str) -> NoReturn:
    """pytest adds a line of complaint unless one frame is visible, as this one is."""
    raise pytest.fail.Exception(message, pytrace=False) from None
