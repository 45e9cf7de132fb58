"""The suite's results as findings. Input, output and stderr go in `quotes`, which only terminals show."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..jsonio import Json, dumps
from ..model import Finding, Report
from ..paths import shortened
from ..render import Extras
from ..render.failure import publishable
from ..render.text import count, printable, render_finding
from .cases import Case
from .suite import BUILDER_FAILED, CaseResult

_LONGEST_STRING = 56
_MOST_LINES = 12
_MOST_NAMES = 3


def described(result: CaseResult, source: tuple[str, int] | None, rerun: str) -> list[Finding]:
    """One finding for each rule, placed at the builder's source if that is known, and otherwise at the case."""
    case = result.case
    file, line = source or (case.file, case.line)
    firsts = {finding.rule: finding for finding in reversed(result.findings)}
    findings = [
        replace(
            finding,
            file=_as_typed(file),
            line=line,
            request=finding.request if case.turns else -1,
            fault=case.name,
            details=(f"case {case.name}{': ' * bool(case.about)}{case.about}", *finding.details),
        )
        for finding in reversed(firsts.values())
    ]
    if result.failed:
        given, sent = _compared(result.request or {}, result.body or {})
        evidence = (
            *_labelled("input", given),
            *_labelled("output", sent),
            *_labelled("stderr", result.output.strip().splitlines()),
            *_labelled("rerun", [rerun] if rerun else []),
        )
        findings[-1] = replace(findings[-1], quotes=(*findings[-1].quotes, *evidence))
    return findings


def as_error(findings: Sequence[Finding], *notes: str) -> AssertionError:
    def text(*, quotes: bool) -> str:
        return "\n\n".join([*(render_finding(finding, quotes) for finding in findings), *notes])

    return publishable(AssertionError(text(quotes=True)), text(quotes=False))


def fault_of(result: CaseResult) -> object:
    """Equal for failures that one change to the builder is likely to mend."""
    first = result.findings[0]
    # The fix for an unmarked message depends on the markers that the case brought, whatever the cause.
    causes = {BUILDER_FAILED: first.message, "final-message-unmarked": ""}
    return first.rule, first.severity, causes.get(first.rule, first.fix)


def with_repeats(finding: Finding, names: Sequence[str]) -> Finding:
    """Add the other cases that failed in the same way."""
    if not names:
        return finding
    listed = ", ".join(names[:_MOST_NAMES]) + ", ..." * (len(names) > _MOST_NAMES)
    case, *details = finding.details
    return replace(finding, details=(case, f"and {count(len(names), 'more case')}: {listed}", *details))


def _as_typed(file: str) -> str:
    """Relative, if it can be: an annotation needs that."""
    return str(shortened(Path(file), Path.cwd())) if Path(file).is_absolute() else file


def _labelled(label: str, lines: Sequence[str]) -> list[tuple[str, str]]:
    if len(lines) > _MOST_LINES:
        head, tail = _MOST_LINES // 3, _MOST_LINES * 2 // 3
        lines = [*lines[:head], f"... {len(lines) - head - tail} more lines", *lines[-tail:]]
    return [("" if number else label, line) for number, line in enumerate(lines)]


def _compared(request: Json, body: Json) -> tuple[list[str], list[str]]:
    """The lines of each. Of what precedes the messages, only what the builder changed is worth showing."""
    same = {key for key in request if key != "messages" and dumps(request[key]) == dumps(body.get(key))}
    given, sent = (_lines({key: it[key] for key in it if key not in same}) for it in (request, body))
    return given, ["the input, unchanged"] if dumps(request) == dumps(body) else sent


def _lines(body: Json) -> list[str]:
    """A line for each block, and one for all the parameters."""
    parameters = {key: value for key, value in body.items() if key not in ("tools", "toolConfig", "system", "messages")}
    lines = [_brief(parameters)] if parameters else []
    for key, value in body.items():
        if key not in parameters:
            lines += _entries(key, value)
    return lines


