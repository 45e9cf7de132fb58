"""Rows that hold usage but no request. They give a bill, and show where a conversation's reads collapsed."""

from collections import deque
from typing import NamedTuple

from ..facts import MILLION
from ..model import Exchange, RequestRecord, Route, Usage
from ..model.estimate import USUAL_MINIMUM
from .result import Collapse

_MOST_STRANDS = 8
"""Of one session, whose sub-agents each have a history of their own."""


class _Latest(NamedTuple):
    usage: Usage
    time: float | None


class UsageRows:
    """One file's."""

    def __init__(self) -> None:
        self._conversations: dict[str | None, int] = {}
        self._strands: dict[tuple[str, str], deque[_Latest]] = {}

    def conversation_of(self, exchange: Exchange) -> int:
        """Rows without a session count as one."""
        return self._conversations.setdefault(exchange.session, len(self._conversations))

    def add(self, exchange: Exchange, route: Route, record: RequestRecord, usage: Usage) -> Collapse | None:
        tariff = route.tariff.as_served(exchange.reply)
        if exchange.session is None or tariff.batch or route.cache.best_effort:
            return None
        collapse = None
        strands = self._strands.setdefault((exchange.session, route.facts.id), deque(maxlen=_MOST_STRANDS))
        # A history only grows, so a row continues the longest that fits in it. A shorter one is new, or compacted.
        fitting = [it for it in strands if it.usage.prompt <= usage.prompt]
        read_exactly = [it for it in fitting if 0 < it.usage.cached == usage.cache_read]
        if before := max(read_exactly or fitting, key=lambda it: it.usage.prompt, default=None):
            strands.remove(before)
            lost = before.usage.cached - usage.cache_read
            # Sub-agents start beside each other with prompts of much the same size, but a next turn adds an answer.
            has_grown = usage.prompt >= before.usage.prompt + before.usage.output
            if has_grown and lost > max(usage.cache_read, USUAL_MINIMUM):
                prices = tariff.prices_for(usage.prompt)
                dollars = (
                    prices and lost * ((prices.write_5m if usage.cache_write else prices.input) - prices.read) / MILLION
                )
                idle = None if exchange.time is None or before.time is None else exchange.time - before.time
                collapse = Collapse(record.file, record.line, record.request, lost, dollars or 0.0, idle)
        strands.append(_Latest(usage, exchange.time))
        return collapse
