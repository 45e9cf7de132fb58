"""The report as GitHub-flavoured Markdown, for a job summary or a comment on a pull request."""

import re
from collections.abc import Iterable, Sequence

from ..model import Finding, Report
from ..words import count
from . import NO_EXTRAS, Extras
from .text import complaint, evidence, file_and_line, headline, loss, place_in_body, printable, shown, summary

# GitHub refuses a comment over 65,536 characters, and drops a job summary over 1 MiB.
_ROOM_FOR_A_LIST = 16_000
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]")
# GitHub links these even when they are escaped, and a mention notifies someone. Only a code span stops that.
_AUTOLINKED = re.compile(r"(\S*(?:@\w|://|www\.|#\d)\S*)")


def escape(text: str) -> str:
    """`text` as inline Markdown that shows exactly that text, in a table cell too."""
    parts = _AUTOLINKED.split(printable(text))
    return "".join(
        code(part).replace("|", r"\|") if index % 2 else _MARKUP.sub(r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )


def code(text: str) -> str:
    """`text` as a code span."""
    ticks = _longer_run_of_backticks(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: range = range(0)) -> str:
    """A table of plain text, which is escaped here. The columns in `numbers` align right."""
    rule = ["--:" if column in numbers else "---" for column in range(len(header))]
    lines = (map(escape, header), rule, *(map(escape, row) for row in rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def render_report(report: Report, extras: Extras = NO_EXTRAS, *, quotes: bool = False) -> str:
    verdict, *left_out = summary(report, extras)
    remarks = [
        *(f"- **error:** {escape(failure)}" for failure in (*extras.failures, *map(complaint, report.problems))),
        *(f"- {escape(line)}" for line in left_out),
        *(f"- note: {escape(note)}" for note in extras.notes),
    ]
    spelled, lesser = shown([*report.errors, *report.warnings])
    findings = [*(_finding(finding, quotes, other_files) for finding, other_files in spelled), *map(escape, lesser)]
    paragraphs = [
        f"### Prompt cache: {escape(verdict)}",
        "\n".join(_as_many_as_fit(remarks, "line")),
        extras.markdown,
        *_as_many_as_fit(findings, "finding"),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _finding(finding: Finding, quotes: bool, other_files: int) -> str:
    places = (file_and_line(finding), place_in_body(finding), finding.origin)
    paragraphs = [
        f"**{finding.severity}** {code(finding.rule)}: {escape(headline(finding))}",
        " at ".join(code(place) for place in places if place),
    ]
    if finding.source:
        paragraphs.append(f"Written at {code(file_and_line(finding.source))}")
    if lines := "\n".join(map(printable, evidence(finding, quotes))):
        fence = _longer_run_of_backticks(lines).ljust(3, "`")
        paragraphs.append(f"{fence}text\n{lines}\n{fence}")
    paragraphs.append(escape(loss(finding, other_files).capitalize()))
    paragraphs.append(f"Fix: {escape(finding.fix)}")
    return "\n\n".join(filter(None, paragraphs))


def _longer_run_of_backticks(text: str) -> str:
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)


def _as_many_as_fit(items: list[str], noun: str) -> list[str]:
    size = 0
    for index, item in enumerate(items):
        size += len(item)
        if size > _ROOM_FOR_A_LIST:
            return [*items[:index], f"- and {count(len(items) - index, f'more {noun}')}: see the text or JSON report"]
    return items
