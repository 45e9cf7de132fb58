"""Finds the line of the project's own source that wrote the text at fault. Where that is in doubt, it names none."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ...model import Report
from ..project import current_root
from .searches import TextSearch, ToolSearch
from .sides import fixed_sides
from .tracked import anchor_for, files_with

__all__ = ["add_sources", "anchor_for"]


def add_sources(report: Report, folder: Path | None = None) -> None:
    """One pass over the repository serves all of the findings. A report without a clue reads no file."""
    # The same fault in many recordings has many clues, but the same fixed text.
    text_search, tool_search = cache(TextSearch), cache(ToolSearch)
    searches = {
        clue: (text_search(*fixed_sides(clue), needs_placeholder=clue.may_be_data), tool_search(clue.tool))
        for clue in {finding.clue for finding in report.findings if finding.clue}
    }
    distinct = {search for pair in searches.values() for search in pair}
    needles = frozenset(needle for search in distinct for needle in search.needles)
    files = files_with(needles, folder or current_root()) if needles else ()
    found = {search: search.source_in(files) for search in distinct}
    sources = {clue: found[by_text] or found[by_tool] for clue, (by_text, by_tool) in searches.items()}
    report.findings = [replace(it, source=sources[it.clue], clue=None) if it.clue else it for it in report.findings]
