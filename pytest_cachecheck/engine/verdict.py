"""One cause in one agent is one finding, however many requests show it. What it loses in all decides its severity."""

from collections import deque
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from ..cache.account import FEW_DOZEN, Rates
from ..conversations.past import Agent, Conversation
from ..model import Finding, Severity
from ..rules import PendingFinding

_SEVERAL = 3
_THOUSANDS = 3000
_NOTABLE_SHARE = 0.02
"""Of an agent's bill. A loss that is spread thinner is not worth a change to the builder."""
_MOST_UNSETTLED = 20_000


class Occurrence(Struct, frozen=True):
    pending: PendingFinding
    agent: Agent
    conversation: Conversation
    rates: Rates


class Tally(Struct):
    """The occurrences that stand."""

    first: Occurrence | None = None
    requests: list[int] = []
    conversations: set[Conversation] = set()
    tokens: int = 0
    worth: float = 0.0
    """Dollars, as if every prompt were over the minimum and had a price. It decides whether the fix pays."""
    saves: float = 0.0
    may_fail: bool = False
    recurs: bool = False
    is_serious: bool = False
    """It counts at any size."""
    breaks: bool = False
    least: int = 1 << 30
    is_one_switch: bool = True
    """All of its conversations left one setup for one other, and none used the first again: a deployment."""

    def add(self, occurrence: Occurrence) -> None:
        pending, loss, conversation = occurrence.pending, occurrence.pending.loss, occurrence.conversation
        if loss:
            self.tokens += loss.tokens
            self.worth += loss.saves
            self.saves += loss.saves * loss.billed
            if not loss.tokens and loss.saves <= 0 and not pending.accidental:
                return  # only a cost of the fix
        finding = pending.finding
        if self.first is None or finding.request < self.first.pending.finding.request:
            self.first = occurrence
        first = self.first.pending
        self.is_one_switch &= bool(
            pending.switch
            and first.switch
            and pending.switch[:2] == first.switch[:2]
            and pending.switch[2] < first.finding.request
        )
        self.requests.append(finding.request)
        self.least = min(self.least, pending.least)
        self.may_fail |= finding.severity == "error"
        self.breaks |= pending.breaks
        self.recurs |= conversation in self.conversations
        self.is_serious |= pending.accidental or (self.recurs and conversation.marked and finding.severity == "error")
        self.conversations.add(conversation)

    def verdict(self) -> Severity | None:
        """The table of docs/verdicts.md."""
        if self.first is None or len(self.requests) < self.least:
            return None
        pending = self.first.pending
        is_deployment = self.is_one_switch and len(self.conversations) >= _SEVERAL and not pending.accidental
        may_be_meant = is_deployment or (pending.may_be_meant and pending.may_be_meant())
        worst: Severity = "error" if self.may_fail and not may_be_meant else "warning"
        if pending.loss is None or pending.accidental:
            return worst
        # The recording ends before its last write can be read, which must not excuse a habit.
        if self.worth <= self._fix_costs(open_ended=len(self.requests) > 1):
            return None
        if self.is_serious or self.breaks:
            return worst
        if self.worth < _NOTABLE_SHARE * self.first.agent.bill * self.first.rates.input or 0 < self.tokens <= FEW_DOZEN:
            return None
        return worst if self.tokens >= _THOUSANDS else "warning"

    def _fix_costs(self, *, open_ended: bool) -> float:
        costs: Callable[[bool], float] | None = self.first.pending.fix_costs if self.first else None
        return costs(open_ended) if costs else 0.0

    def price(self) -> float | None:
        if self.first is None or self.first.pending.loss is None or not self.first.rates.known:
            return None
        saves = self.saves - self._fix_costs(open_ended=False)
        return max(saves if saves > 0 else self.saves - self._fix_costs(open_ended=True), 0.0)


class Fold:
    """The occurrences of one cause. Later requests can still clear some of them."""

    def __init__(self) -> None:
        self.so_far = Tally()
        """As if none were ever cleared."""
        self._settled = Tally()
        self._unsettled: deque[Occurrence] = deque()

    def add(self, occurrence: Occurrence) -> None:
        self.so_far.add(occurrence)
        if occurrence.pending.unless is None:
            self._settled.add(occurrence)
            return
        self._unsettled.append(occurrence)
        if len(self._unsettled) > _MOST_UNSETTLED:  # the oldest has had its chance
            _settle(self._unsettled.popleft(), self._settled)

    def standing(self) -> Tally:
        settled = self._settled
        tally = replace(settled, requests=list(settled.requests), conversations=set(settled.conversations))
        for occurrence in self._unsettled:
            _settle(occurrence, tally)
        return tally


def _settle(occurrence: Occurrence, tally: Tally) -> None:
    pending = occurrence.pending
    if pending.unless and pending.unless():
        tally.worth -= pending.if_cleared
        tally.saves -= pending.if_cleared
    else:
        tally.add(occurrence)


def folded(tally: Tally, severity: Severity, parts: list[Tally]) -> Finding:
    """The first occurrence, with the loss of all. `parts` are other causes that its fix mends too."""
    assert tally.first is not None
    first, price = tally.first.pending.finding, tally.price()
    requests = {request for it in (tally, *parts) for request in it.requests}
    return replace(
        first,
        severity=severity,
        also=tuple(sorted(request for request in requests if request > first.request)),
        tokens_lost=sum(it.tokens for it in (tally, *parts)) if tally.first.pending.loss else None,
        saves=None if price is None else round(price + sum(part.price() or 0 for part in parts), 9),
    )
