"""What a call is charged. Findings, `replay` and rows of bare usage all take their prices from here."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..facts import FACTS, ModelFacts, Prices
from ..model import Prompt, Reply, Usage


class Tariff(Struct, frozen=True):
    """A model's prices, as one request asks to be served."""

    model: ModelFacts
    fast: bool = False
    batch: bool = False
    model_named: Callable[[str], ModelFacts] | None = None
    """For the other models that the provider may call on its behalf."""
    service_tier: str = ""
    summed: bool = False
    """The counts add up several calls, so their size does not show a long prompt."""

    def prices_for(self, prompt_tokens: int) -> Prices | None:
        """None if they are not known."""
        model = self.model.in_fast_mode() if self.fast else self.model
        is_long = model.long_prompt is not None and prompt_tokens > model.long_prompt and not self.summed
        prices = model.long_prices if is_long and model.long_prices else model.prices
        if not (prices and (self.batch or self.service_tier)):
            return prices
        factor = FACTS.batch_factor if self.batch else model.tier_factor(self.service_tier)
        return prices.times(factor) if factor else None

    def as_served(self, reply: Reply | None) -> "Tariff":
        """What the response says outranks what the request asked for."""
        if reply is None:
            return self
        fast = self.fast if reply.fast is None else reply.fast
        tier = self.service_tier if reply.service_tier is None else reply.service_tier
        if fast == self.fast and tier == self.service_tier and not reply.summed:
            return self
        return replace(self, fast=fast, batch=self.batch or tier == "batch", service_tier=tier, summed=reply.summed)

    def for_model(self, name: str) -> "Tariff":
        if not name or self.model_named is None or (other := self.model_named(name)).id == self.model.id:
            return self
        return replace(self, model=other, fast=False)


class Charge(NamedTuple):
    usage: Usage
    tariff: Tariff


def charges(tariff: Tariff, reply: Reply, prompt: Prompt | None = None) -> list[Charge]:
    """One for each time that a model ran. The top-level usage leaves out compaction and advisors."""
    tariff = tariff.as_served(reply)
    if reply.iterations:
        return [Charge(step.usage, tariff.for_model(step.model)) for step in reply.iterations]
    if reply.usage is None:
        return []
    # Some dialects do not say for how long they wrote. What the server writes after its own tools never lasts an hour.
    if prompt and reply.usage.cache_write and not (reply.splits_writes or reply.iterated) and _asks_for_long(prompt):
        return [Charge(replace(reply.usage, cache_write_1h=reply.usage.cache_write), tariff)]
    return [Charge(reply.usage, tariff)]


def _asks_for_long(prompt: Prompt) -> bool:
    return {point.ttl for point in prompt.breakpoints} == {prompt.route.cache.long_ttl}
