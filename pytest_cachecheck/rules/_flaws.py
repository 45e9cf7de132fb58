"""What the rules about a dialect's flaws share."""

from collections.abc import Iterator

from ..model import Finding
from ..model.prompt import FlawKind
from ._turn import Turn


def flawed(turn: Turn, kind: FlawKind, message: str, fix: str) -> Iterator[Finding]:
    """A finding for each flaw of this kind. `{}` in the message stands for the flaw's own words."""
    for flaw in turn.prompt.flaws:
        if flaw.kind == kind:
            yield Finding(
                severity="error" if flaw.certain else "warning",
                pointer=flaw.pointer,
                message=message.format(flaw.what),
                fix=fix,
                fault=flaw.what,
            )
