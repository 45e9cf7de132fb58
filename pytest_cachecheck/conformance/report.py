"""The suite's results as findings. Input, output and stderr go in `quotes`, which only terminals show."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from ..builders import BUILDER_FAILED
from ..jsonio import Json, dumps
from ..model import Finding, Report
from ..paths import is_installed, shortened
from ..render import Extras
from ..render.failure import publishable
from ..render.text import printable, render_finding
from ..rules import tagged
from ..words import count
from .adoption import CaseOutcome, advice, is_outgrown, now_passes
from .cases import BUNDLED, Case
from .content import CONTENT_CHANGED
from .needs import unusual
from .suite import CaseResult

_LONGEST_STRING = 56
_MOST_LINES = 12
_MOST_NAMES = 3
_OUTCOMES = ("passed", "wrong", "errored", "skipped", "known-failing")

Location: TypeAlias = tuple[str, int | None]


def own_location(*places: Location | None) -> Location | None:
    """The first of the places that is in the user's own files. An annotation anywhere else is never shown."""
    return next((place for place in places if place and place[0] and _is_users(Path(place[0]))), None)


def _is_users(file: Path) -> bool:
    return not (is_installed(file) or file.is_relative_to(BUNDLED))


def described(result: CaseResult, place: Location | None, rerun: str) -> list[Finding]:
    """One finding for each rule."""
    case = result.case
    file, line = place or ("", None)
    needs = f" (needs {', '.join(kinds)})" if (kinds := unusual(result.needs)) else ""
    firsts = {finding.rule: finding for finding in reversed(result.findings)}
    findings = [
        replace(
            finding,
            file=_as_typed(file),
            line=line,
            request=finding.request if case.turns else -1,
            fault=case.name,
            details=(f"case {case.name}{needs}{': ' * bool(case.about)}{case.about}", *finding.details),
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


def _cause_of(result: CaseResult) -> str:
    """The cause of the first finding, since the others may be symptoms. It quotes no prompt."""
    if not result.findings:
        return ""
    first = result.findings[0]
    if first.rule in tagged("unmarked"):  # rule and fix depend on the markers that the case brought
        return f"{first.severity} unmarked"
    return f"{first.severity} {first.rule}: {_what_differs(first, result)}"


def _what_differs(finding: Finding, result: CaseResult) -> str:
    if finding.rule == BUILDER_FAILED:
        frames = re.findall(r'File "(.+)", line (\d+)', result.output)
        own = own_location(*((file, int(line)) for file, line in reversed(frames)))
        return f"{finding.message} {own or ''}"
    if finding.rule in ("unmarkable-block", CONTENT_CHANGED, "marker-not-forwarded"):  # one fix, for several mistakes
        return re.sub(r"\[\d+\](\.content(\[\d+\])?)?", "", finding.message)
    return finding.fix


def outcome_of(result: CaseResult, known_failing: Sequence[str]) -> CaseOutcome:
    name = result.case.name
    is_known = result.failed and any(fnmatchcase(name, pattern) for pattern in known_failing)
    return CaseOutcome(name, "known-failing" if is_known else result.outcome, unusual(result.needs), _cause_of(result))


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
    """The lines of the input and of the output. Apart from the messages, only fields that differ are shown."""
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


class Summary:
    def __init__(
        self, results: Sequence[CaseResult], never: Sequence[str], known_failing: Sequence[str], names: Sequence[str]
    ) -> None:
        """`names` are those of a full run, of which `results` may be a part."""
        self._rows = [(result, outcome_of(result, known_failing)) for result in results]
        outcomes = [outcome for _, outcome in self._rows]
        self._counts = Counter(it.outcome for it in outcomes)
        self._outgrown = [pattern for pattern in known_failing if is_outgrown(pattern, outcomes, names)]
        self._advice = advice(outcomes, never, known_failing, is_full_run=len(results) >= len(names))

    @property
    def exit_code(self) -> int:
        if self._counts["wrong"] or self._counts["errored"] or self._outgrown:
            return 1
        return 3 if self._counts["skipped"] == len(self._rows) else 0

    def report(self, place: Callable[[Case], Location | None], rerun: Callable[[Case], str]) -> Report:
        report = Report()
        for result, _ in self._rows:
            if result.audited:
                report.requests += [replace(record, file=result.case.name) for record in result.audited.requests]
                report.ignored += result.audited.ignored
        for first, *others in self._by_cause():
            finding, *more = described(first, place(first.case), rerun(first.case))
            report.findings += [with_repeats(finding, [other.case.name for other in others]), *more]
        return report

    def _by_cause(self) -> Iterable[list[CaseResult]]:
        """Ordinary input first."""
        groups: dict[str, list[CaseResult]] = {}
        for result, it in sorted(self._rows, key=lambda row: bool(row[1].unusual)):
            if it.cause and it.outcome != "known-failing":
                groups.setdefault(it.cause, []).append(result)
        return groups.values()

    def extras(self, *, verbose: bool = False) -> Extras:
        tallies = ", ".join(f"{self._counts[name]} {name}" for name in _OUTCOMES if self._counts[name])
        verdict = f"{count(len(self._rows), 'case')}: {tallies}"
        if self._outgrown:
            verdict += "; the known-failing list is out of date"
        skips = Counter(result.output for result, it in self._rows if it.outcome == "skipped")
        gaps = Counter(result.output for result, it in self._rows if it.outcome == "passed" and result.output)
        listing = [f"{it.outcome:<14}{it.name}" for _, it in self._rows] if verbose else []
        return Extras(
            summary=f"nothing was checked ({verdict})" if self.exit_code == 3 else verdict,
            failures=tuple(map(now_passes, self._outgrown)),
            left_out=tuple(
                f"{label}: {why} ({count(number, 'case')})"
                for label, reasons in (("skipped", skips), ("not judged", gaps))
                for why, number in reasons.most_common()
            ),
            text="\n\n".join("\n".join(map(printable, lines)) for lines in (listing, self._advice) if lines),
            json={
                "outcomes": {name: self._counts[name] for name in _OUTCOMES},
                "cases": [_data(result, it.outcome) for result, it in self._rows],
            },
        )


def _data(result: CaseResult, outcome: str) -> dict[str, object]:
    return {
        "name": result.case.name,
        "outcome": outcome,
        "needs": result.needs,
        "rules": sorted({finding.rule for finding in result.findings}),
        "reason": result.output if result.outcome == "skipped" else None,
    }
