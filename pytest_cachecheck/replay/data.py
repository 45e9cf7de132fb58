"""The keys that a replay adds to the JSON report."""

from math import isfinite
from typing import Any

from ..render.json import finding_data, request_data
from .money import Bill, percent_change
from .result import Call, Result


def json_keys(result: Result) -> dict[str, Any]:
    return {
        "requests": [_call_data(call) for call in result.calls],
        "conversations": [
            {"file": file, "conversation": number, **_bill_data(bill)}
            for (file, number), bill in result.by_conversation.items()
        ],
        "models": [{"model": model, **_bill_data(bill)} for model, bill in result.by_model.items()],
        "total": _bill_data(result.total),
        "comparison": _comparison_data(result) if result.options.candidate else None,
        "what_if": _what_if_data(result) if result.options.side_by_side else None,
        "undecided": result.undecided,
    }


def _call_data(call: Call) -> dict[str, Any]:
    cost = _amount(call.bill, call.bill.cost)
    return request_data(call.record) | {"conversation": call.conversation, "cost": cost, "difference": call.difference}


def _bill_data(bill: Bill) -> dict[str, Any]:
    usage = bill.usage
    return {
        "calls": bill.calls,
        "estimated_calls": bill.estimated_calls,
        "unpriced_calls": bill.unpriced_calls,
        "input": usage.input,
        "cache_read": usage.cache_read,
        "cache_write": usage.cache_write,
        "hit_ratio": usage.hit_ratio,
        "cost": _amount(bill, bill.cost),
        "cost_without_caching": _amount(bill, bill.cost_without_caching),
        "output_cost": _amount(bill, bill.output_cost),
    }


def _amount(bill: Bill, dollars: float) -> float | None:
    return round(dollars, 9) if bill.priced or not bill.calls else None


def _comparison_data(result: Result) -> dict[str, Any]:
    comparison = result.comparison
    before, after = comparison.before, comparison.after
    return {
        "before": _bill_data(before),
        "after": _bill_data(after),
        "cost_increase_percent": _increase(before, after),
        "gated_increase_percent": _increase(comparison.gated_before, comparison.gated_after),
        "first_worse": comparison.first_worse and finding_data(comparison.first_worse),
        "minimums_lifted": comparison.minimums_lifted,
    }


def _increase(before: Bill, after: Bill) -> float | None:
    increase = percent_change(before.cost, after.cost)
    known = before.calls and not before.unpriced_calls and not after.unpriced_calls and isfinite(increase)
    return increase if known else None


def _what_if_data(result: Result) -> dict[str, Any]:
    what_ifs, recorded = result.what_ifs, result.what_ifs.recorded
    return {
        "recorded": _bill_data(recorded),
        "policies": [
            {"policy": name, "offered": name not in what_ifs.not_offered, **_bill_data(bill)}
            for name, bill in what_ifs.policies.items()
        ],
        "cheapest": what_ifs.cheapest,
        "recommended": what_ifs.recommended,
        "floor": _amount(recorded, what_ifs.floor),
        "lost_to_faults": _amount(recorded, what_ifs.lost_to_faults),
    }
