"""What an assertion claims beyond the rules: a limit of the test's own, and that there was something to compare."""

from itertools import groupby

from ..audit import Turn
from ..facts import FACTS
from ..model import Finding, Report
from ..render.text import count

TOO_MANY = "too-many-breakpoints"


def over_limit(report: Report, limit: int) -> list[Finding]:
    """One finding for each file with requests over `limit`. At the provider's own limit, the rule says it better."""
    if report.findings and limit == FACTS.max_breakpoints:
        return report.findings
    over = [record for record in report.requests if record.breakpoints > limit]
    return [
        Finding(
            rule=TOO_MANY,
            effect="rejected" if first.breakpoints > FACTS.max_breakpoints else "miss",
            file=first.file,
            line=first.line,
            request=first.request,
            also=tuple(record.request for record in others),
            message=f"{count(first.breakpoints, 'breakpoint')}, the test allows {limit}",
            fix="a marker caches everything before it; drop the earlier ones",
        )
        for _, (first, *others) in groupby(over, key=lambda record: record.file)
    ]


def nothing_compared(turns: list[Turn]) -> str | None:
    """Why the want of a finding does not show that the prefix is stable."""
    for turn in turns:
        if turn.prompt.partial:
            return f"request {turn.exchange.request + 1} continues a thread whose history is unknown"
        if turn.parent and turn.parent.prompt.last_marked < 0:
            return f"request {turn.parent.request + 1} has no breakpoint, so it cached nothing"
    return None if any(turn.parent for turn in turns) else "it takes two requests to compare"
