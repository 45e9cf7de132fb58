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
    """The recorded placement, every policy and the floor, for each group of requests."""

    def __init__(self) -> None:
        self._what_ifs = defaultdict[str, WhatIfs](lambda: WhatIfs(policies={name: Bill() for name in POLICIES}))
        self._caches: defaultdict[str | None, Cache] = defaultdict(Cache)
        self._floor = Floor()
        self._routes: set[tuple[str, CacheModel, bool]] = set()

    def add(self, run: list[tuple[str, Sized]]) -> None:
        groups, requests = [group for group, _ in run], [sized.request for _, sized in run]
        places = [places_in(sized.prompt) for _, sized in run]
        for group, bill in self._bills(None, groups, requests):
            self._what_ifs[group].recorded += bill
        for name, policy in POLICIES.items():
            marks = (policy.breakpoints(it.route.cache, own) for it, own in zip(requests, places, strict=True))
            marked = [
                it if own is None else replace(it, breakpoints=own) for it, own in zip(requests, marks, strict=True)
            ]
            for group, bill in self._bills(name, groups, marked):
                self._what_ifs[group].policies[name] += bill
        for group, sized in run:
            self._what_ifs[group].floor += self._floor.add(sized.request)
            self._note_route(group, sized.prompt)

    def finish(self) -> dict[str, WhatIfs]:
        return dict(self._what_ifs)

    def _bills(self, policy: str | None, groups: list[str], requests: list[CacheRequest]) -> list[tuple[str, Bill]]:
        serve, usages = self._caches[policy].serve, defaultdict(list)
        for group, request in zip(groups, requests, strict=True):
            usages[group, request.route.tariff.prices_for(request.tokens)].append(usage(request, serve(request)))
        return [(group, Bill.of_many(some, prices)) for (group, prices), some in usages.items()]

    def _note_route(self, group: str, prompt: Prompt) -> None:
        """Whether a route takes a policy's markers depends only on which parts the prompt has."""
        model, what_ifs = prompt.route.cache, self._what_ifs[group]
        if (route := (group, model, prompt.system_start > 0)) not in self._routes:
            self._routes.add(route)
            what_ifs.refused.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
            what_ifs.meaningful.update(name for name, policy in POLICIES.items() if policy.applies_to(model))
