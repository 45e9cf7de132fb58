"""Whether a replay passes: the thresholds, and what a builder must not do."""

from ..costs.bill import Bill, change_range
from ..facts import MODELS
from ..words import count, percent_rounded_down
from .caveats import unknown_counts
from .result import Result, summed

_KNOWN_PRICES = [model.prices for model in MODELS.values() if model.prices]


def judge(result: Result) -> None:
    """Fill in `failures` and `undecided`."""
    options, comparison = result.options, result.comparison
    if comparison.failure:
        result.report.findings.append(comparison.failure)
        result.failures.append("the builder failed, so the comparison stopped there")
        return
    _judge_thresholds(result)
    if comparison.new_errors:
        rules = ", ".join(sorted(set(comparison.new_errors)))
        result.failures.append(f"{options.candidate} brings an error that the recording lacks: {rules}")
    if result.failures and comparison.first_worse:
        result.report.findings.append(comparison.first_worse)
    if comparison.rejected:
        rejected = count(comparison.rejected, "request")
        result.failures.append(f"with {options.candidate}, the provider would reject {rejected}")
    if not (result.failures or result.undecided) and options.builder is not None:
        _judge_at_worst(result)


def _judge_at_worst(result: Result) -> None:
    """A pass must not rest on a guess about who added a text."""
    otherwise = Result(result.options, comparison=result.at_worst)
    _judge_thresholds(otherwise)
    if why := next(iter(otherwise.failures), otherwise.undecided):
        result.undecided = (
            f"the builder adds text that the recording already has. If the application adds it too, {why}. "
            "If only the builder does, quote a few of its words in --builder-adds, or in assert_replay's builder_adds"
        )


def _judge_thresholds(result: Result) -> None:
    options, comparison = result.options, result.comparison
    judged = comparison.after if options.candidate else result.total
    if not judged.calls:
        if result.calls and (options.candidate or options.min_hit_ratio is not None):
            result.undecided = "no request could be judged"
        return
    if unknown := unknown_counts(result.caveats):
        result.undecided = unknown
    elif options.min_hit_ratio and result.omits_cache:
        result.undecided = "no row counts cache reads or writes; have the exporter record them, or replay the requests"
    elif options.min_hit_ratio is not None:
        for subject, bill in _held_to_the_minimum(result, judged):
            if bill.calls and bill.usage.hit_ratio < options.min_hit_ratio:
                ratio, least = percent_rounded_down(bill.usage.hit_ratio), options.min_hit_ratio * 100
                candidate = f" with {options.candidate}" if options.candidate else ""
                result.failures.append(f"{subject}{candidate} is {ratio}, below the minimum of {least:g}%")
    if options.max_cost_increase is not None:
        _judge_cost(result, comparison.gated_before, comparison.gated_after, options.max_cost_increase)


def _held_to_the_minimum(result: Result, whole: Bill) -> list[tuple[str, Bill]]:
    """With `--by`, a healthy group must not hide a broken one."""
    if not (result.options.by and result.calls):
        return [("the hit ratio", whole)]
    bills = summed((call.group, call.rebuilt or Bill()) for call in result.calls) if result.options.candidate else None
    return [(f"the hit ratio of {group}", bill) for group, bill in (bills or result.by_group).items()]


def _judge_cost(result: Result, before: Bill, after: Bill, limit: float) -> None:
    """Without a price there is still a verdict, if the prices of all known models agree on it."""
    least, most = change_range(before, after, _KNOWN_PRICES)
    if not after.calls:
        result.undecided = (
            "the builder marks less than was recorded, and no request reads the difference to show what that costs; "
            "record a longer conversation"
        )
    elif least > limit:
        unpriced = before.unpriced_calls or after.unpriced_calls
        change = f"{least:+.2g}%" if abs(least) < 1 else f"{least:+,.1f}%"
        amount = f"at least {change} at any known model's prices" if unpriced else change
        if (before.usage, after.usage) != (result.comparison.before.usage, result.comparison.after.usage):
            amount += ", leaving out writes that nothing was there to read"
        result.failures.append(f"{result.options.candidate} changes the cost by {amount}; the limit is {limit:+g}%")
    elif most > limit:
        result.undecided = (
            f"the cost changes by {least:+,.1f}% to {most:+,.1f}%, depending on a price that is not known; "
            "set `prices` or `like` for the model under [tool.cachecheck.models]"
        )
