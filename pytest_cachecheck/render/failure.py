"""A Report as the exception that fails a test."""

from collections.abc import Callable
from typing import TypeVar

from ..engine.source import add_sources
from ..model import Report
from . import NO_EXTRAS, Extras
from .text import render_report

_Error = TypeVar("_Error", bound=BaseException)
_UNQUOTED = "cachecheck_unquoted"


def assertion_error(report: Report, extras: Extras = NO_EXTRAS) -> AssertionError:
    return error_for(report, AssertionError, extras)


def error_for(report: Report, make_error: Callable[[str], _Error], extras: Extras = NO_EXTRAS) -> _Error:
    add_sources(report)
    return publishable(make_error(render_report(report, extras)), render_report(report, extras, quotes=False))


def publishable(error: _Error, without_quotes: str) -> _Error:
    """`error`, whose message may quote prompts, carrying a message without them for where it gets published."""
    setattr(error, _UNQUOTED, without_quotes)
    return error


def published_message(error: BaseException) -> str | None:
    """None for an exception that is not ours."""
    return vars(error).get(_UNQUOTED)
