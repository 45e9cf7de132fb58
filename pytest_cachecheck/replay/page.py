"""A replay as one HTML page, with no script and nothing to fetch. This module does the geometry; page.html the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, Self

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..costs.policies import POLICIES
from ..facts import FACTS
from ..model import Usage
from ..render import text
from ..words import moment
from . import report, wording
from .account import waste_of
from .outline import KINDS, Outline
from .result import BilledRequest, Result
from .selection import Selection

_MOST_COLUMNS = 400
"""Past this many requests a column of the overview stands for several."""
_MOST_PERIODS = 100
_PERIODS = {
    "a second": 1,
    "10 seconds": 10,
    "a minute": 60,
    "5 minutes": 300,
    "15 minutes": 900,
    "an hour": 3600,
    "6 hours": 21_600,
    "a day": 86_400,
    "a week": 604_800,
    "a year": 31_536_000,
}


class Axis(NamedTuple):
    """Equal periods, for the chart of cost over time."""

    start: float
    step: float
    step_name: str
    periods: int

    @classmethod
    def over(cls, first: float, last: float) -> Self | None:
        """None for times that are a century apart, which no clock gave."""
        for name, step in _PERIODS.items():
            if (periods := int(last // step - first // step) + 1) <= _MOST_PERIODS:
                return cls(first - first % step, step, name, periods)
        return None

    @property
    def end(self) -> float:
        return self.start + self.step * self.periods


class Period(NamedTuple):
    start: float
    cost: float
    waste: float
    one_off: float


def render_page(result: Result, *, quotes: bool = False) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent, encoding="utf-8"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # it is rendered once, which takes less time than folding its constants
    )
    environment.filters["printable"] = text.printable
    environment.globals.update(wording=wording, report=report, text=text)
    environment.globals.update(bar=_bar, columns=_columns, strips=_strips, percent=_percent)
    environment.globals.update(periods=_periods, moment=moment)
    selection = Selection(result)
    return environment.get_template("page.html").render(
        result=result,
        total=result.total,
        selection=selection,
        axis=Axis.over(*result.period) if result.period and result.total.priced else None,
        kinds=KINDS,
        policies=POLICIES,
        prices_as_of=FACTS.as_of,
        quotes=quotes,
    )


def _percent(part: float, whole: float) -> str:
    return f"{part / whole * 100 if whole else 0:.4g}%"


def _bar(usage: Usage, most_tokens: int) -> str:
    """The style of one element that shows read, written and fresh tokens."""
    read, cached, tokens = usage.cache_read, usage.cache_read + usage.cache_write, usage.prompt
    return f"width:{_percent(tokens, most_tokens)};--r:{_percent(read, tokens)};--w:{_percent(cached, tokens)}"


def _columns(calls: Sequence[BilledRequest]) -> tuple[int, dict[str, str]]:
    """The overview's width, and an SVG path for each kind of token."""
    size = -(-len(calls) // _MOST_COLUMNS)
    paths = dict.fromkeys(("read", "write", "fresh"), "")
    starts = range(0, len(calls), size)
    for place, start in enumerate(starts):
        # The one that missed most, which an average would hide.
        usage = max((call.bill.usage for call in calls[start : start + size]), key=lambda it: it.prompt - it.cache_read)
        tops = (0, usage.cache_read, usage.cache_read + usage.cache_write, usage.prompt)
        for kind, (bottom, top) in zip(paths, pairwise(tops), strict=True):
            paths[kind] += f"M{place}.5 {bottom}V{top}"
    return len(starts), paths


def _periods(calls: Iterable[BilledRequest], axis: Axis) -> list[Period]:
    costs, wastes, one_offs = ([0.0] * axis.periods for _ in range(3))
    for call in calls:
        if call.time is not None:
            period = min(int((call.time - axis.start) // axis.step), axis.periods - 1)
            costs[period] += call.bill.cost
            if call.record.share:
                wastes[period] += waste_of(call)
                one_offs[period] += call.record.share.one_off
    return [
        Period(axis.start + period * axis.step, cost, min(max(waste, 0), cost), one_off)
        for period, (cost, waste, one_off) in enumerate(zip(costs, wastes, one_offs, strict=True))
    ]


def _strips(outline: Outline) -> dict[str, str]:
    """An SVG path for each kind of block, one unit to a block."""
    paths: dict[str, str] = defaultdict(str)
    if outline.step == 1:  # a gap shows where each block ends
        for index, letter in enumerate(outline.cells):
            paths[letter] += f"M{index} 0h.85"
        return paths
    start = 0
    for letter, run in groupby(outline.cells):
        end = min(start + len(list(run)) * outline.step, outline.blocks)
        paths[letter] += f"M{start} 0H{end}"
        start = end
    return paths
