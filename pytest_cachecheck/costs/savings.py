"""Prices each fix by making it: the traffic is served again with the fixes added one by one, and the bill falls."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ..model import Share
from .ledger import Traffic
from .repairs import Repair, Stage, repaired
from .serving import Served

_ROUNDING = 1e-9
"""A share of the bill that sums of floats can be off by."""


class Saving(Struct, frozen=True):
    dollars: float | None
    """None if a model has no price."""
    tokens: int
    """No longer paid for again."""
    share: float
    """The saving over the bill or, so that no fault hides behind a larger one, over the bill with only this fault."""
    needs: tuple[int, ...] = ()
    """The positions of the fixes that it shares its price with, since they pay only together."""


class Pricing:
    """Some fixes for one agent's traffic. A fix is the repairs for one cause, and is known by its position."""

    def __init__(self, traffic: Traffic, fixes: Sequence[Sequence[Repair]], *, lifted: bool) -> None:
        self._traffic = traffic
        self._fixes = fixes
        self._lifted = lifted
        self._versions: dict[frozenset[int], Served] = {}
        self._paying = self._without_needless(sorted(range(len(fixes)), key=self._stage_of))

    @property
    def as_sent(self) -> Served:
        return self._served(())

    @property
    def as_repaired(self) -> Served:
        """A fix may pay only by a read that the recording ends too soon to show. Then the bill does not fall."""
        return min(self._served(self._paying), self.as_sent, key=attrgetter("dollars"))

    def savings(self) -> dict[int, Saving]:
        """For each fix that pays. One that would pay but for minimum sizes or a warm cache saves no dollars."""
        savings: dict[int, Saving] = {}
        waiting: list[int] = []
        for fix in self._paying:
            # A fix that saves nothing yet waits for the later one that it needs.
            made, waiting = list(savings), [*waiting, fix]
            together = waiting if fix == self._paying[-1] else self._without_needless(waiting, made)
            if together and (
                fix == self._paying[-1] or self._served(made + together).dollars < self._served(made).dollars
            ):
                savings |= self._shared_out(together, made)
                waiting = [it for it in waiting if it not in together]
        return self._if_lifted(savings) | savings

    def shares(self, one_offs: Container[int]) -> Iterator[tuple[int, Share]]:
        """By each request's number: what it costs once every fix is made, and how much of that it had to.

        What a request still pays again is a one-off only if its cause is known.
        """
        before, after = self.as_sent, self.as_repaired
        for number, simulated, cost in zip(after.numbers, before.costs, after.costs, strict=True):
            repaid = after.repaid.get(number, 0.0)
            is_one_off = number in one_offs or number in after.lapsed
            yield number, Share(simulated, cost - repaid, repaid * is_one_off, repaid * (not is_one_off))

    def _if_lifted(self, savings: dict[int, Saving]) -> dict[int, Saving]:
        # How long to keep an entry is a question only for prompts that are long enough to have one.
        others = [at for at in range(len(self._fixes)) if at in savings or self._stage_of(at) != Stage.LIFETIMES]
        lifting_matters = any(version.lifting_matters for version in self._versions.values())
        if self._lifted or len(others) == len(savings) or not lifting_matters:
            return {}
        lifted = Pricing(self._traffic, [self._fixes[at] for at in others], lifted=True).savings()
        return {others[at]: replace(it, dollars=it.dollars and 0.0, needs=()) for at, it in lifted.items()}

    def _stage_of(self, fix: int) -> Stage:
        return min(repair.stage for repair in self._fixes[fix])

    def _served(self, fixes: Iterable[int]) -> Served:
        if (key := frozenset(fixes)) not in self._versions:
            repairs = chain.from_iterable(self._fixes[fix] for fix in sorted(key))
            self._versions[key] = Served(repaired(self._traffic, repairs), lifted=self._lifted)
        return self._versions[key]

    def _worth(self, fix: int, among: Sequence[int]) -> float:
        """What leaving out this one fix would cost."""
        without, whole = self._served(it for it in among if it != fix), self._served(among)
        # The recording ends before its last write can be read, which must not excuse a fault that recurs.
        last_write = whole.last_premium - without.last_premium if len(self._fixes[fix]) > 1 else 0
        return without.dollars - whole.dollars + max(last_write, 0)

    def _without_needless(self, fixes: list[int], made: Sequence[int] = ()) -> list[int]:
        """Of two fixes that mend the same loss, the earlier stays."""
        while True:
            least = self.as_sent.dollars * _ROUNDING
            needless = (fix for fix in reversed(fixes) if self._worth(fix, [*made, *fixes]) <= least)
            if (dropped := next(needless, None)) is None:
                return fixes
            fixes = [fix for fix in fixes if fix != dropped]

    def _shared_out(self, together: list[int], made: list[int]) -> dict[int, Saving]:
        """The fall in the bill when these fixes join those made, in proportion to what each of them is worth."""
        before, after = self._served(made), self._served(made + together)
        fall, tokens = max(before.dollars - after.dollars, 0), max(before.unread_tokens - after.unread_tokens, 0)
        worths = {fix: self._worth(fix, made + together) for fix in together}
        savings = {}
        for fix in together:
            part, at_last = worths[fix] / sum(worths.values()), self._worth(fix, self._paying)
            share = max(fall * part / self.as_sent.dollars, at_last / (self.as_repaired.dollars + at_last))
            dollars = round(fall * part, 9) if after.is_priced else None
            savings[fix] = Saving(dollars, round(tokens * part), share, tuple(it for it in together if it != fix))
        return savings
