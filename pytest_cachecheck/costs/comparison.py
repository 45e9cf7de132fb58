"""What a change does to the cost of a test or a command. Both footprints are priced by today's table."""

from msgspec import Struct

from ..config import Settings
from ..facts import MILLION, PLATFORMS, Prices, model_facts
from ..model import Tariff
from ..model.cache import USUAL_PRICES
from .bill import percent_change
from .footprint import Billing, Footprint, Part
from .reasons import Kind, Rates, cost_of, explain


class Reason(Struct, frozen=True):
    kind: Kind
    dollars: float | None
    percent: float
    """A percentage of the earlier cost."""
    detail: str


class CostChange(Struct, frozen=True, kw_only=True):
    name: str
    before: float | None = None
    """In dollars; None if a model has no price."""
    after: float | None = None
    percent: float | None = None
    """None if a model without a price came or went, so that the two cannot be compared."""
    reasons: list[Reason] = []
    rewrites: list[Part] = []
    """The parts of the cached start that have other words now."""
    unpriced: list[str] = []

    def exceeds(self, limit: float | None) -> bool:
        """What cannot be compared cannot pass."""
        return limit is not None and (self.percent is None or self.percent > limit)

    def rank(self) -> tuple[bool, float, float, str]:
        """For sorting: what has no verdict, then the largest increase first."""
        return self.percent is not None, (self.before or 0) - (self.after or 0), -(self.percent or 0), self.name


def cost_change(name: str, before: Footprint, after: Footprint, settings: Settings) -> CostChange | None:
    """None if nothing moved."""
    old, new, rewrites = before.by_billing(), after.by_billing(), after.reworded_since(before)
    listed = {billing: _prices_and_scale(billing, settings) for billing in old | new}
    unpriced = sorted(billing for billing, (prices, _) in listed.items() if prices is None)
    names = list(map(str, unpriced))
    if new and any(billing not in old or billing not in new for billing in unpriced):
        return CostChange(name=name, rewrites=rewrites, unpriced=names)
    # Dollars cannot be added to tokens, so one missing price puts every model at the usual ratios.
    rates = {
        billing: Rates(prices if prices and not unpriced else USUAL_PRICES, scale)
        for billing, (prices, scale) in listed.items()
    }
    was, now = (sum(cost_of(use, rates[use.billing]) for use in side.models) for side in (before, after))
    steps = explain(old, new, rates)
    if not (was and (steps or rewrites)):
        return None
    return CostChange(
        name=name,
        before=None if unpriced else was,
        after=None if unpriced else now,
        percent=percent_change(was, now),
        reasons=[Reason(it.kind, None if unpriced else it.cost, it.cost / was * 100, it.detail) for it in steps],
        rewrites=rewrites,
        unpriced=names,
    )


def _prices_and_scale(billing: Billing, settings: Settings) -> tuple[Prices | None, float]:
    facts = model_facts(billing.model, PLATFORMS["gateway"], settings.models)  # no platform changes a price
    tariff = Tariff(facts, billing.fast, billing.batch, service_tier=billing.service_tier)
    tokens = (facts.long_prompt or 0) + 1 if billing.long_prompt else 0
    return tariff.prices_for(tokens), facts.scale(MILLION) / MILLION
