"""A replay as one HTML page, with no script and nothing to fetch. This module does the geometry; page.html the rest."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..costs.policies import POLICIES
from ..facts import FACTS
from ..model import Usage
from ..render import text
from ..words import moment
from . import report, wording
from .chart import Axis, columns_of
from .outline import KINDS, Outline
from .result import BilledRequest, Result
from .selection import Selection

_MOST_COLUMNS = 400
"""Past this many requests a column of the overview stands for several."""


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
    environment.globals.update(columns_of=columns_of, moment=moment)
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
