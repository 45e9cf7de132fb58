"""A cost that no placement of markers can beat, for given prompts at given times.

Each block of each distinct prefix is priced on its own, with hindsight: at every request that holds it,
it is sent fresh, written for five minutes, written for an hour, or read, whichever makes its whole history
cheapest. Every real placement is one such choice for each block, so none costs less. The limit on markers
and the lookback window are left out, which can only lower the result. So is the price of a longer life:
a request that reads a block can put it inside a one-hour entry while paying only for what it adds.

A request that has no time, or an earlier one than the last, may read entries that had expired for the requests
before it. To it, every block that was ever sent counts as cached.
"""

from functools import lru_cache
from math import inf
from typing import TypeAlias

from ..facts import MILLION, Prices
from ..model import CacheModel, CacheRequest
from ..model.kinds import HIDDEN

_History: TypeAlias = tuple[float, float, float, bool]
"""For one block: when it was last sent (infinite if that is ever unknown, since it may then never expire); how much
more than its cheapest history it would have cost to leave it cached for five minutes, and for an hour; and whether
the prefix that it ends has reached the model's minimum."""

_NEVER_SENT: _History = (-inf, inf, inf, False)
_PERHAPS_FORGOTTEN: _History = (-inf, 0, 0, True)


class Floor:
    def __init__(self) -> None:
        self._histories: dict[int, _History] = {}
        self._latest = -inf
        self._sweep_at = 1024
        self._has_forgotten = False

    def add(self, request: CacheRequest) -> float:
        """By how many dollars this request raises the floor."""
        time, sizes, total = request.time, request.sizes, request.tokens
        prices, cache = request.route.tariff.prices_for(total), request.route.cache
        if prices is None or not sizes or not cache.caches:
            return total * prices.input / MILLION if prices else 0.0
        fresh, write_5m, write_1h, read, minimum, shortest, longest = _terms(prices, cache)
        now, stamp = (-inf, inf) if time is None else (time, time)
        goes_back = now < self._latest
        if not goes_back:
            self._latest = now
        unknown = _PERHAPS_FORGOTTEN if goes_back and self._has_forgotten else _NEVER_SENT
        cost, readable, histories, keys = (total - sizes[-1]) * fresh, False, self._histories, request.keys
        # From the end, because a block can be read only as part of a prefix that is large enough.
        for index in reversed(range(len(sizes))):
            end = sizes[index]
            tokens = end - request.size(index - 1)
            if request.kinds[index] == HIDDEN:  # it shares the key of the block before it
                cost += tokens * read
                continue
            last, short, long, large_enough = histories.get(keys[index], unknown)
            if goes_back and short < inf:
                alive = 0.0
            else:
                alive = short if now <= last + shortest else long if now <= last + longest else inf
            readable = readable or (large_enough and alive < inf)
            long = min(alive + tokens * (read if readable else fresh), tokens * write_1h)
            short = min(long, tokens * write_5m)
            cheapest = min(short, tokens * fresh)
            histories[keys[index]] = max(last, stamp), short - cheapest, long - cheapest, large_enough or end >= minimum
            cost += cheapest
        if time is not None and len(histories) > self._sweep_at:
            self._forget_expired(now - longest)
        return cost / MILLION

    def _forget_expired(self, before: float) -> None:
        kept = {key: past for key, past in self._histories.items() if before <= past[0]}
        self._has_forgotten |= len(kept) < len(self._histories)
        self._histories, self._sweep_at = kept, 2 * len(kept) + 1024


@lru_cache(maxsize=64)
def _terms(prices: Prices, cache: CacheModel) -> tuple[float, float, float, float, int, int, int]:
    # Overridden prices can be in any order; the argument above needs reading to be the cheapest.
    read = min(prices.read, prices.input, prices.write_5m, prices.write_1h)
    lives = cache.shortest_life, cache.longest_life
    return prices.input, prices.write_5m, prices.write_1h, read, cache.minimum or 0, *lives
