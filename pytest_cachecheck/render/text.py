"""Findings as a compiler would print them. The other formats borrow their wording from here.

People count requests and characters from 1; the Report counts them from 0.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import starmap

from ..model import Finding, Problem, Report, Source, readable
from ..model.estimate import about
from ..model.report import USAGE_ONLY
from ..words import count, dollars
from . import NO_EXTRAS, Extras
from .causes import Cause, causes

_MOST_OF_ONE_RULE = 5


def printable(text: str) -> str:
    """`text` on one line, with control characters, invisible ones and lone surrogates spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode("ascii") for char in text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: range, gap: int = 2) -> str:
    """A table of plain text, which is made printable here. The columns in `numbers` align right."""
    lines = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        return cell.rjust(widths[column]) if column in numbers else cell.ljust(widths[column])

    return "\n".join((" " * gap).join(starmap(padded, enumerate(line))).rstrip() for line in lines)


def loss(finding: Finding, other_files: int = 0) -> str:
    """What it costs over the whole run; empty if it has no cost and is in one file."""
    parts = [f"{about(finding.tokens_lost)} paid for again"] if finding.tokens_lost else []
    if finding.saves:
        parts.append(f"the fix saves {dollars(max(finding.saves, 0.0001))}")
    if other_files:
        parts.append(f"here and in {count(other_files, 'other file')}")
    return "; ".join(parts)


def shown(findings: Iterable[Finding]) -> tuple[list[Cause], list[str]]:
    """The causes to spell out, and a line for each rule's lesser ones."""
    by_rule: defaultdict[tuple[str, str], list[Cause]] = defaultdict(list)
    spelled = []
    for cause in causes(findings):
        same_rule = by_rule[cause.finding.severity, cause.finding.rule]
        same_rule.append(cause)
        if len(same_rule) <= _MOST_OF_ONE_RULE or cause.finding.tokens_lost is None:
            spelled.append(cause)
    rests = {
        key: [it for it in same[_MOST_OF_ONE_RULE:] if it.finding.tokens_lost is not None]
        for key, same in by_rule.items()
    }
    return spelled, [
        f"and {count(len(rest), f'smaller {rule} {severity}')}, which `--format json` lists"
        for (severity, rule), rest in rests.items()
        if rest
    ]


def headline(finding: Finding) -> str:
    """The message, with the requests that it concerns."""
    if finding.request < 0:  # about a whole run
        return finding.message
    later = f"and {count(len(finding.also), 'later one')}" if finding.also else ""
    request = f"request {finding.request + 1}"
    if re.search(rf"\b{request}\b", finding.message):
        return f"{finding.message}, {later}" if later else finding.message
    return f"{finding.message} ({request}, {later})" if later else f"{finding.message} ({request})"


def file_and_line(where: Finding | Problem | Source) -> str:
    return f"{where.file}:{where.line}" if where.file and where.line else where.file or ""


def place_in_body(finding: Finding) -> str:
    place = readable(finding.pointer)
    return place if finding.character is None else f"{place}, character {finding.character + 1:,}"


def evidence(finding: Finding, quotes: bool) -> list[str]:
    """The lines that show the fault, unescaped."""
    excerpts = finding.quotes if quotes else ()
    width = max((len(label) for label, _ in excerpts), default=0)
    return [*finding.details, *(f"{label:<{width}} | {excerpt}" for label, excerpt in excerpts)]


def explanation(finding: Finding, quotes: bool, other_files: int = 0) -> str:
    """A finding without its severity and rule."""
    places = "  ".join(filter(None, (file_and_line(finding), place_in_body(finding))))
    lines = [headline(finding)]
    if places:
        lines.append(f"  --> {places}")
    if finding.source:
        lines.append(f"  --> {file_and_line(finding.source)}  written here")
    if finding.origin:
        lines.append(f"  --> {finding.origin}  sent from here")
    lines += (f"   {line}" for line in evidence(finding, quotes))
    if cost := loss(finding, other_files):
        lines.append(f"  {'loss' if finding.tokens_lost or finding.saves else 'seen'}: {cost}")
    lines.append(f"  fix: {finding.fix}")
    return "\n".join(map(printable, lines))


def render_finding(finding: Finding, quotes: bool = True, other_files: int = 0) -> str:
    return f"{finding.severity}[{finding.rule}]: {explanation(finding, quotes, other_files)}"


def complaint(problem: Problem) -> str:
    """`file:line: message`."""
    return printable(": ".join(filter(None, (file_and_line(problem), problem.message))))


def render_problem(problem: Problem) -> str:
    return f"error: {complaint(problem)}"


def summary(report: Report, extras: Extras = NO_EXTRAS) -> list[str]:
    """The verdict, then a line for each kind of thing that it leaves out. Unescaped."""
    lines = [extras.summary or _verdict(report)]
    passed_over = [
        f"{count(number, noun)} {why}"
        for number, noun, why in (
            (report.passed_over, "file", "with no recording"),
            (report.other_traffic, "exchange", "of other traffic"),
        )
        if number
    ]
    if report.problems:
        lines.append(f"unusable: {count(len(report.problems), 'input')}")
    if passed_over:
        lines.append(f"passed over: {', '.join(passed_over)}")
    if report.ignored:
        lines.append(f"ignored: {count(report.ignored, 'finding')}")
    lines += extras.left_out
    lines += (f"not judged: {what} ({count(number, 'request')})" for what, number in report.not_judged.most_common())
    return lines


def _verdict(report: Report) -> str:
    files = f" in {count(report.files, 'file')}" if report.files else ""
    tallies = Counter(cause.finding.severity for cause in causes(report.findings))
    found = ", ".join(count(tallies[noun], noun) for noun in sorted(tallies)) or "no findings"
    if not report.requests and (rows := report.not_judged[USAGE_ONLY]):
        return f"checked no request, only the usage of {count(rows, 'call')}{files}: {found}"
    if not report.requests and not report.findings:
        return f"nothing was checked: found no request to Claude or GPT{files}"
    return f"checked {count(len(report.requests), 'request')}{files}: {found}"


def failure_lines(extras: Extras) -> tuple[list[str], list[str]]:
    """The lines before the verdict and after it. The usual verdict may read "no findings", so it cannot be last."""
    lines = [f"error: {failure}" for failure in extras.failures]
    return (lines, []) if extras.summary else ([], lines)


def render_report(report: Report, extras: Extras = NO_EXTRAS, *, quotes: bool = True, problems: bool = True) -> str:
    """`problems=False` is for a caller that prints them to standard error."""
    verdict, *left_out = summary(report, extras)
    notes = [f"note: {note}" for note in extras.notes]
    before_verdict, after_verdict = failure_lines(extras)
    spelled, lesser = shown(report.findings)
    paragraphs = [
        extras.lead,
        *(render_finding(finding, quotes, other_files) for finding, other_files in spelled),
        "\n".join(lesser),
        "\n".join(map(render_problem, report.problems if problems else ())),
        extras.text,
        "\n".join(map(printable, (*notes, *before_verdict))),
        "\n  ".join(map(printable, (verdict, *left_out))),
        "\n".join(map(printable, after_verdict)),
    ]
    return "\n\n".join(filter(None, paragraphs))
