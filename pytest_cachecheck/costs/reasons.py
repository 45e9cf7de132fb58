"""Why one footprint costs more or less than another.

The earlier one is made into the later one a step at a time: sizes and requests, misses, lifetimes, models. Each step's
price is a reason, so the reasons add up to the change.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import isclose
from statistics import median
from typing import Literal, NamedTuple, TypeAlias

from ..facts import FACTS, MILLION, Prices
from .footprint import PART_NAMES, PARTS, Billing, ModelUse, Part

Kind: TypeAlias = Literal["tools", "system", "messages", "requests", "lifetime", "model", "misses"]
_Uses: TypeAlias = Mapping[Billing, ModelUse]

_LIFETIMES = (FACTS.ttl_seconds, FACTS.openai.ttl_seconds)
_LONG_LIFETIMES = [max(seconds, key=seconds.__getitem__) for seconds in _LIFETIMES]
_ROUNDING_ERROR = 1e-11


class Rates(NamedTuple):
    prices: Prices
    scale: float
    """The model's tokens for each that a footprint counts."""


class Step(NamedTuple):
    kind: Kind
    cost: float
    detail: str


class _Profile(NamedTuple):
    """One part's tokens, in terms that can change one at a time. A share of no tokens is None."""

    sent: float
    new: float
    miss_share: float | None
    """Of the tokens that were sent before, those that are not read."""
    write_share: float | None
    """Of the tokens that are not read, those that are written."""
    long_share: float | None
    """Of the tokens that are written, those with the long lifetime."""

    @classmethod
    def of(cls, uses: Iterable[ModelUse], part: Part) -> "_Profile":
        tokens = defaultdict[str, int](int)
        for use in uses:
            for name, count in use.tokens(part).items():
                tokens[name] += count
        new, read, fresh = (tokens.pop(name, 0) for name in ("new", "read", "fresh"))
        written, for_long = sum(tokens.values()), sum(tokens[lifetime] for lifetime in _LONG_LIFETIMES)
        unread = fresh + written
        new, sent = min(new, unread), read + unread  # a request that is sent twice reads what is new in it
        return cls(sent, new, _share(unread - new, sent - new), _share(written, unread), _share(for_long, written))

    def filled_from(self, other: "_Profile") -> "_Profile":
        """A share that one side does not show has not changed."""
        return other._replace(**{name: value for name, value in self._asdict().items() if value is not None})

    @property
    def missed(self) -> float:
        return (self.sent - self.new) * (self.miss_share or 0)

    def cost(self, rates: Rates) -> float:
        prices, unread = rates.prices, self.new + self.missed
        written = unread * (self.write_share or 0)
        for_long = written * (self.long_share or 0)
        paid = (self.sent - unread) * prices.read + (unread - written) * prices.input
        return (paid + (written - for_long) * prices.write_5m + for_long * prices.write_1h) * rates.scale / MILLION


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def cost_of(use: ModelUse, rates: Rates) -> float:
    return sum(_Profile.of([use], part).cost(rates) for part in PARTS)


