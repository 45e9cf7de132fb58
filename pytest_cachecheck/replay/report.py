"""A replay as tables and JSON keys, for the shared renderers and the page. Cells are unescaped."""

from collections.abc import Callable, Mapping
from datetime import datetime
from heapq import nlargest
from math import isfinite
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from ..costs.bill import Bill, percent_change
from ..costs.what_ifs import WhatIfs
from ..render import Extras, markdown, text
from ..render.json import finding_data, request_data
from ..words import moment
from . import wording
from .account import AccountRow, account
from .result import BilledRequest, Result
from .wording import about, change, conversation_name, money, share

_COLUMNS = ("calls", "fresh input", "cache read", "cache write", "hit ratio", "cost")
_MOST_ROWS = 20
_MOST_POLICY_TABLES = 10
_Key = TypeVar("_Key")


class Table(Struct, frozen=True):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    text_columns: int = 1

    def drawn_by(self, draw: Callable[..., str]) -> str:
        """`draw` is the `table` function of a format."""
        return draw(self.header, self.rows, numbers=range(self.text_columns, len(self.header)))


def _cells(bill: Bill) -> tuple[str, ...]:
    usage = bill.usage
    figures = (f"{usage.input:,}", f"{usage.cache_read:,}", f"{usage.cache_write:,}", share(usage.hit_ratio))
    return f"{bill.calls:,}", *(about(bill) + figure for figure in figures), money(bill, bill.cost)


def _bills(
    noun: str, bills: Mapping[_Key, Bill], total: Bill | None = None, name: Callable[[_Key], str] = str
) -> Table:
    shown = bills if len(bills) <= _MOST_ROWS else nlargest(_MOST_ROWS - 1, bills, key=lambda key: bills[key].expense)
    rest = dict(bills)
    rows = [(name(key), rest.pop(key)) for key in shown]
    if rest:
        rows.append((f"{len(rest):,} cheaper ones", Bill.total(rest.values())))
    if total is not None:
        rows.append(("total", total))
    cells = [(label, *_cells(bill), money(bill, bill.cost_without_caching)) for label, bill in rows]
    return Table((noun, *_COLUMNS, "without caching"), cells)


def account_table(result: Result) -> Table | None:
    rows, total = account(result), result.total
    if (fixes := sum(row.kind == "fix" for row in rows)) > _MOST_ROWS - 2:
        rest = rows[_MOST_ROWS - 3 : fixes]
        rows[_MOST_ROWS - 3 : fixes] = [AccountRow(f"{len(rest):,} smaller fixes", sum(row.dollars for row in rest))]
    cells: list[tuple[str, ...]] = [
        (
            row.name,
            row.group,
            _first_seen(row, result),
            money(total, row.dollars),
            share(row.dollars / total.cost if total.cost else 0),
        )
        for row in (*rows, AccountRow("the bill", total.cost))
    ]
    return Table(("fix", group_noun(result), "first at", "saves", "of the bill"), cells, 3) if rows else None


def _first_seen(row: AccountRow, result: Result) -> str:
    if row.began and row.file in result.report.log_paths:
        return moment(datetime.fromisoformat(row.began).timestamp())
    return ":".join(str(part) for part in (row.file, row.line) if part)


def group_noun(result: Result) -> str:
    return ", ".join(result.options.by) or "agent"


def groups_table(result: Result) -> Table | None:
    groups = result.by_group
    return _bills(group_noun(result), groups, name=result.name_of) if result.options.by or len(groups) > 1 else None


def conversations_table(result: Result) -> Table:
    return _bills("conversation", result.by_conversation, name=lambda key: conversation_name(*key))


def models_table(result: Result) -> Table:
    return _bills("model", result.by_model, result.total)


def _against(noun: str, recorded: Bill, others: Mapping[str, Bill]) -> Table:
    rows = [(name, *_cells(bill), change(recorded, bill.cost)) for name, bill in others.items()]
    return Table((noun, *_COLUMNS, "change"), [("as recorded", *_cells(recorded), ""), *rows])


def comparison_table(result: Result) -> Table | None:
    candidate, comparison = result.options.candidate, result.comparison
    if not candidate or not comparison.after.calls:
        return None
    return _against("simulated", comparison.before, {candidate: comparison.after})


