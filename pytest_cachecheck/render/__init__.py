"""Report -> text. Each format is a module with `render_report(report, extras, *, quotes)`, imported when chosen."""

from importlib import import_module
from typing import Any

from msgspec import Struct

from ..model import Report

FORMATS = ("text", "json", "github", "sarif", "markdown")


class Extras(Struct, frozen=True, kw_only=True):
    """What a command has to say beyond its Report."""

    failures: tuple[str, ...] = ()
    """Why the run fails, other than for a finding: a missed threshold, say. Plain sentences, for every format."""
    notes: tuple[str, ...] = ()
    """Plain sentences that fail nothing, for every format."""
    summary: str | None = None
    """Replaces the usual closing line. If there are `failures`, it has to say so."""
    left_out: tuple[str, ...] = ()
    """More lines for the summary's list of what the verdict leaves out."""
    lead: str = ""
    """Comes before the findings in text, and after them in a GitHub log. Whoever writes it escapes it."""
    text: str = ""
    """Follows the findings in text and in a GitHub log. Whoever writes it escapes it."""
    markdown: str = ""
    """Follows the summary in Markdown. Whoever writes it escapes it."""
    anchor: str = ""
    """A file of the project, to which SARIF pins the findings that have none."""
    json: dict[str, Any] = {}
    """More top-level keys, as plain data."""

    def __add__(self, other: "Extras") -> "Extras":
        return Extras(
            failures=self.failures + other.failures,
            notes=self.notes + other.notes,
            summary=self.summary or other.summary,
            left_out=self.left_out + other.left_out,
            lead=_paragraphs(self.lead, other.lead),
            text=_paragraphs(self.text, other.text),
            markdown=_paragraphs(self.markdown, other.markdown),
            anchor=self.anchor or other.anchor,
            json=self.json | other.json,
        )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


NO_EXTRAS = Extras()


def render(report: Report, format: str, extras: Extras = NO_EXTRAS, *, quotes: bool = False) -> str:
    """The report in one of `FORMATS`, without a final newline. It holds prompt text only if `quotes` is set."""
    rendered: str = import_module(f".{format}", __name__).render_report(report, extras, quotes=quotes)
    return rendered
