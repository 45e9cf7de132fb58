"""Keeps prompts out of JUnit XML, which gets published. These hooks are registered only with `--junitxml`."""

import sys
from collections.abc import Iterator

import pytest

_FAILURES = "pytest_cachecheck.render.failure"


def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """Reword our failures just before pytest formats them, so that a test that catches one sees no difference."""
    if call.excinfo is None or _FAILURES not in sys.modules:  # then none can be ours, and nothing need be imported
        return
    from ..render.failure import published_message

    for error in _with_causes(call.excinfo.value, set()):
        message = published_message(error)
        if message and message != str(error):
            item.add_report_section(call.when, "cachecheck", str(error))  # for the terminal: JUnit leaves these out
            error.args = (message,)
            if isinstance(error, pytest.fail.Exception):
                error.msg = message


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    """Every exception that pytest prints for this one."""
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (error.__cause__, error.__context__, *members):
        yield from _with_causes(other, seen)
