"""The bill as rows that add up to it: what each fix saves, what nothing explains, and what has to be paid."""

from collections import defaultdict
from typing import NamedTuple

from ..facts import MILLION
from ..model import Finding, RequestRecord, Usage
from ..render.causes import causes
from ..rules import Turn
from .result import Result, WastedHour

UNEXPLAINED = "unexplained"
NECESSARY = "new tokens and cache reads"


class AccountRow(NamedTuple):
    name: str
    dollars: float
    rule: str | None = None
    group: str = ""
    file: str | None = None
    line: int | None = None


def account(result: Result) -> list[AccountRow]:
    """The fixes, by what they save; then the two rows that are left. Empty if nothing has a price."""
    total = result.total
    if not total.priced:
        return []
    places = {(finding.file, finding.request) for finding in result.recorded_findings}
    places.update((it.first.file, it.first.request) for it in result.wasted_hours)
    calls = result.calls if places else ()
    groups = {key: call.group for call in calls if (key := (call.record.file, call.record.request)) in places}
    fixes = [
        AccountRow(_named(it), it.saves, it.rule, groups.get((it.file, it.request), ""), it.file, it.line)
        for it, _ in causes(result.recorded_findings)
        if it.saves
    ]
    fixes += (
        AccountRow(it.fix, it.dollars, None, groups[it.first.file, it.first.request], it.first.file, it.first.line)
        for it in result.wasted_hours
    )
    avoidable = sum(row.dollars for row in fixes)
    unexplained = max(min(result.report.unexplained, total.cost - avoidable), 0)
    ranked = sorted(fixes, key=lambda row: -row.dollars)
    return [*ranked, AccountRow(UNEXPLAINED, unexplained), AccountRow(NECESSARY, total.cost - avoidable - unexplained)]


def _named(finding: Finding) -> str:
    """The fix for a clock or an order does not say where it is."""
    return f"{finding.reason.removesuffix('_changed')}: {finding.fix}" if finding.reason else finding.fix


class _HourUse:
    def __init__(self) -> None:
        self.first: RequestRecord | None = None
        self.start = self.end = self.premium_less_reads = 0.0
        self.is_timed = True
        self.shortest_life, self.fix = 0, ""


class HourPremiums:
    """For each agent that asks for an hour, its premium against the reads that five minutes would have lost."""

    def __init__(self) -> None:
        self._agents: defaultdict[str, _HourUse] = defaultdict(_HourUse)

    def add(self, turn: Turn, record: RequestRecord, billed: Usage) -> None:
        if not (billed.cache_write_1h or turn.own.agent.name in self._agents):
            return
        name, route, time = turn.own.agent.name, turn.prompt.route, turn.exchange.time
        if (prices := route.tariff.prices_for(billed.prompt)) is None:
            return
        use = self._agents[name]
        use.shortest_life, use.fix = route.cache.shortest_life, route.cache.fixes.shorter_life
        use.is_timed &= time is not None
        if use.first is None:
            use.first, use.start = record, time or 0
        use.end = time or 0
        use.premium_less_reads += billed.cache_write_1h * (prices.write_1h - prices.write_5m) / MILLION
        # A read that the simulator did not foresee comes from before the recording, perhaps long before.
        if turn.outcome.idle > use.shortest_life or turn.outcome.hit < 0:
            use.premium_less_reads -= billed.cache_read * (prices.write_5m - prices.read) / MILLION

    def wasted(self) -> list[WastedHour]:
        """A recording too short to hold a pause shows nothing."""
        return [
            WastedHour(use.first, use.premium_less_reads, use.fix)
            for use in self._agents.values()
            if use.first and use.is_timed and use.end - use.start > use.shortest_life and use.premium_less_reads > 0
        ]
