"""The assertions."""

from .model import Report


def fail_on(report: Report, *, strict: bool = False, heading: str = "") -> None:
    """Raise AssertionError if the report has a failure or a problem, or saw no request."""
    __tracebackhide__ = True
    from .render.text import render_report

    if report.exit_code(strict):
        raise AssertionError("\n".join(filter(None, [heading, render_report(report)])))
