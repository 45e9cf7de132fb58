"""What one request pays. Each of its tokens is read, new, or paid for again, and the last is the loss."""

from msgspec import Struct

from ..facts import MILLION
from ..model import Prompt, Reply, Usage
from .estimate import prompt_size
from .pricing import Charge, charges
from .simulator import Outcome, usage

FEW_DOZEN = 60
"""Tokens whose loss, once, is not worth a line."""


class Loss(Struct, frozen=True, gc=False):
    tokens: int = 0
    saves: float = 0.0
    """Dollars that the fix would take off this request. They can be negative."""
    billed: bool = True
    """False if the dollars are only what a larger prompt would lose: under the model's minimum, nothing is cached."""

    def plus(self, dollars: float) -> "Loss":
        return Loss(self.tokens, self.saves + dollars, self.billed)


class Rates(Struct, frozen=True, gc=False):
    """Dollars for one token."""

    input: float
    read: float
    write_premium: float
    """What writing adds to sending fresh."""
    hour_premium: float
    """What the longer life adds to writing."""
    known: bool


class Account:
    """Positions are in tokens from the prompt's start. Recorded usage outranks the simulator and the estimates."""

    __slots__ = ("_minimum", "_prices", "_prompt", "counted", "rates", "scale", "usage")

    def __init__(self, prompt: Prompt, outcome: Outcome, recorded: Usage | None, reply: Reply | None = None) -> None:
        """`recorded` is the reply's usage, if that measures this very prompt."""
        tariff = prompt.route.tariff.as_served(reply)
        if reply and (charge := _for_the_prompt(prompt, reply, is_measured=recorded is not None)):
            recorded, tariff = charge
        total, self.counted = prompt_size(prompt, recorded)
        known = tariff.prices_for(total)
        self._prompt = prompt
        self._minimum = prompt.route.cache.minimum or 0
        self._prices = prices = known or prompt.route.cache.usual_prices
        self.scale = total / max(prompt.tokens, 1) if self.counted else 1
        """The provider's tokens for each estimated one."""
        self.usage = recorded if recorded and self.counted else usage(prompt, outcome, self.size, total)
        premiums = (prices.write_5m - prices.input) / MILLION, (prices.write_1h - prices.write_5m) / MILLION
        self.rates = Rates(prices.input / MILLION, prices.read / MILLION, *premiums, known is not None)

    def size(self, index: int) -> int:
        """Of the prefix that ends with this block."""
        return round(self._prompt.size(index) * self.scale)

    def scaled(self, tokens: int) -> int:
        """The size of blocks that are estimated at this many tokens."""
        return round(self._prompt.route.facts.scale(tokens) * self.scale)

    def loss(self, start: int, end: int) -> Loss:
        """The tokens between these positions could have been read. Those that were are no loss."""
        read = self.usage.cache_read
        start, end = max(start, read), min(end, self.usage.prompt)
        if end <= start:
            return Loss()
        if start == read < self._minimum <= end and not self.counted:
            start = 0  # the simulator knows no minimum, and that read would not have happened
        return Loss(end - start, self._paid(start, end) - (end - start) * self.rates.read, end >= self._minimum)

    def _paid(self, start: int, end: int) -> float:
        used, prices = self.usage, self._prices
        written = max(min(end, used.cached) - start, 0)
        for_an_hour = max(min(end, used.cache_read + used.cache_write_1h) - start, 0) if used.cache_write_1h else 0
        fresh = end - start - written
        return (
            fresh * prices.input + (written - for_an_hour) * prices.write_5m + for_an_hour * prices.write_1h
        ) / MILLION


def _for_the_prompt(prompt: Prompt, reply: Reply, *, is_measured: bool) -> Charge | None:
    """Of several iterations, only the first has the prompt as it was sent."""
    is_known = not reply.iterations[0].aside if reply.iterations else is_measured
    return charges(prompt.route.tariff, reply, prompt)[0] if is_known else None
