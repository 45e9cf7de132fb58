"""What the page shows of a replay of any size: the findings and what costs most. The rest is summed."""

from heapq import nlargest
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

from ..costs.bill import Bill
from ..model import Finding
from ..render.causes import Cause, causes
from .result import BilledRequest, Result
from .wording import conversation_name

_MOST_FINDINGS = 40
_MOST_GROUPS = 12
_MOST_CONVERSATIONS = 60
_MOST_ROWS = 900
"""The limit for all conversations together. A row takes up to 1.5 KB."""

_Position: TypeAlias = tuple[str, int]
"""`BilledRequest.traffic`, and a request's number."""


class LeftOut(NamedTuple):
    requests: int
    bill: Bill


class RequestRow(NamedTuple):
    anchor: str
    call: BilledRequest
    findings: list[Finding]
    repeats: list[Finding]
    """Faults that an earlier request had first."""
    left_out: LeftOut | None
    """The requests between this row and the next."""


class ShownGroup(NamedTuple):
    name: str
    bill: Bill
    calls: list[BilledRequest]
    causes: list[Cause]


class ShownConversation(NamedTuple):
    name: str
    bill: Bill
    calls: list[BilledRequest]
    rows: list[RequestRow]
    most_tokens: int
    most_blocks: int
    findings: int


class Selection:
    def __init__(self, result: Result) -> None:
        self.causes = causes(result.report.findings)
        self.listed = self.causes[:_MOST_FINDINGS]
        self._firsts: dict[_Position, list[Finding]] = {}
        self._repeats: dict[_Position, list[Finding]] = {}
        self._traffic_of = {call.record.file: call.traffic for call in result.calls}
        for finding in result.report.findings:
            traffic, first = self._position_of(finding)
            self._firsts.setdefault((traffic, first), []).append(finding)
            for request in finding.also:
                self._repeats.setdefault((traffic, request), []).append(finding)
        self._linked = {self._position_of(finding) for finding, _ in self.listed}
        self._anchors: dict[_Position, str] = {}
        self.groups = self._groups(result)

        bills = result.by_conversation
        urgency: dict[tuple[str, int], int] = {}
        for call in result.calls if self._firsts else ():
            key = call.recording, call.conversation
            urgency[key] = max(urgency.get(key, 0), self._urgency(call))
        chosen = nlargest(_MOST_CONVERSATIONS, bills, key=lambda key: (urgency.get(key, 0), bills[key].expense))
        shown: dict[tuple[str, int], list[BilledRequest]] = {key: [] for key in chosen}
        for call in result.calls:
            if (key := (call.recording, call.conversation)) in shown:
                shown[key].append(call)
        most_rows = _fair_share(list(map(len, shown.values())), _MOST_ROWS)
        self.conversations = [
            self._conversation(conversation_name(*key), bills[key], calls, most_rows) for key, calls in shown.items()
        ]
        others = len(result.calls) - sum(map(len, shown.values()))
        self.rest = LeftOut(others, Bill.total([bills[key] for key in bills if key not in shown])) if others else None

    def anchor(self, finding: Finding) -> str:
        return self._anchors.get(self._position_of(finding), "findings")

    def _position_of(self, finding: Finding) -> _Position:
        return self._traffic_of.get(finding.file, ""), finding.request

    def _groups(self, result: Result) -> list[ShownGroup]:
        """The groups with a listed finding, in the order of their findings; then the dearest."""
        group_at = {position: call.group for call in result.calls if (position := _position(call)) in self._linked}
        findings: dict[str, list[Cause]] = {}
        for cause in self.listed:
            findings.setdefault(group_at.get(self._position_of(cause.finding), ""), []).append(cause)
        bills = result.by_group
        for group in nlargest(_MOST_GROUPS, bills, key=lambda group: bills[group].expense):
            findings.setdefault(group, [])
        calls: dict[str, list[BilledRequest]] = {group: [] for group in findings}
        for call in result.calls:
            if call.group in calls:
                calls[call.group].append(call)
        return [ShownGroup(result.name_of(it), bills.get(it, Bill()), calls[it], findings[it]) for it in findings]

    def _urgency(self, call: BilledRequest) -> int:
        position = _position(call)
        return 3 if position in self._linked else 2 if position in self._firsts else int(position in self._repeats)

    def _conversation(self, name: str, bill: Bill, calls: list[BilledRequest], most_rows: int) -> ShownConversation:
        # The first request always has a row, since each gap is summed below one.
        later = nlargest(
            most_rows - 1, range(1, len(calls)), key=lambda at: (self._urgency(calls[at]), calls[at].bill.expense)
        )
        rows = [self._row(calls[at], calls[at + 1 : stop]) for at, stop in pairwise([0, *sorted(later), len(calls)])]
        found = (
            chain(self._firsts.get(position, ()), self._repeats.get(position, ())) for position in map(_position, calls)
        )
        return ShownConversation(
            name,
            bill,
            calls,
            rows,
            max(shown.usage.prompt for call in calls for shown in (call.bill, call.rebuilt) if shown),
            max((row.call.outline.blocks for row in rows if row.call.outline), default=0),
            len(set(map(id, chain.from_iterable(found)))),
        )

    def _row(self, call: BilledRequest, skipped: list[BilledRequest]) -> RequestRow:
        position = _position(call)
        anchor = self._anchors.setdefault(position, f"r{len(self._anchors)}")
        left_out = LeftOut(len(skipped), Bill.total(it.bill for it in skipped)) if skipped else None
        return RequestRow(anchor, call, self._firsts.get(position, []), self._repeats.get(position, []), left_out)


def _position(call: BilledRequest) -> _Position:
    return call.traffic, call.record.request


def _fair_share(wants: list[int], supply: int) -> int:
    """The cap on each want, if what the smaller wants leave of the supply goes to the larger ones."""
    for served, want in enumerate(sorted(wants)):
        if want > (share := supply // (len(wants) - served)):
            return share
        supply -= want
    return max(wants, default=0)
