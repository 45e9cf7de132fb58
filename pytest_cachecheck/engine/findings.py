"""Runs the rules on a request, keeps what the settings allow, and accounts for the loss that none of them claims."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from ..cache.account import FEW_DOZEN
from ..config import RuleChoices
from ..model import Finding, Report
from ..model.pointer import keys, readable, split_at_user_data
from ..rules import RULES, PendingFinding, Rule, Situation, Turn
from .verdict import Fold, Occurrence, Tally, folded


def choose(choices: RuleChoices, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Apply `select`, `ignore` and `severity`: the findings to report, and those to count as ignored."""
    allowed = (finding for finding in findings if choices.allows(finding.rule))
    chosen = [replace(it, severity=choices.severity[it.rule]) if it.rule in choices.severity else it for it in allowed]
    return chosen, [finding for finding in findings if finding.rule in choices.ignore]


@cache
def _rules_for(situations: tuple[Situation, ...]) -> list[Rule]:
    return [rule for rule in RULES.values() if not rule.needs.isdisjoint(situations)]


def _raised(turn: Turn, situations: tuple[Situation, ...]) -> list[tuple[Rule, Finding | PendingFinding]]:
    return [(rule, raised) for rule in _rules_for(situations) if rule.check for raised in rule.check(turn)]


