"""Findings as people read them: each cause once, however many files show it, and the largest loss first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from ..model import Finding
from ..rules import RULES


class Cause(NamedTuple):
    finding: Finding
    """The worst of its findings, with the loss of all."""
    other_files: int = 0


def causes(findings: Iterable[Finding]) -> list[Cause]:
    """`findings` must be sorted by their rank."""
    groups: defaultdict[tuple[object, ...], list[Finding]] = defaultdict(list)
    seen: Counter[tuple[object, ...]] = Counter()
    for finding in findings:
        identity = _identity(finding)
        # What the engine kept apart within a file stays apart.
        groups[*identity, seen[*identity, finding.file]].append(finding)
        seen[*identity, finding.file] += len(identity) > 1
    summed = list(map(_summed, groups.values()))
    return sorted(summed, key=lambda cause: cause.finding.rank()) if any(it.other_files for it in summed) else summed


def _identity(finding: Finding) -> tuple[str, ...]:
    if finding.rule in RULES and RULES[finding.rule].once_a_run:
        return (finding.rule,)
    # A loss is one agent's. A refusal is the builder's, whatever the prompt.
    return finding.rule, finding.fault, finding.fix if finding.tokens_lost is None else finding.agent


def _summed(findings: list[Finding]) -> Cause:
    worst, prices = findings[0], [finding.saves for finding in findings if finding.saves is not None]
    tokens = None if worst.tokens_lost is None else sum(finding.tokens_lost or 0 for finding in findings)
    total = replace(worst, tokens_lost=tokens, saves=sum(prices) if prices else None)
    return Cause(total, len({finding.file for finding in findings}) - 1)
