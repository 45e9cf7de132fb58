"""The report as JSON, in the shape of schemas/report.schema.json. It is ASCII, so every console carries it whole."""

import json
from typing import Any

from msgspec.structs import asdict

from ..model import Finding, Report, RequestRecord, Usage
from . import NO_EXTRAS, Extras

VERSION = 1


def render_report(report: Report, extras: Extras = NO_EXTRAS, *, quotes: bool = False) -> str:
    document = {
        "version": VERSION,
        "summary": {
            "files": report.files,
            "requests": len(report.requests),
            "errors": len(report.errors),
            "warnings": len(report.warnings),
            "passed_over": report.passed_over,
            "other_traffic": report.other_traffic,
            "ignored": report.ignored,
            "not_judged": dict(report.not_judged),
        },
        "findings": [finding_data(finding, quotes) for finding in report.findings],
        "problems": [asdict(problem) for problem in report.problems],
        "failures": extras.failures,
        "notes": extras.notes,
        "requests": report.requests,  # made into data one at a time, as they are written
    }
    return json.dumps(document | extras.json, separators=(",", ":"), check_circular=False, default=request_data)


def finding_data(finding: Finding, quotes: bool = False) -> dict[str, Any]:
    data = asdict(finding) | {"source": finding.source and asdict(finding.source)}
    del data["clue"]
    if not quotes:
        del data["quotes"]
    return data


def request_data(record: RequestRecord) -> dict[str, Any]:
    data = asdict(record) | {"recorded": _usage_data(record.recorded), "predicted": _usage_data(record.predicted)}
    del data["share"]
    return data


def _usage_data(usage: Usage | None) -> dict[str, int] | None:
    if usage is None:
        return None
    return {"input": usage.input, "cache_read": usage.cache_read, "cache_write": usage.cache_write}
