"""The report as SARIF 2.1.0, for GitHub code scanning and other viewers."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..model import Finding, Problem, Report, Source
from ..rules import RULES
from . import NO_EXTRAS, Extras
from .json import finding_data
from .text import explanation, printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_TOOL = "pytest-cachecheck"
_PROPERTIES = ("effect", "reason", "request", "also", "pointer", "tokens_lost", "saves")


def render_report(report: Report, extras: Extras = NO_EXTRAS, *, quotes: bool = False) -> str:
    slugs = sorted({finding.rule for finding in report.findings})
    invocation = {
        # A viewer takes a successful run without results as proof that earlier alerts were fixed.
        "executionSuccessful": not report.problems and bool(report.requests or extras.summary),
        "toolExecutionNotifications": [
            *(_notification("error", problem.message) | _locations(problem) for problem in report.problems),
            *(_notification("error", failure) for failure in extras.failures),
            *(_notification("note", note) for note in extras.notes),
        ],
    }
    run = {
        "tool": {"driver": {"name": _TOOL, "version": version(_TOOL), "rules": [_rule(slug) for slug in slugs]}},
        "invocations": [invocation],
        "results": list(_results(report, slugs, extras.anchor, quotes)),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(slug: str) -> dict[str, Any]:
    rule = RULES[slug]
    return {
        "id": slug,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.summary),
        "help": _message(rule.doc),
    }


def _results(report: Report, slugs: list[str], anchor: str, quotes: bool) -> Iterator[dict[str, Any]]:
    seen: Counter[tuple[str, ...]] = Counter()
    for finding in report.findings:
        # Code scanning refuses the whole upload for one result without a location.
        place = finding.source or Source(finding.file or anchor or ".", finding.line or 1)
        fault = place.file, finding.rule, finding.fault
        yield _result(finding, place, slugs.index(finding.rule), quotes, seen[fault])
        seen[fault] += 1


def _result(finding: Finding, place: Source, rule_index: int, quotes: bool, twins: int) -> dict[str, Any]:
    data = finding_data(finding)
    # Counted, as in a baseline, so that a second agent with the same fault is a second alert.
    identity = json.dumps([finding.rule, finding.fault, *[twins] * bool(twins)]).encode("ascii")
    # Code scanning reads no other key. A hash of the line itself would open a new alert whenever the line is edited.
    line_hash = sha256(identity + os.fsencode(Path(place.file).as_posix())).hexdigest()[:16]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _result_message(explanation(finding, quotes)),
        **_locations(place),
        "partialFingerprints": {"fault/v1": sha256(identity).hexdigest(), "primaryLocationLineHash": f"{line_hash}:1"},
        "properties": {key: data[key] for key in _PROPERTIES},
    }


def _notification(level: str, message: str) -> dict[str, Any]:
    return {"level": level, "message": _result_message(printable(message))}


def _message(text: str) -> dict[str, str]:
    """Braces are doubled, since single ones make a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result_message(text: str) -> dict[str, str]:
    """Even in plain text, `[label](target)` makes a link."""
    return _message(text.replace("](", "] ("))


def _locations(where: Problem | Source) -> dict[str, Any]:
    if not where.file:
        return {}
    path = Path(where.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    # Code scanning refuses a result without a line.
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": where.line or 1}}
    return {"locations": [{"physicalLocation": physical}]}
