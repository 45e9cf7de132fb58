"""Other versions of the recorded requests, each served by a cache of its own."""

from collections import defaultdict
from copy import deepcopy
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from ..cache.models import CacheModel
from ..cache.simulator import Cache, usage
from ..model import Breakpoint, Prompt, Usage
from .floor import Floor
from .money import Bill
from .policies import POLICIES, Places, places_in, with_breakpoints
from .result import WhatIfs

_AS_RECORDED = ""
_NAMES = (_AS_RECORDED, *POLICIES)
_Placement: TypeAlias = tuple[Breakpoint, ...] | None
"""None for the one that was recorded."""


class Sized(Struct, gc=False):
    """A request as a cache meets it."""

    prompt: Prompt
    sizes: list[int]
    """Of the prefix that ends with each block."""
    total: int
    time: float | None = None
    ready: float | None = None
    sent: int | None = None
    """If it is known: the last block of the longest start that the cache has met before."""

    def served_by(self, cache: Cache, points: _Placement = None, *, minimums: bool = True) -> Usage:
        if points == ():
            return Usage(self.total)
        prompt, size = with_breakpoints(self.prompt, points), self.sizes.__getitem__
        outcome = cache.peek(prompt, self.time, size if minimums else None, self.sent)
        cache.commit(prompt, self.time, outcome, self.ready)
        return usage(prompt, outcome, size, self.total)


class _Lane(Struct):
    """Placements that have agreed on every request so far, and so have one cache and one bill."""

    names: list[str]
    cache: Cache
    bill: Bill


class SideBySide:
    """The recorded placement, every policy and the floor."""

    def __init__(self) -> None:
        self._lanes = [_Lane(list(_NAMES), Cache(), Bill())]
        self._floor, self._least = Floor(), 0.0
        self._routes: set[tuple[CacheModel, bool]] = set()
        self._refused: set[str] = set()
        self._meaningful: set[str] = set()

    def add(self, run: list[Sized]) -> None:
        if not run:
            return
        placements = dict(zip(_NAMES, zip(*map(self._placements_of, run), strict=True), strict=True))
        by_prices = defaultdict(list)
        for position, it in enumerate(run):
            by_prices[it.prompt.route.tariff.prices_for(it.total)].append(position)
        for lane in self._lanes:  # which grows as placements part ways
            cache, points = lane.cache, placements[lane.names[0]]
            if leaving := [name for name in lane.names if placements[name] != points]:
                lane.names = [name for name in lane.names if name not in leaving]
                self._lanes.append(_Lane(leaving, deepcopy(cache), lane.bill))
            usages = [it.served_by(cache, own) for it, own in zip(run, points, strict=True)]
            for prices, positions in by_prices.items():
                lane.bill += Bill.of_many([usages[position] for position in positions], prices)
        for it in run:
            self._least += self._floor.add(it.prompt, it.time, it.sizes, it.total)

    def finish(self) -> WhatIfs:
        bills = {name: lane.bill for lane in self._lanes for name in lane.names}
        policies = {name: bills[name] for name in POLICIES}
        return WhatIfs(bills[_AS_RECORDED], policies, self._refused, self._least, self._meaningful)

    def _placements_of(self, request: Sized) -> list[_Placement]:
        prompt, model = request.prompt, request.prompt.route.cache
        # Whether a route takes a policy's markers depends only on which parts the prompt has.
        if (route := (model, prompt.system_start > 0)) not in self._routes:
            self._routes.add(route)
            self._refused.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
            self._meaningful.update(name for name, policy in POLICIES.items() if policy.applies_to(model))
        return _placements(model, places_in(prompt), None if prompt.held_marker else prompt.breakpoints)


@lru_cache(maxsize=1024)
def _placements(model: CacheModel, places: Places, recorded: tuple[Breakpoint, ...] | None) -> list[_Placement]:
    """One for each of `_NAMES`. Where in the body a marker was written makes no difference to a cache."""
    same = recorded and tuple(Breakpoint(it.index, it.ttl, automatic=it.automatic) for it in recorded)
    chosen = (policy.breakpoints(model, places) for policy in POLICIES.values())
    return [None, *(None if points == same else points for points in chosen)]
