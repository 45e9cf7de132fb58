"""A replay in the report formats: its tables and JSON keys, handed to the shared renderers."""

from ..render import Extras, markdown
from ..render.text import printable
from . import wording
from .data import json_keys
from .result import Result
from .tables import Table, all_tables


def extras(result: Result, formats: set[str]) -> Extras:
    """What the replay adds to its Report in these formats."""
    tables = all_tables(result) if formats - {"json", "sarif"} else []
    worse = result.comparison.first_worse
    # When it fails the gate, it is among the findings.
    passing = [f"{worse.file}: {worse.message}"] if worse and worse not in result.report.findings else []
    return Extras(
        failures=tuple(result.failures),
        notes=(*wording.notes(result), *passing, *wording.advice(result)),
        summary=wording.verdict(result),
        text="\n\n".join(map(_aligned, tables)),
        markdown="\n\n".join(markdown.table(table.header, table.rows) for table in tables if "markdown" in formats),
        json=json_keys(result) if "json" in formats else {},
    )


def _aligned(table: Table) -> str:
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)
