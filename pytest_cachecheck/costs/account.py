"""What each request costs once every fix is made, and how much of that it had to."""

from collections.abc import Container, Iterator

from ..model import Share
from .savings import Pricing


def shares_of(pricing: Pricing, one_offs: Container[int]) -> Iterator[tuple[int, Share]]:
    """By each request's number. What a request still pays again is a one-off only if its cause is known."""
    before, after = pricing.as_sent, pricing.as_repaired
    for number, simulated, cost in zip(after.numbers, before.costs, after.costs, strict=True):
        repaid = after.repaid.get(number, 0.0)
        is_one_off = number in one_offs or number in after.lapsed
        yield number, Share(simulated, cost - repaid, repaid * is_one_off, repaid * (not is_one_off))
