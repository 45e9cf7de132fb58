"""The report as GitHub workflow commands, which the runner turns into annotations on the pull request."""

from pathlib import PurePath

from ..model import Finding, Problem, Report, Source
from . import NO_EXTRAS, Extras
from .text import complaint, explanation, failure_lines, printable, summary

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render_report(report: Report, extras: Extras = NO_EXTRAS, *, quotes: bool = False) -> str:
    _, after_verdict = failure_lines(extras)
    log = [*extras.lead.splitlines(), *extras.text.splitlines(), *summary(report, extras), *after_verdict]
    # GitHub shows only a step's first ten annotations of each level, so what stops the run goes first.
    lines = [
        *(_annotation("error", "unusable input", complaint(problem), problem) for problem in report.problems),
        *(_annotation("error", "cachecheck", printable(failure)) for failure in extras.failures),
        *(
            _annotation(found.severity, found.rule, explanation(found, quotes), found.source or found)
            for found in report.findings
        ),
        *(_annotation("notice", "cachecheck", printable(note)) for note in extras.notes),
        *map(_log_line, log),
    ]
    return "\n".join(lines)


def _annotation(level: str, title: str, message: str, where: Finding | Problem | Source | None = None) -> str:
    properties = {}
    if where and where.file:
        # The runner matches forward slashes only; a leading `./` names the same file.
        properties["file"] = PurePath(where.file).as_posix()
        if where.line:
            properties["line"] = str(where.line)
    properties["title"] = title
    listed = ",".join(f"{key}={value.translate(_PROPERTY)}" for key, value in properties.items())
    return printable(f"::{level} {listed}::{message.translate(_DATA)}")


def _log_line(text: str) -> str:
    """Text that the runner cannot take for a command: it obeys `::` at the start of a line and `##[` anywhere."""
    return printable(text).replace("::", ": :").replace("##[", "## [")
