"""What a rule is given of a call whose prompt the log does not show, and what the rules about such rows share."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from ..conversations.rows import FEWEST_IN_A_STREAK, PastRow, RowPlace, is_a_conversation
from ..costs.repairs.serving import ServeIntact
from ..costs.simulator import Outcome
from ..model import Exchange, Finding, Prompt, RequestRecord, Route, Usage
from ..model.estimate import FEW_DOZEN, USUAL_MINIMUM
from ._raised import Grounds, Loss

_CHANGED_BY_EVENT = {"compaction": "messages", "model": "model", "thinking": "parameters"}


class Row(Struct):
    exchange: Exchange
    route: Route
    record: RequestRecord
    place: RowPlace
    prompt: Prompt | None
    """What little of it the log shows."""
    is_telling: bool = False
    """The row's counts are those of one prompt, in a cache that promises its hits."""
    sizes: Sequence[int] = ()
    """The sizes of the prefixes that the row's counts show."""
    outcome: Outcome = Outcome(-1)
    """What the simulated cache does with the row."""

    @property
    def used(self) -> Usage:
        return self.place.own.recorded

    @property
    def least_size(self) -> int:
        """The smallest loss that counts alone can vouch for."""
        return max(self.route.cache.minimum or 0, USUAL_MINIMUM)

    @property
    def lost(self) -> int:
        """The tokens that its parent had cached, and that it paid for again."""
        parent = self.place.parent
        if parent is None or not self.is_telling:
            return 0
        return max(min(parent.recorded.cached, self.used.prompt) - self.used.cache_read, 0)

    @property
    def reason(self) -> str:
        """What changed, in the words of the provider's diagnostics, if the provider or the log says."""
        logged = (f"{part}_changed" for event, part in _CHANGED_BY_EVENT.items() if event in self.exchange.events)
        diagnosed = self.exchange.reply.miss_reason if self.exchange.reply else ""
        return next(logged, diagnosed if diagnosed.endswith("_changed") else "")

    @property
    def is_collapse(self) -> bool:
        return self.lost > self.least_size and "compaction" not in self.exchange.events

    @property
    def is_healthy(self) -> bool:
        """Then no rule need look at it."""
        parent = self.place.parent
        is_resent = parent and (self.lost or parent.recorded.input > FEW_DOZEN)
        return not (is_resent or self.outcome.lapse or self.place.streak.rows >= FEWEST_IN_A_STREAK)

    def if_a_conversation(self, grounds: Grounds) -> Callable[[], Grounds]:
        growths = self.place.growth, self.place.agents_rows.growth
        return lambda: grounds if is_a_conversation(*growths) else Grounds.CLEARED

    def unread_openings(self, grounds: Grounds) -> Iterator[tuple[PastRow, Callable[[], Grounds]]]:
        """The openings in a streak that has become long enough. A longer read within their lifetime clears them."""
        streak, life = self.place.streak, self.route.cache.shortest_life

        def in_hindsight(row: PastRow) -> Callable[[], Grounds]:
            def ask() -> Grounds:
                reader = streak.ended_by
                may_be_read = reader and (reader.time is None or row.time is None or reader.time - row.time <= life)
                return Grounds.CLEARED if may_be_read or row.next_turn else grounds

            return ask

        # A row that reads more than the shared start continues something, whether or not a session says what.
        if streak.rows >= FEWEST_IN_A_STREAK and streak.read <= self.place.agents_rows.shared_start:
            rows = streak.latest if streak.rows == FEWEST_IN_A_STREAK else [self.place.own]
            yield from ((row, in_hindsight(row)) for row in rows if row.opens)


def loss_for_reason(row: Row, reason: str, what: str, fix: str) -> Iterator[Loss]:
    """The miss, if this is the reason that the provider or the log gives for it."""
    if row.reason != reason or not row.lost or row.place.parent is None:
        return
    events = row.exchange.events
    # What a session's log announces, its user chose to do.
    grounds = Grounds.ONE_OFF if "compaction" in events else Grounds.GUESS if events else Grounds.CERTAIN
    message = f"{'the log' if events else 'the provider'} says that {what}, and the history was paid for again"
    finding = Finding(reason=reason, message=message, fix=fix)
    yield Loss(finding, ServeIntact(row.place.own.number), grounds, shares_with=row.place.parent.agent)
