"""Tokens into dollars. A model without a price is counted in tokens and never given one."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple, replace

from ..facts import MILLION, Prices
from ..model import Tariff, Usage
from .charges import Charge

NOTHING = Usage()


def prompt_cost(usage: Usage, prices: Prices) -> float:
    """Dollars for the prompt. Output is left out, since no marker changes it."""
    return (
        usage.input * prices.input
        + usage.cache_read * prices.read
        + (usage.cache_write - usage.cache_write_1h) * prices.write_5m
        + usage.cache_write_1h * prices.write_1h
    ) / MILLION


def price_of_missing(tokens: int, used: Usage, tariff: Tariff) -> float:
    """What a call paid for these tokens, over reading them; 0 without a price."""
    prices = tariff.prices_for(used.prompt)
    paid = Usage(cache_write=tokens) if used.cache_write else Usage(tokens)
    return prompt_cost(paid, prices) - prompt_cost(Usage(cache_read=tokens), prices) if prices else 0.0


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
        return _priced(usage, tokens, tariff.prices_for(tokens), 1, 1 if estimated else 0)

    @classmethod
    def of_many(cls, usages: list[Usage], prices: Prices | None) -> "Bill":
        """The bill for simulated calls at the same prices, which are added up as tokens and priced once."""
        usage = Usage(*map(sum, zip(*map(astuple, usages), strict=True)))
        return _priced(usage, usage.prompt, prices, len(usages), len(usages))

    @classmethod
    def recorded(cls, charges: list[Charge]) -> "Bill":
        """The bill for one call, however many models ran for it. A part that has no price comes on top."""
        first, *more = [cls.of(usage, tariff, estimated=False) for usage, tariff in charges]
        if not more:
            return first
        whole = Bill.total((first, *more))
        return replace(whole, calls=1, unpriced_calls=min(whole.unpriced_calls, 1))

    @classmethod
    def total(cls, bills: Iterable["Bill"]) -> "Bill":
        calls = estimated = unpriced_calls = fresh = read = written = for_an_hour = output = 0
        cost, uncached, output_cost, unpriced = 0.0, 0.0, 0.0, NOTHING
        for bill in bills:  # in local names, since this is run for every call of a replay
            usage = bill.usage
            calls += bill.calls
            estimated += bill.estimated_calls
            fresh += usage.input
            read += usage.cache_read
            written += usage.cache_write
            for_an_hour += usage.cache_write_1h
            output += usage.output
            cost += bill.cost
            uncached += bill.cost_without_caching
            output_cost += bill.output_cost
            if bill.unpriced_calls:
                unpriced_calls += bill.unpriced_calls
                unpriced += bill.unpriced
        usage = Usage(fresh, read, written, for_an_hour, output)
        return cls(calls, estimated, usage, cost, uncached, output_cost, unpriced_calls, unpriced)

    def __add__(self, other: "Bill") -> "Bill":
        return Bill.total((self, other))

    @property
    def expense(self) -> tuple[float, int]:
        """For ranking. Without a price, tokens decide."""
        return self.cost, 0 if self.cost else self.usage.prompt

    @property
    def priced(self) -> bool:
        """Whether any call has a price."""
        return self.calls > self.unpriced_calls or self.cost > 0


def _priced(usage: Usage, tokens: int, prices: Prices | None, calls: int, estimated: int) -> Bill:
    if prices is None:
        return Bill(calls, estimated, usage, unpriced_calls=calls, unpriced=usage)
    uncached, output = tokens * prices.input / MILLION, usage.output * prices.output / MILLION
    return Bill(calls, estimated, usage, prompt_cost(usage, prices), uncached, output)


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
