"""The recorded requests against a candidate's version of them: totals, and the first that got worse."""

from collections.abc import Iterable
from typing import NamedTuple

from ..cache.simulator import Cache
from ..model import Finding, Prompt, readable
from .money import Bill, percent_change
from .result import Call, Comparison
from .simulation import Sized


class Pair(NamedTuple):
    """One request in both versions."""

    call: Call
    time: float | None
    before: Sized
    after: Sized
    new_findings: Iterable[Finding] = ()


class _Trial:
    """Both versions, with or without the models' minimum sizes."""

    def __init__(self, *, minimums: bool) -> None:
        self.before, self.after = Bill(), Bill()
        self.bills: list[tuple[Call, Bill]] = []
        self.first_to_read_less: Finding | None = None
        self.first_to_cost_more: Finding | None = None
        self._minimums = minimums
        self._caches = Cache(), Cache()

    def add(self, pair: Pair) -> None:
        before = pair.before.served_by(self._caches[0], pair.time, minimums=self._minimums)
        after = pair.after.served_by(self._caches[1], pair.time, minimums=self._minimums)
        self.before += before
        self.after += after
        self.bills.append((pair.call, after))
        if self.first_to_read_less is None and _dearer(before, after):
            if after.usage.cache_read < before.usage.cache_read:
                self.first_to_read_less = _got_worse(pair, before, after)
            elif self.first_to_cost_more is None:
                self.first_to_cost_more = _got_worse(pair, before, after)

    @property
    def reads(self) -> bool:
        return bool(self.before.usage.cache_read or self.after.usage.cache_read)


class Comparer:
    """A test's prompts are often too short to cache, and then every builder would cost the same.

    So where minimum sizes are all that keeps both versions from reading anything, they are lifted.
    """

    def __init__(self, *, keep_minimums: bool) -> None:
        self._real = _Trial(minimums=True)
        self._lifted = None if keep_minimums else _Trial(minimums=False)

    def add(self, pair: Pair) -> None:
        self._real.add(pair)
        if self._real.reads:
            self._lifted = None
        if self._lifted:
            self._lifted.add(pair)

    def finish(self, *, through_builder: bool) -> Comparison:
        trial = self._lifted if self._lifted and self._lifted.reads else self._real
        for call, bill in trial.bills:
            call.rebuilt = bill
        # A request that writes more may be an investment, so it counts only if the whole is dearer.
        worse = trial.first_to_read_less or (trial.first_to_cost_more if _dearer(trial.before, trial.after) else None)
        # Where nothing is ever read, a builder that lost its markers is the cheaper one. That must not pass
        # the gate, or offset a loss in another recording.
        old, new = trial.before.usage, trial.after.usage
        writes_less = new.cache_write < old.cache_write and new.input > old.input and new.prompt <= old.prompt
        proves_nothing = through_builder and not trial.reads and writes_less
        gated = (Bill(), Bill()) if proves_nothing else (trial.before, trial.after)
        return Comparison(trial.before, trial.after, *gated, worse, minimums_lifted=trial is self._lifted)


def _dearer(before: Bill, after: Bill) -> bool:
    if before.priced and after.priced:
        return percent_change(before.cost, after.cost) > 0
    old, new = before.usage, after.usage
    return new.prompt - new.cache_read > old.prompt - old.cache_read or new.cache_write_1h > old.cache_write_1h


def _got_worse(pair: Pair, before: Bill, after: Bill) -> Finding:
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
