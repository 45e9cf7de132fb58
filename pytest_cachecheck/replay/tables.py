"""A replay's tables, as unescaped cells. Text, Markdown and the page all show these."""

from collections.abc import Mapping

from msgspec import Struct

from .money import Bill
from .result import Result
from .wording import about, change, conversation_name, money, share

_COLUMNS = ("calls", "fresh input", "cache read", "cache write", "hit ratio", "cost")
_MOST_ROWS = 20


class Table(Struct, frozen=True):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def _cells(bill: Bill) -> tuple[str, ...]:
    usage = bill.usage
    figures = (f"{usage.input:,}", f"{usage.cache_read:,}", f"{usage.cache_write:,}", share(usage.hit_ratio))
    return f"{bill.calls:,}", *(about(bill) + figure for figure in figures), money(bill, bill.cost)


def _bills(noun: str, bills: Mapping[str, Bill], total: Bill | None = None) -> Table:
    rows = list(bills.items())
    if len(rows) > _MOST_ROWS:
        rows.sort(key=lambda row: (row[1].cost, row[1].usage.prompt), reverse=True)
        rest = rows[_MOST_ROWS - 1 :]
        rows[_MOST_ROWS - 1 :] = [(f"{len(rest):,} cheaper ones", Bill.total(bill for _, bill in rest))]
    if total is not None:
        rows.append(("total", total))
    cells = [(name, *_cells(bill), money(bill, bill.cost_without_caching)) for name, bill in rows]
    return Table((noun, *_COLUMNS, "without caching"), cells)


def conversations_table(result: Result) -> Table:
    return _bills("conversation", {conversation_name(*key): bill for key, bill in result.by_conversation.items()})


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


def policies_table(result: Result) -> Table | None:
    what_ifs, recorded = result.what_ifs, result.what_ifs.recorded
    if not recorded.calls:
        return None
    named = {name + " (not offered)" * (name in what_ifs.not_offered): bill for name, bill in what_ifs.policies.items()}
    table = _against("policy", recorded, named)
    if recorded.priced:
        blanks = [""] * (len(_COLUMNS) - 1)
        table.rows.append(("floor", *blanks, money(recorded, what_ifs.floor), change(recorded, what_ifs.floor)))
    return table


def all_tables(result: Result) -> list[Table]:
    if not result.calls:
        return []
    found = (conversations_table(result), models_table(result), comparison_table(result), policies_table(result))
    return [table for table in found if table]
