"""Cost over time, in equal periods, with the waste set apart."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from .account import waste_of
from .result import BilledRequest

_MOST_PERIODS = 100
_PERIODS = {
    "a second": 1,
    "10 seconds": 10,
    "a minute": 60,
    "5 minutes": 300,
    "15 minutes": 900,
    "an hour": 3600,
    "6 hours": 21_600,
    "a day": 86_400,
    "a week": 604_800,
    "a year": 31_536_000,
}


class Axis(NamedTuple):
    start: float
    step: float
    step_name: str
    periods: int

    @classmethod
    def over(cls, first: float, last: float) -> Self | None:
        """None for times that are a century apart, which no clock gave."""
        for name, step in _PERIODS.items():
            if (periods := int(last // step - first // step) + 1) <= _MOST_PERIODS:
                return cls(first - first % step, step, name, periods)
        return None

    @property
    def end(self) -> float:
        return self.start + self.step * self.periods


class Column(NamedTuple):
    start: float
    cost: float
    waste: float
    one_off: float


def columns_of(calls: Iterable[BilledRequest], axis: Axis) -> list[Column]:
    costs, wastes, one_offs = ([0.0] * axis.periods for _ in range(3))
    for call in calls:
        if call.time is not None:
            period = min(int((call.time - axis.start) // axis.step), axis.periods - 1)
            costs[period] += call.bill.cost
            if call.record.share:
                wastes[period] += waste_of(call)
                one_offs[period] += call.record.share.one_off
    return [
        Column(axis.start + period * axis.step, cost, min(max(waste, 0), cost), one_off)
        for period, (cost, waste, one_off) in enumerate(zip(costs, wastes, one_offs, strict=True))
    ]