class RuleRunner:
    def __init__(self, choices: RuleChoices, file: str) -> None:
        self._choices = choices
        self._file = file
        self._folds: defaultdict[tuple[str, Hashable, str], Fold] = defaultdict(Fold)
        """By rule, agent and fault."""
        self._unclaimed = 0.0

    def run(self, turn: Turn, situations: tuple[Situation, ...]) -> None:
        """Fill in the turn's findings and rejections."""
        raised = _raised(turn, situations)
        if len(turn.changes) > 1:
            raised += self._behind_the_first(turn)
        distinct: dict[tuple[str, str], PendingFinding] = {}
        for rule, each in raised:
            pending = self._placed(turn, rule, each)
            if pending.finding.effect == "rejected" and turn.exchange.found_no_model:
                continue
            if not (pending.is_disputed_refusal and turn.exchange.accepted):
                distinct.setdefault((rule.slug, pending.finding.fault), pending)
        if distinct:
            self._keep(turn, list(distinct.values()))
        if "unread" in situations or "change" in situations or "evidence" in situations:
            self._count_unclaimed(turn, sum(it.loss.tokens for it in distinct.values() if it.loss))

    def report(self) -> Report:
        """The findings, costliest first."""
        tallies = {key: fold.standing() for key, fold in self._folds.items()}
        verdicts = {key: verdict for key, tally in tallies.items() if (verdict := tally.verdict())}
        dropped = (tally.price() or 0 for key, tally in tallies.items() if key not in verdicts)
        report = Report(unexplained=self._unclaimed + sum(dropped))
        hosts = {key[:2]: key for key in reversed(verdicts)}
        parts: defaultdict[Hashable, list[Tally]] = defaultdict(list)
        for key in sorted(verdicts, key=lambda key: -len(RULES[key[0]].part_of)):
            causes = (slug for slug in RULES[key[0]].part_of if self._hides(slug, key[0]))
            if host := next(filter(None, (hosts.get((slug, key[1])) for slug in causes)), None):
                parts[host] += [tallies[key], *parts.pop(key, ())]
                if verdicts.pop(key) == "error":
                    verdicts[host] = "error"
        report.findings, ignored = choose(
            self._choices, [folded(tallies[key], it, parts[key]) for key, it in verdicts.items()]
        )
        report.findings.sort(key=lambda finding: (finding.rank(), finding.request))
        report.ignored = len(ignored)
        report.unexplained += sum(finding.saves or 0 for finding in ignored)
        return report

    def _hides(self, cause: str, symptom: str) -> bool:
        """A cause that is turned off takes with it what it does between conversations, but no fault within one."""
        return self._choices.allows(cause) or (cause in self._choices.ignore and not RULES[symptom].tags)

    def _behind_the_first(self, turn: Turn) -> Iterator[tuple[Rule, Finding | PendingFinding]]:
        """Changes that begin together have one cause, which the first names. An old or meant one must hide nothing."""
        old = (turn.parent.changed if turn.parent else None) or {}
        first, *later = turn.changes
        # A new model brings other changes with it, so those are meant too.
        is_meant = first.part != "model" and not self._choices.allows(f"{first.part}-changed")
        new = next((change for change in later if change.part not in old), None)
        if new and (is_meant or first.part in old):
            yield from _raised(replace(turn, change=new), ("change",))

    def _placed(self, turn: Turn, rule: Rule, raised: Finding | PendingFinding) -> PendingFinding:
        pending = raised if isinstance(raised, PendingFinding) else PendingFinding(raised)
        place = pending.about or turn.own
        finding = replace(
            _publishable(pending.finding),
            rule=rule.slug,
            effect=pending.effect or rule.effect,
            file=self._file,
            request=place.request,
            line=place.line,
            origin=place.origin,
            agent=place.agent.name if pending.scope is None else "",
        )
        if turn.mode.by_loss and finding.effect == "miss" and turn.is_too_small_to_fail:
            finding = replace(finding, severity="warning")
        # Where the loss does not decide, a tagged rule counts at any size.
        return replace(
            pending, finding=finding, accidental=pending.accidental or bool(rule.tags and not turn.mode.by_loss)
        )

    def _keep(self, turn: Turn, raised: list[PendingFinding]) -> None:
        allowed = [pending.finding for pending in raised if self._choices.allows(pending.finding.rule)]
        own = turn.own
        own.findings = tuple([finding for finding in allowed if finding.request == own.request])
        for pending in raised:
            finding = pending.finding
            if (finding.effect, finding.severity) == ("rejected", "error") and not (
                pending.unless and pending.unless()
            ):
                turn.rejections += (finding,)
            causes = [*allowed, *pending.about.findings] if pending.about else allowed
            if any(_explains(cause, finding) for cause in causes):
                continue
            agent = (pending.about or own).agent
            # A refused request is not remembered, so its agent is known only by name.
            scope = (agent if pending.loss else agent.name) if pending.scope is None else pending.scope
            fold = self._folds[finding.rule, scope, finding.fault]
            fold.add(Occurrence(pending, agent, own.conversation, turn.account.rates))
            if verdict := fold.so_far.verdict():
                so_far = replace(finding, severity=verdict if pending.loss else finding.severity)
                turn.findings += tuple(choose(self._choices, [so_far])[0])

    def _count_unclaimed(self, turn: Turn, claimed: int) -> None:
        """What a kind of fault that nobody foresaw costs still shows in the account."""
        earlier, account = turn.parent or turn.place.source, turn.account
        if earlier is None or not turn.is_warm(earlier) or not account.rates.known or turn.rejections:
            return
        sent = account.size(turn.place.sent_before)
        if turn.parent and all(change.part not in ("model", "messages") for change in turn.changes):
            sent = turn.size_in_parent(len(earlier.prompt.blocks) - 1)
        loss = account.loss(0, sent)
        if loss.billed and loss.tokens - claimed > FEW_DOZEN:
            self._unclaimed += loss.saves * (loss.tokens - claimed) / loss.tokens


def _publishable(finding: Finding) -> Finding:
    """What its pointer says of the user's data moves to the quotes, which only terminals show."""
    public, private = split_at_user_data(finding.pointer)
    if not private:
        return finding
    return replace(finding, pointer=public, character=None, quotes=(("within", readable(private)), *finding.quotes))


def _explains(cause: Finding, symptom: Finding) -> bool:
    """Whether one finding can stand in for another about the same request, without a failure being lost."""
    if cause.rule not in RULES[symptom.rule].yields_to or (cause.severity, symptom.severity) == ("warning", "error"):
        return False
    # A refused marker explains a missing one only where it was meant to be.
    is_refused_marker = cause.effect == "rejected" and symptom.effect == "miss" and cause.reason is None
    return not is_refused_marker or keys(cause.pointer)[:2] == keys(symptom.pointer)[:2]
