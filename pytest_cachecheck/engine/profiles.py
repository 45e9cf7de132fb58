"""What each agent's owner would call it, and a thin sample of its log entries."""

from collections.abc import Callable

from msgspec import Struct, field

from ..model import Exchange
from ..model.report import AgentName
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
    def name(self) -> AgentName:
        tools = "" if self.tools is None else f" with {count(self.tools, 'tool')}"
        return AgentName(self.service, self.model + tools)
