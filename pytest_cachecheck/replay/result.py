"""What a replay finds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

from msgspec import Struct, field

from ..costs.bill import Bill
from ..costs.what_ifs import WhatIfs
from ..model import Finding, Report, RequestRecord
from ..model.report import AgentName
from .caveats import Caveat
from .options import Options
from .outline import Outline

Difference: TypeAlias = Literal[
    "started-warm", "server-tools", "not-served", "not-cached", "cached-unasked", "size-estimated"
]
NO_VALUE = "(none)"
"""The group of the requests that lack the field."""

_Key = TypeVar("_Key", bound=Hashable)
_Heading: TypeAlias = tuple[str, int, str, str]
"""Recording, conversation, model and group."""


class BilledRequest(Struct, gc=False):
    """One recorded request."""

    record: RequestRecord
    traffic: str
    """The first of the files through which its requests are numbered."""
    recording: str
    """The file in which its conversation opens."""
    conversation: int
    """-1 for a row of usage that names no session."""
    model: str
    """One spelling for all platforms."""
    group: str
    """The digest of its agent, or its values of the fields that the bill is split by."""
    bill: Bill
    """By recorded usage, or else by the prediction. Empty for a request that is not billed."""
    time: float | None
    is_judged: bool = True
    """Enough of it was recorded to tell what it had to cost."""
    is_iterated: bool = False
    """The provider ran its own tools or a compaction for it."""
    difference: Difference | None = None
    """Why the provider did not do as predicted."""
    rebuilt: Bill | None = None
    outline: Outline | None = None
    caveat: Caveat | None = None
    omits_cache: bool = False
    """The call is a row of usage that counts neither cache reads nor writes."""


class Collapse(Struct, frozen=True):
    """A row of usage that read far less than its conversation had cached."""

    file: str
    line: int | None
    request: int
    tokens: int
    dollars: float
    idle: float | None
    """Seconds since the conversation's previous row."""
    reason: str | None
    """What the provider or the log says had changed."""


class Comparison(Struct):
    """The recorded requests against a candidate's version of them, simulated alike."""

    before: Bill = field(default_factory=Bill)
    after: Bill = field(default_factory=Bill)
    gated_before: Bill = field(default_factory=Bill)
    gated_after: Bill = field(default_factory=Bill)
    """What the cost gate weighs: no recording that proves nothing, and no last write that only one version makes."""
    first_worse: Finding | None = None
    minimums_lifted: bool = False
    """Some prompts were too short to cache either way, and were compared as if they were long enough."""
    failure: Finding | None = None
    """The builder raised, crashed or hung."""
    new_errors: list[str] = field(default_factory=list)
    """The rules that the builder's requests break and the recorded ones do not."""
    rejected: int = 0
    """How many of the candidate's requests the provider would refuse."""

    def extend(self, other: "Comparison") -> None:
        self.before += other.before
        self.after += other.after
        self.gated_before += other.gated_before
        self.gated_after += other.gated_after
        self.first_worse = self.first_worse or other.first_worse
        self.minimums_lifted |= other.minimums_lifted
        self.rejected += other.rejected
        self.new_errors += other.new_errors


class Result(Struct, dict=True):
    """The sums are kept once they have been asked for, so ask only when `calls` is complete."""

    options: Options
    report: Report = field(default_factory=Report)
    """With a builder, its findings are about the builder's requests."""
    recorded_findings: list[Finding] = field(default_factory=list)
    calls: list[BilledRequest] = field(default_factory=list)
    collapses: list[Collapse] = field(default_factory=list)
    what_ifs_by_group: dict[str, WhatIfs] = field(default_factory=dict)
    comparison: Comparison = field(default_factory=Comparison)
    at_worst: Comparison = field(default_factory=Comparison)
    """The comparison if recorded text that the builder adds again was the application's, and so is now sent twice."""
    failures: list[str] = field(default_factory=list)
    undecided: str | None = None
    """Why the gate could neither pass nor fail."""

    def extend(self, other: "Result") -> None:
        self.report.extend(other.report)
        self.calls += other.calls
        self.recorded_findings += other.recorded_findings
        self.collapses += other.collapses
        for group, what_ifs in other.what_ifs_by_group.items():
            self.what_ifs_by_group.setdefault(group, WhatIfs()).extend(what_ifs)
        self.comparison.extend(other.comparison)
        self.at_worst.extend(other.at_worst)

    @cached_property
    def what_ifs(self) -> WhatIfs:
        whole = WhatIfs()
        for part in self.what_ifs_by_group.values():
            whole.extend(part)
        return whole

    def name_of(self, group: str) -> str:
        """The shortest of an agent's names that tells it from the others."""
        if self.options.by or (agent := self.report.agents.get(group)) is None:
            return group
        brief, full = _spellings(agent)
        return brief if self._namesakes[brief] == 1 else full if self._namesakes[full] == 1 else f"{full} ({group})"

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter(name for agent in self.report.agents.values() for name in set(_spellings(agent)))

    @cached_property
    def period(self) -> tuple[float, float] | None:
        times = [call.time for call in self.calls if call.time is not None]
        return (min(times), max(times)) if times else None

    @property
    def caveats(self) -> list[Caveat]:
        return [call.caveat for call in self.calls if call.caveat]

    @property
    def omits_cache(self) -> bool:
        """No row counts what was cached. Some exporters leave out zeros, and others never learn the counts."""
        return bool(self.total.calls) and all(call.omits_cache for call in self.calls if call.bill.calls)

    @cached_property
    def _subtotals(self) -> dict[_Heading, Bill]:
        """The one pass over the calls, from which every table is summed."""
        return summed(((call.recording, call.conversation, call.model, call.group), call.bill) for call in self.calls)

    @cached_property
    def total(self) -> Bill:
        return Bill.total(self.by_model.values())

    @cached_property
    def by_conversation(self) -> dict[tuple[str, int], Bill]:
        return summed(((file, number), bill) for (file, number, _, _), bill in self._subtotals.items())

    @cached_property
    def by_model(self) -> dict[str, Bill]:
        return summed((model, bill) for (_, _, model, _), bill in self._subtotals.items())

    @cached_property
    def by_group(self) -> dict[str, Bill]:
        return summed((group, bill) for (_, _, _, group), bill in self._subtotals.items())

    @property
    def lost_to_faults(self) -> float:
        """What it costs, in dollars, that prefixes changed. No placement wins that back."""
        return sum(finding.saves or 0 for finding in self.recorded_findings if finding.reason)

    @property
    def exit_code(self) -> int:
        """0: clean. 1: the gate failed. 2: unusable input. 3: nothing was checked."""
        if self.report.problems:
            return 2
        if self.failures:
            return 1
        return 3 if self.undecided or not self.calls else 0


def _spellings(agent: AgentName) -> tuple[str, str]:
    return str(agent), ": ".join(filter(None, (agent.service, agent.description)))


def summed(bills: Iterable[tuple[_Key, Bill]]) -> dict[_Key, Bill]:
    grouped = defaultdict(list)
    for key, bill in bills:
        grouped[key].append(bill)
    return {key: Bill.total(group) if len(group) > 1 else group[0] for key, group in grouped.items()}