def _entries(path: str, value: object) -> Iterator[str]:
    if isinstance(value, list) and value:
        for position, item in enumerate(value):
            yield from _entries(f"{path}[{position}]", item)
    elif isinstance(value, dict) and path == "toolConfig":
        for key, field in value.items():
            yield from _entries(f"{path}.{key}", field)
    elif isinstance(value, dict) and value.keys() == {"role", "content"}:
        content = value["content"]
        if isinstance(content, list) and content:
            yield from (f"{path}.content[{n}] {value['role']}: {_brief(item)}" for n, item in enumerate(content))
        else:
            yield f"{path} {value['role']}: {_brief(content)}"
    else:
        yield f"{path}: {_brief(value)}"


def _brief(value: object) -> str:
    return json.dumps(_clipped(value), ensure_ascii=False, separators=(",", ":"))


def _clipped(value: object) -> object:
    if isinstance(value, dict):
        return {key: _clipped(field) for key, field in value.items()}
    if isinstance(value, list):
        return [_clipped(item) for item in value]
    # A raw block is shown at more length: its end is where a marker gets spliced in.
    longest = _LONGEST_STRING * (3 if isinstance(value, str) and value.lstrip().startswith("{") else 1)
    if isinstance(value, str) and len(value) > longest:
        return f"{value[: longest // 2]}...{value[-longest // 2 :]}"
    return value


_OUTCOMES = ("passed", "wrong", "errored", "skipped", "known-failing")


def now_passes(name: str) -> str:
    return f"case {name} is listed as known-failing, but passes now: take it off the list"


class Summary:
    def __init__(self, results: Sequence[CaseResult], known_failing: Collection[str]) -> None:
        self._results = results
        self._known = known_failing
        self._outcomes = Counter(map(self._outcome, results))
        self._mended = [r.case.name for r in results if r.outcome == "passed" and r.case.name in known_failing]

    @property
    def exit_code(self) -> int:
        if self._outcomes["wrong"] or self._outcomes["errored"] or self._mended:
            return 1
        return 3 if self._outcomes["skipped"] == len(self._results) else 0

    def report(self, source: tuple[str, int] | None, rerun: Callable[[Case], str]) -> Report:
        report = Report()
        repeats: dict[object, list[CaseResult]] = {}
        for result in self._results:
            if result.audited:
                report.requests += [replace(record, file=result.case.name) for record in result.audited.requests]
                report.ignored += result.audited.ignored
            if result.findings and self._outcome(result) != "known-failing":
                repeats.setdefault(fault_of(result), []).append(result)
        for first, *others in repeats.values():
            finding, *more = described(first, source, rerun(first.case))
            report.findings += [with_repeats(finding, [other.case.name for other in others]), *more]
        return report

    def extras(self, *, verbose: bool = False) -> Extras:
        tallies = ", ".join(f"{self._outcomes[name]} {name}" for name in _OUTCOMES if self._outcomes[name])
        verdict = f"{count(len(self._results), 'case')}: {tallies}"
        skips = Counter(result.output for result in self._results if result.outcome == "skipped")
        rows = [(self._outcome(result), result.case.name) for result in self._results]
        return Extras(
            summary=f"nothing was checked ({verdict})" if self.exit_code == 3 else verdict,
            failures=tuple(map(now_passes, self._mended)),
            left_out=tuple(f"skipped: {why} ({count(number, 'case')})" for why, number in skips.most_common()),
            text="\n".join(printable(f"{outcome:<14}{name}") for outcome, name in rows) if verbose else "",
            json={
                "outcomes": {name: self._outcomes[name] for name in _OUTCOMES},
                "cases": [self._data(result) for result in self._results],
            },
        )

    def _outcome(self, result: CaseResult) -> str:
        return "known-failing" if result.failed and result.case.name in self._known else result.outcome

    def _data(self, result: CaseResult) -> dict[str, object]:
        return {
            "name": result.case.name,
            "outcome": self._outcome(result),
            "rules": sorted({finding.rule for finding in result.findings}),
            "reason": result.output if result.outcome == "skipped" else None,
        }
