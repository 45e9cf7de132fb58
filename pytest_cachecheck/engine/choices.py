"""Applies the user's `select`, `ignore` and `severity` to findings."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from ..config import RuleChoices
from ..model import Finding

ChoicesByFile: TypeAlias = Callable[[str], RuleChoices]


def choose(choices: RuleChoices, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """The findings to report, and those to count as ignored."""
    allowed = (finding for finding in findings if choices.allows(finding.rule))
    chosen = [replace(it, severity=choices.severity[it.rule]) if it.rule in choices.severity else it for it in allowed]
    return chosen, [finding for finding in findings if finding.rule in choices.ignore]
