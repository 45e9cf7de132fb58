"""What a recorded call is charged for."""

from typing import NamedTuple

from msgspec.structs import replace

from ..model import Prompt, Reply, Tariff, Usage


class Charge(NamedTuple):
    usage: Usage
    tariff: Tariff


def charges(tariff: Tariff, reply: Reply, prompt: Prompt | None = None) -> list[Charge]:
    """One for each time that a model ran. The top-level usage leaves out compaction and advisors."""
    tariff = tariff.as_served(reply)
    if reply.iterations:
        return [Charge(step.usage, tariff.for_model(step.model)) for step in reply.iterations]
    if reply.usage is None:
        return []
    # Some dialects do not say for how long they wrote. What the server writes after its own tools never lasts an hour.
    if prompt and reply.usage.cache_write and not (reply.splits_writes or reply.iterated) and _asks_for_long(prompt):
        return [Charge(replace(reply.usage, cache_write_1h=reply.usage.cache_write), tariff)]
    return [Charge(reply.usage, tariff)]


def _asks_for_long(prompt: Prompt) -> bool:
    return {point.ttl for point in prompt.breakpoints} == {prompt.route.cache.long_ttl}
