"""Tokens into dollars. A model without a price is counted in tokens and never given one."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ..cache.pricing import Charge, Tariff
from ..facts import MILLION, Prices
from ..model import Usage

NOTHING = Usage()


def prompt_cost(usage: Usage, prices: Prices) -> float:
    """Dollars for the prompt. Output is left out, since no marker changes it."""
    return (
        usage.input * prices.input
        + usage.cache_read * prices.read
        + (usage.cache_write - usage.cache_write_1h) * prices.write_5m
        + usage.cache_write_1h * prices.write_1h
    ) / MILLION


class Bill(Struct, gc=False):
    """A running total. Its dollars cover the calls that have a price."""

    calls: int = 0
    estimated_calls: int = 0
    usage: Usage = NOTHING
    cost: float = 0.0
    cost_without_caching: float = 0.0
    output_cost: float = 0.0
    unpriced_calls: int = 0
    unpriced: Usage = NOTHING

    @classmethod
    def of(cls, usage: Usage, tariff: Tariff, *, estimated: bool = True) -> "Bill":
        """The bill for one call."""
        tokens = usage.prompt
        prices = tariff.prices_for(tokens)
        if prices is None:
            return cls(1, int(estimated), usage, unpriced_calls=1, unpriced=usage)
        uncached, output = tokens * prices.input / MILLION, usage.output * prices.output / MILLION
        return cls(1, int(estimated), usage, prompt_cost(usage, prices), uncached, output)

    @classmethod
    def recorded(cls, charges: list[Charge]) -> "Bill":
        """The bill for one call, however many models ran for it. A part that has no price comes on top."""
        first, *more = [cls.of(usage, tariff, estimated=False) for usage, tariff in charges]
        if not more:
            return first
        whole = sum(more, first)
        return replace(whole, calls=1, unpriced_calls=min(whole.unpriced_calls, 1))

    @classmethod
    def total(cls, bills: Iterable["Bill"]) -> "Bill":
        return sum(bills, cls())

    def __add__(self, other: "Bill") -> "Bill":
        return Bill(
            self.calls + other.calls,
            self.estimated_calls + other.estimated_calls,
            self.usage + other.usage,
            self.cost + other.cost,
            self.cost_without_caching + other.cost_without_caching,
            self.output_cost + other.output_cost,
            self.unpriced_calls + other.unpriced_calls,
            self.unpriced + other.unpriced if other.unpriced_calls else self.unpriced,
        )

    @property
    def priced(self) -> bool:
        """Whether any call has a price."""
        return self.calls > self.unpriced_calls or self.cost > 0


def percent_change(before: float, after: float) -> float:
    if not before:
        return float("inf") if after else 0.0
    # Sums of floats differ in their last digits, which must not trip a threshold of zero.
    return round((after - before) / before * 100, 9) + 0.0


def change_range(before: Bill, after: Bill, known: list[Prices]) -> tuple[float, float]:
    """The least and the most that the cost changes, in percent, if unpriced calls had any of the known prices."""
    changes = [
        percent_change(*(bill.cost + prompt_cost(bill.unpriced, prices) for bill in (before, after)))
        for prices in known
    ]
    return min(changes), max(changes)
