"""Serves one version of an agent's traffic from an empty cache, and bills it."""

from array import array
from collections.abc import Iterable

from ..facts import Prices
from ..model import Usage
from .bill import prompt_cost
from .sent import SentRequest
from .simulator import Cache, Outcome, usage


class Served:
    """With `lifted`, no prefix is too short to cache and no earlier run has warmed the cache.

    A model without a price is billed at the usual ratios, which still show whether a fix pays.
    """

    def __init__(self, traffic: Iterable[SentRequest], *, lifted: bool) -> None:
        self.numbers = array("q")
        self.costs = array("d")
        """The dollars for each request."""
        self.times = array("d")
        """The times of the requests that have one."""
        self._reads, self._tokens = array("q"), array("q")
        self.repaid: dict[int, float] = {}
        """By number, the dollars that a request pays to cache again what it could have read."""
        self.lapsed: set[int] = set()
        """The numbers of the requests that came too late for an entry."""
        self.unread_tokens = 0
        self._last: tuple[Usage, Prices] | None = None
        self.is_priced = True
        self.lifting_matters = False
        self._lifted = lifted
        self._unmarked: set[int] = set()
        cache = Cache()
        for request in traffic:
            self._bill(request, cache.serve(request, minimums=not lifted))

    @property
    def dollars(self) -> float:
        return sum(self.costs)

    @property
    def last_premium(self) -> float:
        """What the last request pays for writing. The recording ends before that write can be read."""
        if self._last is None:
            return 0
        used, prices = self._last
        return prompt_cost(used, prices) - prompt_cost(Usage(used.prompt - used.cache_read, used.cache_read), prices)

    def hit_ratio(self, start: int, stop: int) -> float:
        """The hit ratio of the requests between these positions."""
        return sum(self._reads[start:stop]) / max(sum(self._tokens[start:stop]), 1)

    def _bill(self, request: SentRequest, outcome: Outcome) -> None:
        used = self._usage(request, outcome)
        if (prices := request.route.tariff.prices_for(request.tokens)) is None:
            prices, self.is_priced = request.route.cache.usual_prices, False
        cost = prompt_cost(used, prices)
        self.numbers.append(request.number)
        self.costs.append(cost)
        self._reads.append(used.cache_read)
        self._tokens.append(request.tokens)
        if request.time is not None:
            self.times.append(request.time)
        self.unread_tokens += request.tokens - used.cache_read
        self._last = used, prices
        if not request.breakpoints:
            self._unmarked.add(request.number)
        self.lifting_matters |= request.is_rerun or (bool(request.breakpoints) and not outcome.marks)

        readable = len(request.keys) - 1 - request.new_blocks if request.parent >= 0 else outcome.hit
        if outcome.lapse:
            self.lapsed.add(request.number)
            readable = max(readable, outcome.lapse.index)
        if outcome.marks and (readable > outcome.hit or request.unserved):
            could_read = request.size(min(readable, outcome.marks[-1].index))
            if self._lifted or could_read >= (request.route.cache.minimum or 0):
                self.repaid[request.number] = max(cost - prompt_cost(usage(request, outcome, could_read), prices), 0)

    def _usage(self, request: SentRequest, outcome: Outcome) -> Usage:
        """The simulator's answer, but for what the recording shows of the provider and of other traffic."""
        recorded = request.recorded
        if not outcome.marks or (request.was_missed and recorded and not recorded.cached):
            return Usage(request.tokens)
        read = request.size(outcome.hit)
        if recorded and read <= request.unserved:
            read = min(read, recorded.cache_read)
        warm = max(0 if self._lifted and request.is_rerun else request.warm, request.matched_within)
        if request.after_server_result is not None and request.parent not in self._unmarked:
            warm = max(warm, request.sizes[-1 - request.after_server_result])
        if warm > read:
            read = max(read, min(warm, request.sizes[outcome.marks[-1].index]))
        return usage(request, outcome, read)
