"""The recorded prompts under other markers, each version served by a cache of its own."""

from collections import defaultdict

from msgspec import Struct, field
from msgspec.structs import replace

from ..model import CacheModel, CacheRequest, Prompt, Usage
from .bill import Bill, percent_change
from .floor import Floor
from .policies import POLICIES, places_in
from .simulator import Cache, usage


class Sized(Struct, gc=False):
    """A prompt, and how a cache meets it at the sizes that its response showed."""

    prompt: Prompt
    request: CacheRequest

    def with_prompt(self, prompt: Prompt, sizes: list[int] | None = None) -> "Sized":
        """Another version of the request, sent at the same time. Without `sizes`, it has the same blocks."""
        old, request = self.request, CacheRequest.of(prompt, self.request.time, self.request.ready)
        request.sizes = old.sizes if sizes is None else sizes
        request.tokens = old.tokens - sum(old.sizes[-1:]) + sum(request.sizes[-1:])
        return Sized(prompt, request)

    def served_by(self, cache: Cache, *, minimums: bool = True) -> Usage:
        return usage(self.request, cache.serve(self.request, minimums=minimums))


class WhatIfs(Struct):
    """The recorded prompts under other placements, each simulated from an empty cache."""

    recorded: Bill = field(default_factory=Bill)
    policies: dict[str, Bill] = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)
    """Policies that some request's platform or model does not take."""
    floor: float = 0.0
    meaningful: set[str] = field(default_factory=set)
    """Policies that mean something to some request's model."""

    @property
    def not_offered(self) -> set[str]:
        return self.refused | (self.policies.keys() - self.meaningful)

    def extend(self, other: "WhatIfs") -> None:
        self.recorded += other.recorded
        self.policies = {name: self.policies.get(name, Bill()) + bill for name, bill in other.policies.items()}
        self.refused |= other.refused
        self.meaningful |= other.meaningful
        self.floor += other.floor

    @property
    def cheapest(self) -> str | None:
        """None if no model has a price."""
        offered = [name for name in self.policies if name not in self.not_offered]
        if not offered or not self.recorded.priced:
            return None
        return min(offered, key=lambda name: round(self.policies[name].cost, 9))

    @property
    def recommended(self) -> str | None:
        """The cheapest policy, if it saves enough to show."""
        name = self.cheapest
        return name if name and percent_change(self.recorded.cost, self.policies[name].cost) <= -0.05 else None


class SideBySide:
    """The recorded placement, every policy and the floor."""

    def __init__(self) -> None:
        self._what_ifs = WhatIfs(policies={name: Bill() for name in POLICIES})
        self._caches: defaultdict[str | None, Cache] = defaultdict(Cache)
        self._floor = Floor()
        self._routes: set[tuple[CacheModel, bool]] = set()

    def add(self, run: list[Sized]) -> None:
        what_ifs, requests, places = self._what_ifs, [it.request for it in run], [places_in(it.prompt) for it in run]
        what_ifs.recorded += self._bill(None, requests)
        for name, policy in POLICIES.items():
            marks = (policy.breakpoints(it.route.cache, own) for it, own in zip(requests, places, strict=True))
            marked = [
                it if own is None else replace(it, breakpoints=own) for it, own in zip(requests, marks, strict=True)
            ]
            what_ifs.policies[name] += self._bill(name, marked)
        for sized in run:
            what_ifs.floor += self._floor.add(sized.request)
            self._note_route(sized.prompt)

    def finish(self) -> WhatIfs:
        return self._what_ifs

    def _bill(self, policy: str | None, requests: list[CacheRequest]) -> Bill:
        serve, by_prices = self._caches[policy].serve, defaultdict(list)
        for request in requests:
            by_prices[request.route.tariff.prices_for(request.tokens)].append(usage(request, serve(request)))
        return Bill.total(Bill.of_many(usages, prices) for prices, usages in by_prices.items())

    def _note_route(self, prompt: Prompt) -> None:
        """Whether a route takes a policy's markers depends only on which parts the prompt has."""
        model = prompt.route.cache
        if (route := (model, prompt.system_start > 0)) not in self._routes:
            self._routes.add(route)
            self._what_ifs.refused.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
            self._what_ifs.meaningful.update(name for name, policy in POLICIES.items() if policy.applies_to(model))