def policies_by_group(result: Result) -> list[tuple[str, WhatIfs]]:
    """The dearest groups, each with its name. One policy for several agents would suit none of them."""
    groups = result.what_ifs_by_group
    dearest = nlargest(_MOST_POLICY_TABLES, groups, key=lambda group: groups[group].recorded.expense)
    return [(result.name_of(group) if len(groups) > 1 else "", groups[group]) for group in dearest]


def policies_table(group: str, what_ifs: WhatIfs) -> Table:
    recorded = what_ifs.recorded
    named = {name + " (not offered)" * (name in what_ifs.not_offered): bill for name, bill in what_ifs.policies.items()}
    table = _against(f"policy for {group}" if group else "policy", recorded, named)
    if recorded.priced:
        blanks = [""] * (len(_COLUMNS) - 1)
        table.rows.append(("floor", *blanks, money(recorded, what_ifs.floor), change(recorded, what_ifs.floor)))
    return table


def all_tables(result: Result) -> list[Table]:
    if not result.calls:
        return []
    found = (
        groups_table(result),
        conversations_table(result) if result.options.details else None,
        models_table(result),
        comparison_table(result),
        *(policies_table(*group) for group in policies_by_group(result) if result.options.policy),
    )
    return [table for table in found if table]


def json_keys(result: Result) -> dict[str, Any]:
    return {
        "requests": [_call_data(call) for call in result.calls],
        "conversations": [
            {"file": file, "conversation": number, **_bill_data(bill)}
            for (file, number), bill in result.by_conversation.items()
        ],
        "models": [{"model": model, **_bill_data(bill)} for model, bill in result.by_model.items()],
        "groups": [_group_data(result, group, bill) for group, bill in result.by_group.items()],
        "account": [row._asdict() | {"dollars": round(row.dollars, 9)} for row in account(result)],
        "collapses": list(map(asdict, result.collapses)),
        "total": _bill_data(result.total),
        "comparison": _comparison_data(result) if result.options.candidate else None,
        "what_if": _whole_what_if_data(result) if result.options.side_by_side else None,
        "undecided": result.undecided,
    }


def _group_data(result: Result, group: str, bill: Bill) -> dict[str, Any]:
    what_ifs = result.what_ifs_by_group.get(group)
    return {"name": result.name_of(group), **_bill_data(bill), "what_if": what_ifs and _what_if_data(what_ifs)}


def _call_data(call: BilledRequest) -> dict[str, Any]:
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


def _whole_what_if_data(result: Result) -> dict[str, Any]:
    return _what_if_data(result.what_ifs) | {"lost_to_faults": _amount(result.what_ifs.recorded, result.lost_to_faults)}


def _what_if_data(what_ifs: WhatIfs) -> dict[str, Any]:
    recorded = what_ifs.recorded
    return {
        "recorded": _bill_data(recorded),
        "policies": [
            {"policy": name, "offered": name not in what_ifs.not_offered, **_bill_data(bill)}
            for name, bill in what_ifs.policies.items()
        ],
        "cheapest": what_ifs.cheapest,
        "recommended": what_ifs.recommended,
        "floor": _amount(recorded, what_ifs.floor),
    }


def extras(result: Result, formats: set[str]) -> Extras:
    """What the replay adds to its Report in these formats."""
    tables = all_tables(result) if formats - {"json", "sarif"} else []
    lead = account_table(result) if tables else None
    worse = result.comparison.first_worse
    # If the gate failed, the first request that got worse is among the findings already.
    passing = [f"{worse.file}: {worse.message}"] if worse and worse not in result.report.findings else []
    differences = wording.differences(result) if result.options.details else []
    advice = wording.advice(result, policies_by_group(result)) if result.options.policy else []
    return Extras(
        failures=tuple(result.failures),
        notes=(*wording.notes(result, shows_policies=bool(result.options.policy)), *differences, *passing, *advice),
        summary=wording.verdict(result),
        lead=lead.drawn_by(text.table) if lead else "",
        text="\n\n".join(table.drawn_by(text.table) for table in tables),
        markdown="\n\n".join(
            table.drawn_by(markdown.table) for table in (lead, *tables) if table and "markdown" in formats
        ),
        json=json_keys(result) if "json" in formats else {},
    )
