"""One cause in one agent is one finding, however many requests show it."""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from ..conversations.past import Agent
from ..costs.repairs import Repair, Stage
from ..model import Finding
from ..rules import Grounds
from .choices import ChoicesByFile
from .verdict import MAY_BE_MEANT


class Strike(Struct, gc=False):
    """One request that shows a cause."""

    finding: Finding
    """This strike's own, or an earlier strike's under the same rule where that one is sure to be shown instead."""
    request: int
    """The request's position in its file."""
    number: int
    """The request's position in the audit."""
    time: float | None
    conversation: int
    grounds: Grounds | Callable[[], Grounds]
    repair: Repair | None = None
    least: int = 1
    counts_as_turn: bool = False
    """The request continues a conversation, as opposed to opening one."""
    is_trade_off: bool = False

    @property
    def precedence(self) -> tuple[bool, int, bool]:
        """Of the rules that see one cause, a demand names it, or else the one whose repair comes first."""
        stage = self.repair.stage if self.repair else max(Stage) + 1
        return self.grounds is not Grounds.DEMANDED, stage, not self.counts_as_turn


class Cause:
    def __init__(self, *, is_under_minimum: bool) -> None:
        self.is_under_minimum = is_under_minimum
        """The first prompt that it struck is too short to cache."""
        self.agents: dict[Agent, None] = {}
        """Whose requests a repair concerns, in the order in which they came."""
        self._strikes: list[Strike] = []
        self._shown: dict[tuple[str, object], Finding] = {}

    def add(self, strike: Strike) -> None:
        kind = strike.finding.rule, strike.precedence
        if kind in self._shown and strike.finding.tokens_lost is None:
            # Or else a fault on every request would fill the memory with words that nobody is shown.
            strike = replace(strike, finding=self._shown[kind])
        elif not callable(strike.grounds) and strike.grounds > Grounds.ONE_OFF:
            self._shown[kind] = strike.finding
        self._strikes.append(strike)

    def settled(self) -> "SettledCause":
        """As the requests so far leave it."""
        strikes = [replace(it, grounds=it.grounds()) if callable(it.grounds) else it for it in self._strikes]
        strikes = [strike for strike in strikes if strike.grounds is not Grounds.CLEARED]
        times_struck = Counter(conversation for conversation, _ in {(it.conversation, it.number) for it in strikes})
        standing, one_offs = [], []
        for strike in strikes:
            if strike.grounds is not Grounds.ONE_OFF:
                standing.append(strike)
            elif times_struck[strike.conversation] > MAY_BE_MEANT:
                standing.append(replace(strike, grounds=Grounds.CERTAIN))
            else:
                one_offs.append(strike.number)
        is_enough = any(len(standing) >= strike.least for strike in standing)
        return SettledCause(self, standing if is_enough else [], one_offs)


class SettledCause(Struct, frozen=True, eq=False):
    cause: Cause
    strikes: list[Strike]
    """The strikes that still stand after the last request."""
    one_offs: list[int]
    """The numbers of the requests on which there was nothing to mend."""

    @property
    def repairs(self) -> list[Repair]:
        return [strike.repair for strike in self.strikes if strike.repair]

    @property
    def grounds(self) -> Grounds:
        return max(strike.grounds for strike in self.strikes if not callable(strike.grounds))

    @property
    def changes_setup(self) -> bool:
        return any(Stage.TOOLS <= repair.stage <= Stage.PARAMETERS for repair in self.repairs)

    @property
    def struck_requests(self) -> int:
        return len({strike.number for strike in self.strikes})

    @property
    def is_trade_off(self) -> bool:
        return all(strike.is_trade_off for strike in self.strikes if strike.counts_as_turn)

    @property
    def struck_turns(self) -> int:
        return len({strike.number for strike in self.strikes if strike.counts_as_turn})

    def finding(self, choices: ChoicesByFile) -> Finding:
        """The first occurrence, with the later ones.

        A rule that is turned off takes with it what its cause does between conversations, but no fault within one.
        """
        within = [it for it in self.strikes if it.counts_as_turn or it.grounds is Grounds.DEMANDED] or self.strikes
        allowed = [it for it in within if choices(it.finding.file).allows(it.finding.rule)] or within
        first = min(allowed, key=lambda strike: (strike.precedence, strike.number))
        later = {strike.request for strike in self.strikes if strike.number > first.number} - {first.request}
        counted = [it.finding.tokens_lost for it in self.strikes if it.finding.tokens_lost is not None]
        began = None if first.time is None else datetime.fromtimestamp(first.time, UTC).isoformat()
        tokens_lost = sum(counted) if counted else None
        return replace(first.finding, also=tuple(sorted(later)), tokens_lost=tokens_lost, began=began)
