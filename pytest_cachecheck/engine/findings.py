"""Runs the rules on each request, and sorts what they raise into causes."""

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from ..bounded import keep
from ..conversations.past import PastRequest
from ..conversations.rows import PastRow
from ..model import Effect, Finding, Route
from ..model.pointer import keys, readable, split_at_user_data
from ..rules import ROW_RULES, Grounds, Loss, Refusal, Row, Rule, Turn
from .causes import Cause, Strike
from .choices import ChoicesByFile, choose

_MOST_REFUSED_REQUESTS = 4096


class _FaultyPlace(NamedTuple):
    """Where a request has a fault that is certain whatever it costs."""

    steps: list[str]
    is_a_lost_marker: bool

    def explains(self, finding: Finding) -> bool:
        """Whether the finding is at this place, in it or around it. A lost marker explains an unmarked message."""
        is_for_want_of_a_marker = self.is_a_lost_marker and finding.effect == "miss" and finding.reason is None
        steps = keys(finding.pointer)[: 2 if is_for_want_of_a_marker else None]
        return bool(steps) and steps[: len(self.steps)] == self.steps[: len(steps)]


class _Call(NamedTuple):
    own: PastRequest | PastRow
    parent: PastRequest | PastRow | None
    route: Route


class RuleRunner:
    def __init__(self, choices: ChoicesByFile) -> None:
        self.causes: dict[tuple[Hashable, Hashable], Cause] = {}
        """By whose fault it is, and what there is to mend."""
        self._choices = choices
        self._faulty_places: dict[int, list[_FaultyPlace]] = {}
        """By a request's number."""

    def run(self, turn: Turn, rules: list[Rule]) -> None:
        """Fill in the turn's findings, losses and rejections."""
        raised = [(rule, each) for rule in rules if rule.check for each in rule.check(turn)]
        struck: dict[Cause, Strike] = {}
        # What is certain whatever it costs comes first, since a loss in the same place is only its symptom.
        for rule, each in sorted(raised, key=lambda pair: _turn_in_line(pair[1])):
            if isinstance(each, Loss):
                self._add_loss(_Call(turn.own, turn.parent, turn.prompt.route), rule, each, struck)
            else:
                self._add_refusal(turn, rule, each, struck)
        for strike in sorted(struck.values(), key=attrgetter("finding.rule")):
            self._show_at_once(turn, strike)

    def run_on_row(self, row: Row) -> None:
        call = _Call(row.place.own, row.place.parent, row.route)
        for rule in ROW_RULES:
            for loss in rule.check_row(row) if rule.check_row else ():
                self._add_loss(call, rule, loss, {})

    def _add_refusal(self, turn: Turn, rule: Rule, raised: Finding | Refusal, struck: dict[Cause, Strike]) -> None:
        refusal, own = raised if isinstance(raised, Refusal) else Refusal(raised), turn.own
        finding = self._placed(refusal.finding, rule.slug, own, rule.effect)
        if turn.exchange.refused_cache_field:  # which settles any doubt
            finding = replace(finding, severity="error")
        is_certain = finding.severity == "error"
        if turn.exchange.found_no_model or (turn.exchange.accepted and (refusal is raised or not is_certain)):
            return
        if is_certain and not (refusal.unless and refusal.unless()):
            turn.rejections += (finding,)
        # A refused request is not remembered, so its agent is known only by name.
        cause = self._cause(_Call(own, turn.parent, turn.prompt.route), own.agent.name, (rule.slug, finding.fault))
        says_nothing_new = bool(struck) and not finding.pointer
        if cause in struck or says_nothing_new or self._has_fault_at(own, finding):
            return
        grounds = _unless(refusal.unless, Grounds.CERTAIN if is_certain else Grounds.UNPROVEN)
        struck[cause] = Strike(finding, own.request, own.number, own.time, own.conversation.number, grounds)
        cause.add(struck[cause])
        if is_certain:
            self._note_fault(own, rule, finding)

    def _add_loss(self, call: _Call, rule: Rule, loss: Loss, struck: dict[Cause, Strike]) -> None:
        past = loss.about or call.own
        finding = self._placed(loss.finding, rule.slug, past, "miss", has_agent=loss.scope is None)
        if self._has_fault_at(past, finding):
            return
        owner = past.agent if loss.scope is None else loss.scope
        cause = self._cause(call, owner, loss.mends or (rule.slug, finding.fault))
        cause.agents.update(dict.fromkeys([past.agent, call.own.agent, *filter(None, [loss.shares_with])]))
        strike = Strike(finding, past.request, past.number, past.time, past.conversation.number, loss.grounds)
        strike.repair, strike.least, strike.is_trade_off = loss.repair, loss.least, loss.is_trade_off
        strike.counts_as_turn = call.parent is not None and loss.repair is not None
        cause.add(strike)
        if cause not in struck or loss.grounds is Grounds.DEMANDED:
            struck[cause] = strike
        if loss.repair is None and loss.grounds is Grounds.CERTAIN:
            self._note_fault(past, rule, finding)

    def _show_at_once(self, turn: Turn, strike: Strike) -> None:
        grounds = strike.grounds() if callable(strike.grounds) else strike.grounds
        if grounds <= Grounds.ONE_OFF or strike.least > 1:
            return
        finding = replace(strike.finding, severity="error" if grounds >= Grounds.CERTAIN else "warning")
        chosen = tuple(choose(self._choices(finding.file), [finding])[0])
        if strike.repair is None or grounds is Grounds.DEMANDED:
            turn.findings += chosen
        else:
            turn.losses += chosen

    def _cause(self, call: _Call, owner: Hashable, mends: Hashable) -> Cause:
        if (owner, mends) not in self.causes:
            tokens = (call.parent or call.own).prompt_size
            self.causes[owner, mends] = Cause(is_under_minimum=tokens < (call.route.cache.minimum or 0))
        return self.causes[owner, mends]

    def _placed(
        self, finding: Finding, rule: str, past: PastRequest | PastRow, effect: Effect, *, has_agent: bool = True
    ) -> Finding:
        """What its pointer says of the user's data moves to the quotes, which only terminals show."""
        public, private = split_at_user_data(finding.pointer)
        if private:
            quotes = (("within", readable(private)), *finding.quotes)
            finding = replace(finding, pointer=public, character=None, quotes=quotes)
        return replace(
            finding,
            rule=rule,
            effect=effect,
            file=past.file,
            request=past.request,
            line=past.line,
            origin=past.origin,
            agent=past.agent.name if has_agent else "",
        )

    def _note_fault(self, past: PastRequest | PastRow, rule: Rule, finding: Finding) -> None:
        if self._choices(past.file).allows(rule.slug) and finding.pointer:
            place = _FaultyPlace(keys(finding.pointer), is_a_lost_marker=not rule.tags)
            places = [*self._faulty_places.get(past.number, ()), place]
            keep(self._faulty_places, past.number, places, _MOST_REFUSED_REQUESTS)

    def _has_fault_at(self, past: PastRequest | PastRow, finding: Finding) -> bool:
        return any(place.explains(finding) for place in self._faulty_places.get(past.number, ()))


def _unless(is_cleared: Callable[[], bool] | None, grounds: Grounds) -> Grounds | Callable[[], Grounds]:
    return (lambda: Grounds.CLEARED if is_cleared() else grounds) if is_cleared else grounds


def _turn_in_line(raised: Finding | Refusal | Loss) -> int:
    """Refusals, those that a rule understands first; then the losses that need no price; then the rest."""
    if not isinstance(raised, Loss):
        return int(isinstance(raised, Finding) and not raised.pointer)
    return 2 if raised.repair is None and not callable(raised.grounds) else 3
