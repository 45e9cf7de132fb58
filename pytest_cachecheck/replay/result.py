"""What a replay is asked, and what it finds."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from math import isfinite
from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct, field

from ..errors import InputError, unknown
from ..model import Finding, Report, RequestRecord
from .layout import Layout
from .money import Bill, percent_change
from .policies import POLICIES, Policy

Difference: TypeAlias = Literal[
    "started-warm", "server-tools", "not-served", "not-cached", "cached-unasked", "size-estimated"
]
_Key = TypeVar("_Key", bound=Hashable)


class Options(Struct, frozen=True, kw_only=True):
    builder: Any = None
    """A callable, a `Command` or `MODULE:FUNCTION`."""
    policy: str | None = None
    """A policy's name, or `all`."""
    min_hit_ratio: float | None = None
    max_cost_increase: float | None = None
    """In percent. A negative one demands a saving."""
    shared_cache: bool = False
    page: bool = False
    """Keep what the HTML page draws, and work out every policy."""

    def __post_init__(self) -> None:
        if self.policy not in (None, "all", *POLICIES):
            raise InputError(unknown("policy", str(self.policy), ["all", *POLICIES]))
        if self.min_hit_ratio is not None and not 0 <= self.min_hit_ratio <= 1:
            raise InputError(f"the minimum hit ratio is a share from 0 to 1, such as 0.7, not {self.min_hit_ratio:g}")
        if self.max_cost_increase is None:
            return
        if not isfinite(self.max_cost_increase):
            raise InputError("the maximum cost increase must be a finite percentage")
        if not self.candidate:
            raise InputError("a maximum cost increase needs something to compare: give a builder, or one policy")

    @property
    def candidate(self) -> str | None:
        """What the recording is compared with, in words. The thresholds apply to it."""
        if self.builder is not None:
            return "today's builder"
        return f"policy {self.policy}" if self.policy in POLICIES else None

    @property
    def gated(self) -> bool:
        return self.min_hit_ratio is not None or self.max_cost_increase is not None

    @property
    def side_by_side(self) -> bool:
        return self.page or self.policy == "all"

    @property
    def policies(self) -> list[Policy]:
        return list(POLICIES.values()) if self.side_by_side else []


class Call(Struct, gc=False):
    """One recorded request."""

    record: RequestRecord
    conversation: int
    model: str
    """One spelling for all platforms."""
    bill: Bill
    """By recorded usage, or else by the prediction. Empty for a request that is not billed."""
    difference: Difference | None = None
    """Why the provider did not do as predicted."""
    rebuilt: Bill | None = None
    layout: Layout | None = None


class WhatIfs(Struct):
    """The recorded prompts under other placements, each simulated from an empty cache."""

    recorded: Bill = field(default_factory=Bill)
    policies: dict[str, Bill] = field(default_factory=dict)
    not_offered: set[str] = field(default_factory=set)
    """Policies that some request's platform or model does not take."""
    floor: float = 0.0
    lost_to_faults: float = 0.0
    """About what it costs, in dollars, that prefixes changed. No placement wins that back."""

    def extend(self, other: "WhatIfs") -> None:
        self.recorded += other.recorded
        self.policies = {name: self.policies.get(name, Bill()) + bill for name, bill in other.policies.items()}
        self.not_offered |= other.not_offered
        self.floor += other.floor
        self.lost_to_faults += other.lost_to_faults

    @property
    def cheapest(self) -> str | None:
        """None if no model has a price."""
        offered = [name for name in self.policies if name not in self.not_offered]
        if not offered or not self.recorded.priced:
            return None
        return min(offered, key=lambda name: round(self.policies[name].cost, 9))

    @property
    def recommended(self) -> str | None:
        """The cheapest policy, if it saves enough to show."""
        name = self.cheapest
        return name if name and percent_change(self.recorded.cost, self.policies[name].cost) <= -0.05 else None


class Comparison(Struct):
    """The recorded requests against a candidate's version of them, simulated alike."""

    before: Bill = field(default_factory=Bill)
    after: Bill = field(default_factory=Bill)
    gated_before: Bill = field(default_factory=Bill)
    gated_after: Bill = field(default_factory=Bill)
    """The part that the cost gate weighs."""
    first_worse: Finding | None = None
    minimums_lifted: bool = False
    """Some prompts were too short to cache either way, and were compared as if they were long enough."""
    failure: Finding | None = None
    """The builder raised, crashed or hung."""
    rejected: int = 0
    """How many of the builder's requests the provider would refuse."""

    def extend(self, other: "Comparison") -> None:
        self.before += other.before
        self.after += other.after
        self.gated_before += other.gated_before
        self.gated_after += other.gated_after
        self.first_worse = self.first_worse or other.first_worse
        self.minimums_lifted |= other.minimums_lifted
        self.failure = self.failure or other.failure
        self.rejected += other.rejected


class Result(Struct):
    options: Options
    report: Report = field(default_factory=Report)
    """With a builder, its findings are about the builder's requests."""
    calls: list[Call] = field(default_factory=list)
    what_ifs: WhatIfs = field(default_factory=WhatIfs)
    comparison: Comparison = field(default_factory=Comparison)
    failures: list[str] = field(default_factory=list)
    undecided: str | None = None
    """Why the gate could neither pass nor fail."""

    def extend(self, other: "Result") -> None:
        self.report.extend(other.report)
        self.calls += other.calls
        if other.what_ifs.policies:
            self.what_ifs.extend(other.what_ifs)
        self.comparison.extend(other.comparison)

    @property
    def total(self) -> Bill:
        return Bill.total(call.bill for call in self.calls)

    def bills_by(self, key: Callable[[Call], _Key]) -> dict[_Key, Bill]:
        groups = defaultdict(list)
        for call in self.calls:
            groups[key(call)].append(call.bill)
        return {name: Bill.total(bills) for name, bills in groups.items()}

    @property
    def by_conversation(self) -> dict[tuple[str, int], Bill]:
        return self.bills_by(lambda call: (call.record.file, call.conversation))

    @property
    def by_model(self) -> dict[str, Bill]:
        return self.bills_by(lambda call: call.model)

    @property
    def exit_code(self) -> int:
        """0: clean. 1: the gate failed. 2: unusable input. 3: nothing was checked."""
        if self.report.problems:
            return 2
        if self.failures:
            return 1
        return 3 if self.undecided or not self.calls else 0
