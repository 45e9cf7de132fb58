"""What each agent's owner would call it, and a thin sample of its log entries."""

from collections import Counter
from collections.abc import Callable, Mapping

from msgspec import Struct, field

from ..model import Exchange
from ..words import count
from .log_fields import Entry, service_in

_MOST_SAMPLES = 256


class Sample(Struct, frozen=True, gc=False):
    number: int
    entry: Entry | Callable[[], Exchange]

    def read(self) -> Entry:
        return (self.entry().entry or {}) if callable(self.entry) else self.entry


class Profile(Struct, gc=False):
    model: str
    tools: int | None
    """None where the log shows no prompts."""
    service: str
    """What the log calls it, if that is always the same."""
    samples: list[Sample] = field(default_factory=list)
    """Evenly spread over its requests."""
    requests: int = 0
    step: int = 1

    def add(self, exchange: Exchange, number: int) -> None:
        self.requests += 1
        if self.requests % self.step:
            return
        if self.service and self.service != service_in(exchange.entry):
            self.service = ""
        # An entry that holds a prompt is too large to keep.
        if exchange.time is not None and (entry := exchange.reread or (exchange.usage_only and exchange.entry)):
            self.samples.append(Sample(number, entry))
            if len(self.samples) == _MOST_SAMPLES:
                del self.samples[::2]
                self.step *= 2

    @property
    def name(self) -> str:
        return self.service or self.description

    @property
    def description(self) -> str:
        return self.model if self.tools is None else f"{self.model} with {count(self.tools, 'tool')}"


def names_of(profiles: Mapping[str, Profile]) -> dict[str, str]:
    """By each agent's digest. A service's agents are told apart by their descriptions."""
    services = Counter(profile.service for profile in profiles.values())
    return {
        digest: f"{it.service}: {it.description}" if it.service and services[it.service] > 1 else it.name
        for digest, it in profiles.items()
    }
