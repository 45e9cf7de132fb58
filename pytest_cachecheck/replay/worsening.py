"""One request in both versions, and the finding that says how the candidate's got worse."""

from collections.abc import Iterable
from typing import NamedTuple

from ..audit import Turn
from ..model import Finding, Prompt, readable
from .money import Bill, percent_change
from .result import Call
from .simulation import Sized


class Pair(NamedTuple):
    """One request in both versions."""

    call: Call
    turn: Turn
    """As recorded."""
    before: Sized
    after: Sized
    new_findings: Iterable[Finding] = ()


def got_worse(pair: Pair, before: Bill, after: Bill) -> Finding:
    record, old, new = pair.call.record, before.usage, after.usage
    if new.cache_read < old.cache_read:
        effect = f"reads {new.cache_read:,} tokens instead of {old.cache_read:,}"
    elif new.prompt > old.prompt:
        effect = f"has {new.prompt:,} tokens instead of {old.prompt:,}"
    elif new.cache_write > old.cache_write:
        effect = f"writes {new.cache_write:,} tokens instead of {old.cache_write:,}"
    else:
        effect = f"costs {percent_change(before.cost, after.cost):.1f}% more" if before.priced else "costs more"
    cause = min(pair.new_findings, key=lambda finding: finding.reason is None, default=None)
    return Finding(
        rule="cost-increase",
        severity="error",
        effect="miss",
        file=record.file,
        line=record.line,
        request=record.request,
        message=f"request {record.request + 1} is the first that got worse: it {effect}, because "
        + (f"of {cause.rule}: {cause.message}" if cause else _how_it_differs(pair.before.prompt, pair.after.prompt)),
        fix=cause.fix if cause else "restore what was recorded; if the change is meant, record again",
        details=(
            f"recorded markers: {_markers(pair.before.prompt)}",
            f"now:              {_markers(pair.after.prompt)}",
        ),
    )


def _how_it_differs(before: Prompt, after: Prompt) -> str:
    if before.route.facts.id != after.route.facts.id:
        return f"it goes to {after.route.facts.id}"
    if after.last_marked - len(after.blocks) < before.last_marked - len(before.blocks) and after.breakpoints:
        return "its last marker is earlier"
    if len(before.breakpoints) != len(after.breakpoints):
        return f"its markers went from {len(before.breakpoints)} to {len(after.breakpoints)}"
    if {point.ttl for point in before.breakpoints} != {point.ttl for point in after.breakpoints}:
        return "its markers have another TTL"
    if (before.trail, before.seeds) != (after.trail, after.seeds):
        return "the prompt is not the recorded one"
    return "its markers, or an earlier request's, have moved"


def _markers(prompt: Prompt) -> str:
    places = (
        f"{readable(prompt.pointer(point.index))} {point.ttl}" for point in prompt.breakpoints if point.index >= 0
    )
    return ", ".join(places) or "none"
