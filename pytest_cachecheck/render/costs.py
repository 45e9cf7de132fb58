"""What a change does to each test's or command's cost, as a table that is silent when nothing moved."""

from collections.abc import Iterable

import msgspec

from ..costs.comparison import CostChange
from ..costs.footprint import PART_NAMES
from ..words import count, dollars
from . import Extras, markdown, text
from .text import printable

MOST_ROWS = 20
_FIGURES = range(1, 4)
_NO_PRICE = "set `prices` or `like` under [tool.cachecheck.models]"


def cost_extras(
    changes: Iterable[CostChange], limit: float | None, *, noun: str, update: str, most_rows: int | None = MOST_ROWS
) -> Extras:
    """`noun` says what was measured, and `update` how to accept an increase. Only a `limit` can fail anything."""
    ranked = sorted(changes, key=lambda change: (not change.exceeds(limit), change.rank()))
    data = {"cost_changes": msgspec.to_builtins(ranked)}
    if not ranked:
        return Extras(json=data)
    header, rows = (noun, "before", "after", "change", "why"), list(map(_cells, ranked[:most_rows]))
    over = [change for change in ranked if change.exceeds(limit)]
    remarks = [f"and {count(len(ranked) - len(rows), f'more {noun}')}"] if len(ranked) > len(rows) else []
    if rewritten := sum(bool(change.rewrites) for change in ranked):
        where = f" in {count(rewritten, noun)}" if len(ranked) > 1 else ""
        remarks.append(f"the change rewrites the start of a prompt{where}, so deploying it empties warm caches once")
    if unpriced := sorted({model for change in ranked for model in change.unpriced}):
        remarks.append(f"no price is known for {', '.join(unpriced)}, so there are no dollars; {_NO_PRICE}")
    if over:
        remarks.append(f"if this is meant: {update}")
    return Extras(
        failures=tuple(_failure(change, limit or 0) for change in over),
        text="\n".join([text.table(header, rows, numbers=_FIGURES, gap=3), *map(printable, remarks)]),
        markdown="\n\n".join([markdown.table(header, rows, numbers=_FIGURES), *map(markdown.escape, remarks)]),
        json=data,
    )


def _failure(change: CostChange, limit: float) -> str:
    if change.percent is None:
        return f"the cost of {change.name} cannot be compared with the baseline's, since a model has no price"
    moved = _percent(change.percent, beside=limit)
    return f"the cost of {change.name} changes by {moved} ({_why(change)}); max-cost-increase is {limit:g}%"


def _cells(change: CostChange) -> tuple[str, ...]:
    before, after = ("?" if amount is None else dollars(amount, fine=True) for amount in (change.before, change.after))
    return change.name, before, after, "?" if change.percent is None else _percent(change.percent), _why(change)


def _why(change: CostChange) -> str:
    shown = [reason for reason in change.reasons if round(reason.percent, 1)] or change.reasons[:1]
    words = [f"{it.detail} ({_percent(it.percent)})" if len(shown) > 1 else it.detail for it in shown]
    resized = {reason.kind for reason in shown}
    words += (f"{PART_NAMES[part]} reworded" for part in change.rewrites if part not in resized)
    return ", ".join(words)


def _percent(percent: float, beside: float = 0) -> str:
    """With as many decimals as it takes to tell it from `beside`."""
    decimals = 0 if abs(percent) >= 10 else 1
    while percent != beside and round(percent, decimals) == beside:
        decimals += 1
    return f"{percent:+,.{decimals}f}%" if percent else "0%"
