"""Other versions of the recorded requests, each served by a cache of its own."""

from copy import deepcopy
from typing import NamedTuple

from msgspec.structs import replace

from ..cache.simulator import Cache, usage
from ..model import Exchange, Prompt
from ..rules import Turn
from .floor import Floor
from .money import Bill
from .policies import POLICIES, Policy
from .result import WhatIfs

_AS_RECORDED = ""


class Sized(NamedTuple):
    prompt: Prompt
    sizes: list[int]
    """Of the prefix that ends with each block."""
    tail: int

    @property
    def total(self) -> int:
        return (self.sizes[-1] if self.sizes else 0) + self.tail

    def under(self, policy: Policy) -> "Sized":
        return Sized(policy.apply(self.prompt), self.sizes, self.tail)

    def served_by(self, cache: Cache, exchange: Exchange, *, minimums: bool = True) -> Bill:
        size = self.sizes.__getitem__
        outcome = cache.serve(self.prompt, exchange.time, size=size if minimums else None, ready=exchange.ready)
        return Bill.of(usage(self.prompt, outcome, size, self.total), self.prompt.route.tariff)


class _Lane:
    """Placements that have agreed on every request so far, and so have one cache and one bill."""

    def __init__(self, names: list[str], cache: Cache, bill: Bill) -> None:
        self.names, self.cache, self.bill = names, cache, bill


class SideBySide:
    """The recorded placement, every policy and the floor."""

    def __init__(self) -> None:
        self._lanes = [_Lane([_AS_RECORDED, *POLICIES], Cache(), Bill())]
        self._floor, self._least = Floor(), 0.0
        self._outlines: set[object] = set()
        self._refused: set[str] = set()
        self._meaningful: set[str] = set()

    def add(self, turn: Turn, request: Sized) -> None:
        prompt, exchange = request.prompt, turn.exchange
        for lane in self._lanes:  # which grows as placements part ways
            name = lane.names[0]
            placed = request if name == _AS_RECORDED else request.under(POLICIES[name])
            if len(lane.names) > 1:
                self._split(lane, prompt, _marks(placed.prompt))
            lane.bill += placed.served_by(lane.cache, exchange)
        # Whether a route takes a policy's markers depends only on which parts the prompt has.
        outline = prompt.route.platform.name, prompt.route.model, prompt.route.dialect, prompt.system_start > 0
        if outline not in self._outlines:
            self._outlines.add(outline)
            self._refused.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
            self._meaningful |= {name for name, policy in POLICIES.items() if policy.applies_to(prompt)}
        self._least += self._floor.add(prompt, exchange.time, request.sizes, request.total)

    def finish(self) -> WhatIfs:
        bills = {name: lane.bill for lane in self._lanes for name in lane.names}
        policies = {name: bills[name] for name in POLICIES}
        return WhatIfs(bills[_AS_RECORDED], policies, self._refused, self._least, self._meaningful)

    def _split(self, lane: _Lane, prompt: Prompt, marks: object) -> None:
        if leaving := [name for name in lane.names[1:] if _marks(POLICIES[name].apply(prompt)) != marks]:
            lane.names = [name for name in lane.names if name not in leaving]
            self._lanes.append(_Lane(leaving, deepcopy(lane.cache), lane.bill))


def _marks(prompt: Prompt) -> object:
    """All of a prompt that a cache can see: not where in the body a marker was written."""
    return [(point.index, point.ttl, point.automatic) for point in prompt.breakpoints], replace(prompt, breakpoints=())
