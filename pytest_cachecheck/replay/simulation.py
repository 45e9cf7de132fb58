"""Other versions of the recorded requests, each served by a cache of its own."""

from typing import NamedTuple

from ..cache.simulator import Cache, usage
from ..model import Exchange, Prompt
from ..rules import Turn
from .floor import Floor
from .money import Bill
from .policies import POLICIES, Policy
from .result import WhatIfs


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
        return Bill.of(usage(outcome, size, self.total), self.prompt.route.tariff)


class SideBySide:
    """The recorded placement, every policy and the floor."""

    def __init__(self) -> None:
        self.result = WhatIfs(policies={name: Bill() for name in POLICIES})
        self._as_recorded = Cache()
        self._caches = [(policy, Cache()) for policy in POLICIES.values()]
        self._floor = Floor()
        self._outlines: set[object] = set()

    def add(self, turn: Turn, request: Sized) -> None:
        result, time = self.result, turn.exchange.time
        recorded = request.served_by(self._as_recorded, turn.exchange)
        result.recorded += recorded
        for policy, cache in self._caches:
            result.policies[policy.name] += request.under(policy).served_by(cache, turn.exchange)
        # Whether a route takes a policy's markers depends only on which parts the prompt has.
        prompt = request.prompt
        outline = prompt.route.platform.name, prompt.route.model, prompt.route.dialect, prompt.system_start > 0
        if outline not in self._outlines:
            self._outlines.add(outline)
            result.not_offered.update(name for name, policy in POLICIES.items() if not policy.offered(prompt))
        result.floor += self._floor.add(request.prompt, time, request.sizes, request.total)
