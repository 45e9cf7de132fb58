"""Finds the line of the project's own source that wrote the text at fault. Where that is in doubt, it names none."""

from pathlib import Path

from msgspec.structs import replace

from ...model import Clue, Report, Source
from ..project import current_root
from .searches import TextSearch, ToolSearch
from .tracked import anchor_for, files_with

__all__ = ["add_sources", "anchor_for"]


def add_sources(report: Report, folder: Path | None = None) -> None:
    """One pass over the repository serves all of the findings. A report without a clue reads no file."""
    searches = {finding.clue: _searches_for(finding.clue) for finding in report.findings if finding.clue}
    needles = frozenset(needle for some in searches.values() for search in some for needle in search.needles)
    files = files_with(needles, folder or current_root()) if needles else ()
    sources: dict[Clue, Source | None] = {
        clue: next(filter(None, (search.source_in(files) for search in some)), None) for clue, some in searches.items()
    }
    report.findings = [replace(it, source=sources[it.clue], clue=None) if it.clue else it for it in report.findings]


def _searches_for(clue: Clue) -> list[TextSearch | ToolSearch]:
    """The text is nearer the fault than the tool that holds it."""
    return [TextSearch(clue), *([ToolSearch(clue.tool)] if clue.tool else [])]
