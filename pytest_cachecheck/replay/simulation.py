"""Other versions of the recorded requests, each served by a cache of its own."""

from copy import deepcopy
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from ..cache.models import CacheModel
from ..cache.simulator import Cache, usage
from ..model import Breakpoint, Prompt, Usage
from .floor import Floor
from .money import Meter
from .policies import POLICIES, Places, places_in, with_breakpoints
from .result import WhatIfs

_AS_RECORDED = ""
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
    meter: Meter


class SideBySide:
    """The recorded placement, every policy and the floor."""

    def __init__(self) -> None:
        self._lanes = [_Lane([_AS_RECORDED, *POLICIES], Cache(), Meter())]
        self._floor, self._least = Floor(), 0.0
        self._routes: set[tuple[CacheModel, bool]] = set()
        self._refused: set[str] = set()
        self._meaningful: set[str] = set()

    def add(self, request: Sized) -> None:
        prompt, model = request.prompt, request.prompt.route.cache
        placements = _placements(model, places_in(prompt), None if prompt.held_marker else prompt.breakpoints)
        prices = prompt.route.tariff.prices_for(request.total)
        for lane in self._lanes:  # which grows as placements part ways
            points = placements[lane.names[0]]
            if len(lane.names) > 1:
                self._split(lane, placements)
            lane.meter.add(request.served_by(lane.cache, points), prices)
        # Whether a route takes a policy's markers depends only on which parts the prompt has.
        if (route := (model, prompt.system_start > 0)) not in self._routes:
            self._routes.add(route)
            self._refused.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
            self._meaningful.update(name for name, policy in POLICIES.items() if policy.applies_to(model))
        self._least += self._floor.add(prompt, request.time, request.sizes, request.total)

    def finish(self) -> WhatIfs:
        bills = {name: lane.meter.bill() for lane in self._lanes for name in lane.names}
        policies = {name: bills[name] for name in POLICIES}
        return WhatIfs(bills[_AS_RECORDED], policies, self._refused, self._least, self._meaningful)

    def _split(self, lane: _Lane, placements: dict[str, _Placement]) -> None:
        """Those of its placements that now differ from the first go on in a copy of it."""
        points = placements[lane.names[0]]
        if leaving := [name for name in lane.names if placements[name] != points]:
            lane.names = [name for name in lane.names if name not in leaving]
            self._lanes.append(_Lane(leaving, deepcopy(lane.cache), deepcopy(lane.meter)))


@lru_cache(maxsize=1024)
def _placements(model: CacheModel, places: Places, recorded: tuple[Breakpoint, ...] | None) -> dict[str, _Placement]:
    """By name. Where in the body a marker was written makes no difference to a cache."""
    same = recorded and tuple(Breakpoint(it.index, it.ttl, automatic=it.automatic) for it in recorded)
    chosen = {name: policy.breakpoints(model, places) for name, policy in POLICIES.items()}
    return {_AS_RECORDED: None} | {name: None if points == same else points for name, points in chosen.items()}
