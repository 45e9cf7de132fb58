"""A replay as one HTML page, with no script and nothing to fetch. This module does the geometry; page.html the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..facts import FACTS
from ..model import Finding, Usage
from ..render import text
from . import report, wording
from .layout import KINDS, Layout
from .money import Bill
from .policies import POLICIES
from .result import BilledRequest, Result

_MOST_COLUMNS = 400
"""Past this many requests a column of the overview stands for several."""


class Row(NamedTuple):
    anchor: int
    call: BilledRequest
    findings: list[Finding]
    repeats: list[Finding]
    """Faults that an earlier request had first."""


class Conversation(NamedTuple):
    name: str
    bill: Bill
    rows: list[Row]
    most_tokens: int
    most_blocks: int
    findings: int


def render_page(result: Result, *, quotes: bool = False) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent, encoding="utf-8"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = text.printable
    environment.globals.update(wording=wording, report=report, text=text)
    environment.globals.update(bar=_bar, columns=_columns, strips=_strips, percent=_percent)
    return environment.get_template("page.html").render(
        result=result,
        total=result.total,
        conversations=list(_conversations(result)),
        anchors={(call.record.file, call.record.request): anchor for anchor, call in enumerate(result.calls)},
        kinds=KINDS,
        policies=POLICIES,
        prices_as_of=FACTS.as_of,
        quotes=quotes,
    )


def _conversations(result: Result) -> Iterator[Conversation]:
    firsts: dict[tuple[str, int], list[Finding]] = defaultdict(list)
    repeats: dict[tuple[str, int], list[Finding]] = defaultdict(list)
    for finding in result.report.findings:
        firsts[finding.file, finding.request].append(finding)
        for request in finding.also:
            repeats[finding.file, request].append(finding)
    grouped = defaultdict(list)
    for anchor, call in enumerate(result.calls):
        place = call.record.file, call.record.request
        grouped[call.record.file, call.conversation].append(Row(anchor, call, firsts[place], repeats[place]))
    for key, bill in result.by_conversation.items():
        rows = grouped[key]
        yield Conversation(
            wording.conversation_name(*key),
            bill,
            rows,
            max(shown.usage.prompt for row in rows for shown in (row.call.bill, row.call.rebuilt) if shown),
            max((row.call.layout.blocks for row in rows if row.call.layout), default=0),
            len({id(finding) for row in rows for finding in (*row.findings, *row.repeats)}),
        )


def _percent(part: float, whole: float) -> str:
    return f"{part / whole * 100 if whole else 0:.4g}%"


def _bar(usage: Usage, most_tokens: int) -> str:
    """The style of one element that shows read, written and fresh tokens."""
    read, cached, tokens = usage.cache_read, usage.cache_read + usage.cache_write, usage.prompt
    return f"width:{_percent(tokens, most_tokens)};--r:{_percent(read, tokens)};--w:{_percent(cached, tokens)}"


def _columns(rows: Sequence[Row]) -> tuple[int, dict[str, str]]:
    """The overview's width, and an SVG path for each kind of token."""
    size = -(-len(rows) // _MOST_COLUMNS)
    paths = dict.fromkeys(("read", "write", "fresh"), "")
    starts = range(0, len(rows), size)
    for place, start in enumerate(starts):
        # The one that missed most, which an average would hide.
        usage = max(
            (row.call.bill.usage for row in rows[start : start + size]), key=lambda it: it.prompt - it.cache_read
        )
        tops = (0, usage.cache_read, usage.cache_read + usage.cache_write, usage.prompt)
        for kind, (bottom, top) in zip(paths, pairwise(tops), strict=True):
            paths[kind] += f"M{place}.5 {bottom}V{top}"
    return len(starts), paths


def _strips(layout: Layout) -> dict[str, str]:
    """An SVG path for each kind of block, one unit to a block."""
    paths: dict[str, str] = defaultdict(str)
    if layout.step == 1:  # a gap shows where each block ends
        for index, letter in enumerate(layout.cells):
            paths[letter] += f"M{index} 0h.85"
        return paths
    start = 0
    for letter, run in groupby(layout.cells):
        end = min(start + len(list(run)) * layout.step, layout.blocks)
        paths[letter] += f"M{start} 0H{end}"
        start = end
    return paths
