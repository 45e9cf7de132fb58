"""A replay's figures in words, unescaped. Text, Markdown and the page all show these."""

from collections import Counter

from ..costs.bill import Bill, percent_change
from ..costs.policies import POLICIES
from ..costs.what_ifs import WhatIfs
from ..engine.audit import SAMPLED
from ..words import count, dollars
from .caveats import caveat_notes
from .result import Comparison, Difference, Result

DIFFERENCES: dict[Difference, str] = {
    "started-warm": "read more than predicted: the cache was warm from traffic outside the recording",
    "server-tools": "used server tools or compaction, whose internal turns read and write entries of their own",
    "not-served": "had an intact prefix that the provider did not serve, which is not the builder's fault",
    "not-cached": "cached nothing despite a marker: probably under the model's minimum size",
    "cached-unasked": "had no marker, yet the platform cached it",
    "size-estimated": "turned on the size of a prefix that no earlier response had shown",
}


def share(ratio: float) -> str:
    return f"{ratio:z.0%}"


def about(bill: Bill) -> str:
    """The mark of a figure that rests on estimates."""
    return "~" if bill.estimated_calls else ""


def money(bill: Bill, amount: float, *, fine: bool = False) -> str:
    """An amount from this bill. `+` says that calls without a price come on top."""
    if bill.calls and not bill.priced:
        return "no price"
    return about(bill) + dollars(amount, fine=fine) + "+" * bool(bill.unpriced_calls)


def change(before: Bill, cost: float) -> str:
    return f"{percent_change(before.cost, cost):+z,.1f}%" if before.priced else ""


def conversation_name(file: str, number: int) -> str:
    return f"{file} #{number + 1}" if number >= 0 else f"{file}, without a session"


def cheapest_policy(what_ifs: WhatIfs) -> str:
    """Empty if no model has a price."""
    if (name := what_ifs.cheapest) is None:
        return ""
    recorded, best = what_ifs.recorded.cost, min(what_ifs.policies[name].cost, what_ifs.recorded.cost)
    left = f"no placement can take more than another {dollars(max(best - what_ifs.floor, 0))} off"
    if not what_ifs.recommended:
        return f"keep the recorded placement: no policy is cheaper, and {left}"
    saving = -percent_change(recorded, best)
    return f"the cheapest policy is {name} ({POLICIES[name].summary}), {saving:.1f}% less than recorded; {left}"


def advice(result: Result, groups: list[tuple[str, WhatIfs]]) -> list[str]:
    lines = [f"for {group}, " * bool(group) + line for group, it in groups if (line := cheapest_policy(it))]
    savings = [it.recorded.cost - it.policies[it.recommended].cost for _, it in groups if it.recommended]
    if savings and any(call.difference == "started-warm" for call in result.calls):
        lines.append("traffic outside the recording shares these prefixes, so their markers are worth more than shown")
    if lines and result.lost_to_faults > sum(savings):
        lines.append(
            f"prefixes that change cost about {dollars(result.lost_to_faults)}, more than any policy saves: "
            "fix those before moving markers"
        )
    return lines


def notes(result: Result, *, shows_policies: bool) -> list[str]:
    """What a reader needs to weigh the figures."""
    total, comparison, lines = result.total, result.comparison, []
    reasons = []
    if total.estimated_calls:
        reasons.append(f"{total.estimated_calls:,} of {count(total.calls, 'call')} recorded no usage")
    if comparison.after.calls or (shows_policies and result.what_ifs.recorded.calls):
        reasons.append("comparisons simulate every version alike, from an empty cache")
    if reasons:
        lines.append(f"~ marks estimates: {'; '.join(reasons)}")
    if SAMPLED in result.report.not_judged:
        lines.append("the log seems to be sampled, so its prices are too low, and without usage so is its hit ratio")
    if result.omits_cache:
        lines.append("no row counts cache reads or writes, so all input is priced as fresh")
    if comparison.minimums_lifted:
        lines.append("some recordings are too short to cache, so they were compared as if no minimum size applied")
    if result.options.max_cost_increase is not None:
        lines += _left_out_of_the_gate(comparison)
    if (at_worst := change(result.at_worst.before, result.at_worst.after.cost)) not in (
        "",
        change(comparison.before, comparison.after.cost),
    ):
        lines.append(
            f"the builder adds text that the recording has; if the application does too, the change is {at_worst}"
        )
    if unpriced := [model for model, bill in result.by_model.items() if bill.unpriced_calls]:
        lines.append(f"no price for {', '.join(unpriced)}: give one under [tool.cachecheck.models]")
    if total.output_cost:
        lines.append(f"costs are for prompts; the recorded output adds {dollars(total.output_cost)}")
    if unbilled := len(result.calls) - total.calls:
        lines.append(f"left out: {count(unbilled, 'request')} that failed, would be rejected or only counted tokens")
    return lines + caveat_notes(result.caveats, result.by_model)


def _left_out_of_the_gate(comparison: Comparison) -> list[str]:
    before, after = comparison.gated_before, comparison.gated_after
    if unread := comparison.after.calls - after.calls:
        return [f"the cost gate leaves out {count(unread, 'request')} that got cheaper only by marking less"]
    if (weighed := change(before, after.cost)) != change(comparison.before, comparison.after.cost):
        return [
            f"the cost gate weighs {weighed}: a last write, which the recording ends too soon to read, counts as fresh"
        ]
    return []


def differences(result: Result) -> list[str]:
    calls = [call for call in result.calls if call.difference]
    tally = Counter(call.difference for call in calls)
    firsts = {call.difference: call.record for call in reversed(calls)}
    return [
        f"{count(tally[kind], 'request')} {why} (first: {firsts[kind].file}, request {firsts[kind].request + 1})"
        for kind, why in DIFFERENCES.items()
        if tally[kind]
    ]


def verdict(result: Result) -> str | None:
    """The closing line; None when there was no request at all."""
    if result.undecided:
        return f"no verdict: {result.undecided}"
    if not result.calls:
        return None
    total, options = result.total, result.options
    figures = f"hit ratio {about(total)}{share(total.usage.hit_ratio)}"
    if total.priced:
        figures += f", {money(total, total.cost)} against {money(total, total.cost_without_caching)} without caching"
    line = f"replayed {count(len(result.calls), 'request')} in {count(result.report.files, 'file')}: {figures}"
    if result.failures:
        return f"{line}; the gate failed"
    return f"{line}; the gate passed" if options.gated and not result.report.problems else line
