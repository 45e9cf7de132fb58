"""The prices that apply to one request, of all that its model has."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from ..facts import FACTS, ModelFacts, Prices
from .exchange import Reply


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
