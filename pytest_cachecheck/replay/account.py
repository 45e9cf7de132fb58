"""The bill as rows. Each is worked out for itself, and `unexplained` is whatever keeps them from adding up to it."""

from typing import Literal, NamedTuple, TypeAlias

from ..model import Finding
from ..render.causes import causes
from .result import BilledRequest, Result

RowKind: TypeAlias = Literal["fix", "one-off", "unexplained", "not-judged", "necessary"]

_NAMES: dict[RowKind, str] = {
    "one-off": "one-offs: deployments, compactions and long pauses",
    "unexplained": "unexplained",
    "not-judged": "calls that show too little to judge",
    "necessary": "new tokens and cache reads",
}


class AccountRow(NamedTuple):
    name: str
    dollars: float
    kind: RowKind = "fix"
    rule: str | None = None
    group: str = ""
    file: str | None = None
    line: int | None = None
    began: str | None = None


def account(result: Result) -> list[AccountRow]:
    """The fixes, by what they save; then the other rows that hold anything. Empty if nothing has a price."""
    if not result.total.priced:
        return []
    fixes = sorted(_fixes(result), key=lambda row: -row.dollars)
    dollars = _by_kind(result)
    dollars["unexplained"] = result.total.cost - sum(dollars.values()) - sum(row.dollars for row in fixes)
    shown = (kind for kind in _NAMES if dollars[kind] or kind == "unexplained")
    return [*fixes, *(AccountRow(_NAMES[kind], round(dollars[kind], 9) + 0.0, kind) for kind in shown)]


def _fixes(result: Result) -> list[AccountRow]:
    findings = [*result.recorded_findings, *result.report.small_fixes]
    places = {(finding.file, finding.request) for finding in findings}
    calls = result.calls if places else ()
    groups = {
        key: result.name_of(call.group) for call in calls if (key := (call.record.file, call.record.request)) in places
    }
    return [
        AccountRow(
            _named(it), it.saves, "fix", it.rule, groups.get((it.file, it.request), ""), it.file, it.line, it.began
        )
        for it, _ in causes(findings)
        if it.saves
    ]


def _named(finding: Finding) -> str:
    """The fix for a clock or an order does not say where it is."""
    return f"{finding.reason.removesuffix('_changed')}: {finding.fix}" if finding.reason else finding.fix


def _by_kind(result: Result) -> dict[RowKind, float]:
    necessary = one_off = not_judged = 0.0
    for call in result.calls:
        rest, once = _after_fixes(call)
        one_off += once
        if call.is_judged:
            necessary += rest
        else:
            not_judged += rest
    return {"necessary": necessary, "one-off": one_off, "not-judged": not_judged}


def _after_fixes(call: BilledRequest) -> tuple[float, float]:
    """What the call had to cost, as far as can be told, and its one-off."""
    cost, share = call.bill.cost, call.record.share
    if share is None or not cost:
        return cost, 0.0
    if not call.is_judged:
        return share.necessary + share.unclaimed + cost - share.simulated, share.one_off
    # What the provider's own tools and compactions add to a call is no part of its prompt, and no fix's.
    return share.necessary + (cost - share.simulated if call.is_iterated else 0), share.one_off


def waste_of(call: BilledRequest) -> float:
    """What the fixes take off this call. It is negative for a call that pays for a later one's read."""
    share = call.record.share
    return share.simulated - share.necessary - share.one_off - share.unclaimed if share and call.bill.cost else 0.0
