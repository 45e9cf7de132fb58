"""The recorded requests against a candidate's version of them, and which part of the difference a gate may weigh."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ..costs.bill import Bill, percent_change
from ..costs.simulator import Cache
from ..costs.what_ifs import Sized
from ..model import Finding, Prompt, Tariff, readable
from ..rules import Turn
from .recording import Recording
from .result import BilledRequest, Comparison


class Recorded(Struct, frozen=True):
    """A request that has been billed."""

    recording: Recording
    call: BilledRequest
    turn: Turn
    request: Sized


class Pair(Struct, frozen=True):
    """One request in both versions."""

    recorded: Recorded
    after: Sized
    is_rejected: bool
    """The provider would refuse the candidate's request."""
    new_findings: Iterable[Finding] = ()
    at_worst: Sized | None = None
    """The candidate's request if recorded text that the builder adds again was the application's."""


def _got_worse(pair: Pair, before: Bill, after: Bill) -> Finding:
    record, old, new = pair.recorded.call.record, before.usage, after.usage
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
        + (
            f"of {cause.rule}: {cause.message}"
            if cause
            else _how_it_differs(pair.recorded.request.prompt, pair.after.prompt)
        ),
        fix=cause.fix if cause else "restore what was recorded; if the change is meant, record again",
        details=(
            f"recorded markers: {_markers(pair.recorded.request.prompt)}",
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
    if (before.keys, before.seeds) != (after.keys, after.seeds):
        return "the prompt is not the recorded one"
    return "its markers, or an earlier request's, have moved"


def _markers(prompt: Prompt) -> str:
    places = (
        f"{readable(prompt.pointer(point.index))} {point.ttl}" for point in prompt.breakpoints if point.index >= 0
    )
    return ", ".join(places) or "none"


class _Served(Struct, frozen=True, gc=False):
    call: BilledRequest
    time: float | None
    lifetime: int
    follows_an_answer: bool
    before: Bill
    after: Bill
    old_tariff: Tariff
    new_tariff: Tariff


class _Trial:
    """Both versions, with or without the models' minimum sizes."""

    def __init__(self, *, minimums: bool) -> None:
        self.reads = False
        """Whether either version has read anything."""
        self.served: list[_Served] = []
        self._first_to_read_less: Finding | None = None
        self._first_to_cost_more: Finding | None = None
        self._minimums = minimums
        self._caches = Cache(), Cache()

    def add(self, pair: Pair) -> None:
        old, new = pair.recorded.request, pair.after
        tariffs = old.prompt.route.tariff, new.prompt.route.tariff
        before = after = Bill.of(old.served_by(self._caches[0], minimums=self._minimums), tariffs[0])
        used = new.served_by(self._caches[1], minimums=self._minimums)
        if used != before.usage or tariffs[0] is not tariffs[1]:  # usually they are the same, and each is kept
            after = Bill.of(used, tariffs[1])
        self.reads = self.reads or bool(before.usage.cache_read or used.cache_read)
        lifetime = old.prompt.route.cache.shortest_life
        self.served.append(
            _Served(
                pair.recorded.call,
                old.request.time,
                lifetime,
                pair.recorded.turn.place.answered,
                before,
                after,
                *tariffs,
            )
        )
        if after is before or self._first_to_read_less is not None:
            return
        # A request that lost a read can still be the cheaper one, by not writing either.
        if after.usage.cache_read < before.usage.cache_read and _dearer(*_without_lone_write(self.served[-1])):
            self._first_to_read_less = _got_worse(pair, before, after)
        elif self._first_to_cost_more is None and _dearer(before, after):
            self._first_to_cost_more = _got_worse(pair, before, after)

    @cached_property
    def before(self) -> Bill:
        """Ask only after the last request, as for `after`."""
        return Bill.total(it.before for it in self.served)

    @cached_property
    def after(self) -> Bill:
        return Bill.total(it.after for it in self.served)

    @property
    def first_worse(self) -> Finding | None:
        """A request that writes more may pay for later reads, so it counts only if the total is dearer."""
        return self._first_to_read_less or (self._first_to_cost_more if _dearer(self.before, self.after) else None)

    @property
    def proves_nothing(self) -> bool:
        """The candidate marks less and is the cheaper for it, but no request was there to read the difference."""
        old, new = self.before.usage, self.after.usage
        if new.cache_read != old.cache_read or new.prompt > old.prompt or _lone_write(self.before, self.after) <= 0:
            return False
        endings = (self.served[index] for index in self._open_endings())
        return not self.reads or any(_lone_write(it.before, it.after) > 0 for it in endings)

    def without_last_writes(self) -> tuple[Bill, Bill]:
        """Both totals, without the premium on writes that the recording ends too soon to see read."""
        differing = [
            index for index in self._open_endings() if self.served[index].before is not self.served[index].after
        ]
        if not differing:
            return self.before, self.after
        bills = [(it.before, it.after) for it in self.served]
        for index in differing:
            bills[index] = _without_lone_write(self.served[index])
        return Bill.total(before for before, _ in bills), Bill.total(after for _, after in bills)

    def _open_endings(self) -> list[int]:
        """The last request of each conversation that has gone on before, and still might when the recording ends."""
        lasts = {(it.call.recording, it.call.conversation): (index, it) for index, it in enumerate(self.served)}
        end = max((it.time for it in self.served if it.time is not None), default=0)
        return [
            index
            for index, it in lasts.values()
            if it.follows_an_answer and (it.time is None or end - it.time <= it.lifetime)
        ]


class Comparer:
    """A test's prompts are often too short to cache, and then every builder would cost the same.

    So where minimum sizes are all that keeps both versions from reading anything, they are lifted.
    """

    def __init__(self, *, keep_minimums: bool) -> None:
        self._real = _Trial(minimums=True)
        self._lifted = None if keep_minimums else _Trial(minimums=False)
        self._rejected = 0

    def add(self, pair: Pair) -> None:
        self._rejected += pair.is_rejected
        self._real.add(pair)
        if self._real.reads:
            self._lifted = None
        if self._lifted:
            self._lifted.add(pair)

    def finish(self, *, through_builder: bool) -> Comparison:
        trial = self._lifted if self._lifted and self._lifted.reads else self._real
        for served in trial.served:
            served.call.rebuilt = served.after
        # A saving that proves nothing must not pass the gate, or offset a loss in another recording.
        left_out = through_builder and (self._lifted or self._real).proves_nothing
        gated = (Bill(), Bill()) if left_out else trial.without_last_writes()
        return Comparison(
            trial.before,
            trial.after,
            *gated,
            trial.first_worse,
            minimums_lifted=trial is self._lifted,
            rejected=self._rejected,
        )


def _lone_write(bill: Bill, rival: Bill) -> int:
    """The tokens that one version writes and the other sends fresh."""
    return min(bill.usage.cache_write - rival.usage.cache_write, rival.usage.input - bill.usage.input)


def _without_lone_write(served: _Served) -> tuple[Bill, Bill]:
    """Both bills, with what only one of them writes priced as fresh."""

    def repriced(bill: Bill, rival: Bill, tariff: Tariff) -> Bill:
        usage, lone = bill.usage, max(_lone_write(bill, rival), 0)
        written = usage.cache_write - lone
        for_an_hour = min(usage.cache_write_1h, written)
        return Bill.of(
            replace(usage, input=usage.input + lone, cache_write=written, cache_write_1h=for_an_hour), tariff
        )

    old, new = served.before, served.after
    return repriced(old, new, served.old_tariff), repriced(new, old, served.new_tariff)


def _dearer(before: Bill, after: Bill) -> bool:
    if before.priced and after.priced:
        return percent_change(before.cost, after.cost) > 0
    old, new = before.usage, after.usage
    return new.prompt - new.cache_read > old.prompt - old.cache_read or new.cache_write_1h > old.cache_write_1h