def explain(before: _Uses, after: _Uses, rates: Mapping[Billing, Rates]) -> list[Step]:
    """The steps that cost or save anything, largest first."""
    gains = {billing: _requests(after, billing) - _requests(before, billing) for billing in sorted({*before, *after})}
    losers, winners = [it for it in gains if gains[it] < 0], [it for it in gains if gains[it] > 0]
    walk = _Walk()
    if losers and winners:  # nothing shows which requests moved, so all are compared at one model's prices
        walk.compare(list(before.values()), list(after.values()), rates[losers[0]])
        total = sum(cost_of(use, rates[billing]) for billing, use in after.items())
        total -= sum(cost_of(use, rates[billing]) for billing, use in before.items())
        walk.costs["model"] = total - sum(walk.costs.values())
    else:
        for billing in gains:
            old, new = ([side[billing]] if billing in side else [] for side in (before, after))
            walk.compare(old, new, rates[billing])
    requests = [sum(use.requests for use in side.values()) for side in (before, after)]
    details: dict[Kind, str] = {
        "requests": "requests {:,} to {:,}".format(*requests),
        "misses": f"{'more' if walk.costs['misses'] > 0 else 'fewer'} cache misses",
        "lifetime": _lifetimes(before, after, is_longer=walk.costs["lifetime"] > 0),
        "model": f"model {', '.join(map(str, losers))} to {', '.join(map(str, winners))}",
    }
    for part in PARTS:
        each = " a request" if part == "messages" else ""
        details[part] = f"{PART_NAMES[part]} {round(walk.growth[part] / max(requests[0], 1)):+,} tokens{each}"
    steps = [Step(kind, cost, details[kind]) for kind, cost in walk.costs.items() if abs(cost) > _ROUNDING_ERROR]
    return sorted(steps, key=lambda step: -abs(step.cost))


def _requests(uses: _Uses, billing: Billing) -> int:
    return uses[billing].requests if billing in uses else 0


def _lifetimes(before: _Uses, after: _Uses, *, is_longer: bool) -> str:
    named = {name for side in (before, after) for use in side.values() for part in PARTS for name in use.tokens(part)}
    short, long = max(_LIFETIMES, key=lambda lifetimes: len(named & lifetimes.keys()))
    return f"lifetime {short} to {long}" if is_longer else f"lifetime {long} to {short}"


class _Walk:
    def __init__(self) -> None:
        self.costs = defaultdict[Kind, float](float)
        self.growth = defaultdict[Part, float](float)
        """The tokens that each part gains over the earlier requests, had they stayed as many."""

    def compare(self, before: list[ModelUse], after: list[ModelUse], rates: Rates) -> None:
        if not (before and after):
            self.costs["requests"] += sum(cost_of(use, rates) for use in after)
            self.costs["requests"] -= sum(cost_of(use, rates) for use in before)
            return
        more_requests = sum(use.requests for use in after) / sum(use.requests for use in before)
        for part in PARTS:
            old, new = _Profile.of(before, part), _Profile.of(after, part)
            self._compare_part(part, old.filled_from(new), new.filled_from(old), more_requests, rates)

    def _compare_part(self, part: Part, old: _Profile, new: _Profile, more_requests: float, rates: Rates) -> None:
        recached = new._replace(long_share=old.long_share)
        resized = _resized(old, recached, more_requests)
        volume = resized.cost(rates) - old.cost(rates)
        if more_requests == 1 or not (old.sent and new.sent):
            for_size, growth = volume, new.sent / more_requests - old.sent
        else:
            share = _size_ratio(part, old, new, more_requests) - 1
            for_size, growth = share * old.cost(rates), share * old.sent
        self.growth[part] += growth * rates.scale
        self.costs[part] += for_size
        self.costs["requests"] += volume - for_size
        self.costs["misses"] += recached.cost(rates) - resized.cost(rates)
        self.costs["lifetime"] += new.cost(rates) - recached.cost(rates)


def _resized(old: _Profile, new: _Profile, more_requests: float) -> _Profile:
    """The later amount of text, cached as well as the earlier was."""
    added, added_new = new.sent - old.sent, new.new - old.new
    if more_requests == 1:  # text that counts as new without being more is text that is no longer shared
        added_new = median((0, added_new, added))
    if added and added_new == new.new - old.new and isclose(new.missed, old.missed):
        return new
    return old._replace(sent=new.sent, new=old.new + added_new)


def _size_ratio(part: Part, old: _Profile, new: _Profile, more_requests: float) -> float:
    """By how much a part grew while the number of requests changed too.

    More requests inflate a part's total and may dilute its average, so only the growth that both show counts.
    """
    in_all = new.new / old.new if old.new else new.sent / old.sent
    on_average = (in_all if part == "messages" else new.sent / old.sent) / more_requests
    return median((in_all, 1, on_average))
