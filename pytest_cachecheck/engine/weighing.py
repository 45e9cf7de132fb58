"""From causes to a report: each fix is priced on its agent's traffic, and the verdict says what it comes to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from ..conversations.past import Agent
from ..costs.ledger import Ledger
from ..costs.savings import Pricing, Saving
from ..groups import group_leaders
from ..model import Finding, Report, RequestRecord
from ..rules import Grounds
from .causes import Cause, SettledCause
from .choices import ChoicesByFile, choose
from .onset import onset
from .profiles import Profile
from .verdict import Weighed, verdict


class Weighing:
    def __init__(
        self, ledger: Ledger, choices: ChoicesByFile, profiles: Mapping[str, Profile], *, lifted: bool
    ) -> None:
        self._ledger = ledger
        self._choices = choices
        self._profiles = profiles
        self._lifted = lifted

    def report(
        self, causes: Iterable[Cause], records: Sequence[RequestRecord], to_account_for: Iterable[Agent] | None
    ) -> Report:
        """With agents to account for, their records and those of the agents at fault get their `share`."""
        settled, report = [cause.settled() for cause in causes], Report()
        findings = [self._judged(it, None, 0, report) for it in settled if it.strikes and not it.repairs]
        with_loss = [it for it in settled if it.repairs or (it.one_offs and to_account_for is not None)]
        for agents, own in _by_traffic(with_loss, to_account_for or ()):
            fixable = [it for it in own if it.repairs]
            pricing = Pricing(self._ledger.traffic_of(agents), [it.repairs for it in fixable], lifted=self._lifted)
            savings, turns = pricing.savings(), sum(agent.turns for agent in agents)
            for position, cause in enumerate(fixable):
                if (saving := savings.get(position)) or cause.grounds is Grounds.DEMANDED:
                    partners = [fixable[at].finding(self._choices).rule for at in saving.needs] if saving else []
                    finding = self._judged(cause, saving, turns, report, partners)
                    findings.append(finding and self._with_onset(finding, cause, pricing))
            if to_account_for is not None:
                unpaying = [cause for position, cause in enumerate(fixable) if position not in savings]
                one_offs = {number for cause in own for number in cause.one_offs}
                one_offs.update(strike.number for cause in unpaying for strike in cause.strikes)
                for number, share in pricing.shares(one_offs):
                    records[number].share = share
        for finding in filter(None, findings):
            chosen, ignored = choose(self._choices(finding.file), [finding])
            report.findings += chosen
            report.ignored += len(ignored)
        report.findings.sort(key=lambda finding: (finding.rank(), finding.request))
        return report

    def _with_onset(self, finding: Finding, cause: SettledCause, pricing: Pricing) -> Finding:
        profile, struck = self._profiles.get(finding.agent), sorted({strike.number for strike in cause.strikes})
        line = onset(struck, pricing.as_sent, profile, finding.saves) if profile else ""
        return replace(finding, details=(line, *finding.details)) if line else finding

    def _judged(
        self, cause: SettledCause, saving: Saving | None, turns: int, report: Report, partners: Sequence[str] = ()
    ) -> Finding | None:
        """A fix that saves too little to be a finding goes among the report's small fixes."""
        finding = cause.finding(self._choices)
        if saving:
            together = (f"the fix pays only together with that for {' and '.join(partners)}",) if partners else ()
            details = finding.details + together
            finding = replace(finding, saves=saving.dollars, tokens_lost=saving.tokens, details=details)
        weighed = Weighed(
            grounds=cause.grounds,
            saving=saving,
            strikes=cause.struck_requests,
            share_of_turns=cause.struck_turns / max(turns, 1),
            is_trade_off=cause.is_trade_off,
            is_under_minimum=cause.cause.is_under_minimum,
            changes_setup=cause.changes_setup,
        )
        if severity := verdict(weighed):
            return replace(finding, severity=severity)
        if self._choices(finding.file).allows(finding.rule):
            report.small_fixes.append(replace(finding, severity="warning"))
        return None


def _by_traffic(causes: list[SettledCause], others: Iterable[Agent]) -> list[tuple[list[Agent], list[SettledCause]]]:
    """Agents are served apart, unless a repair lets one read the other's entries."""
    firsts = [next(iter(it.cause.agents)) for it in causes]
    pairs = [(first, agent) for first, it in zip(firsts, causes, strict=True) for agent in it.cause.agents]
    leaders = group_leaders([*pairs, *((agent, agent) for agent in others)])
    groups: defaultdict[Agent, tuple[list[Agent], list[SettledCause]]] = defaultdict(lambda: ([], []))
    for agent, leader in leaders.items():
        groups[leader][0].append(agent)
    for first, cause in zip(firsts, causes, strict=True):
        groups[leaders[first]][1].append(cause)
    return list(groups.values())
