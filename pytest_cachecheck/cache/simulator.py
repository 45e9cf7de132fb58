"""The provider's prompt cache, in block positions. Token counts are the caller's to supply."""

from itertools import islice

from msgspec import Struct

from ..model import Breakpoint, Prompt, Usage
from .models import Size

_MOST_ENTRIES = 100_000


class Entry(Struct, gc=False):
    ttl: int
    used: float | None
    """When it was last written or read."""
    writer: int

    def idle(self, time: float | None) -> float:
        return 0 if time is None or self.used is None else time - self.used

    def is_live(self, time: float | None) -> bool:
        return self.idle(time) <= self.ttl


class Lapse(Struct, frozen=True, gc=False):
    """An entry that would have been read, had it lived."""

    index: int
    ttl: int
    idle: float


class Outcome(Struct, frozen=True, gc=False):
    hit: int
    """Index of the last block that is read from the cache; -1 on a miss."""
    writes: tuple[Breakpoint, ...]
    """The breakpoints past the hit, which are paid for."""
    marks: tuple[Breakpoint, ...] = ()
    """Every breakpoint that has an entry afterwards."""
    lapse: Lapse | None = None


class Cache:
    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}

    def serve(self, prompt: Prompt, time: float | None, *, size: Size | None = None, writer: int = 0) -> Outcome:
        """Answer a request. With `size`, a prefix under the model's minimum is not cached."""
        outcome = self.peek(prompt, time, size=size)
        self.commit(prompt, time, outcome, writer=writer)
        return outcome

    def peek(self, prompt: Prompt, time: float | None, *, size: Size | None = None) -> Outcome:
        """What `serve` would answer, leaving the cache as it is."""
        marks = prompt.route.cache.breakpoints(prompt, size)
        hit, lapse = self._longest_hit(prompt, marks, time)
        return Outcome(hit, tuple([point for point in marks if point.index > hit]), marks, lapse)

    def commit(self, prompt: Prompt, time: float | None, outcome: Outcome, *, writer: int = 0) -> None:
        entries = self._entries
        if outcome.hit >= 0 and (read := entries.get(prompt.key(outcome.hit))):
            read.used = time
        for point in outcome.marks:
            key = prompt.key(point.index)
            entry = entries.pop(key, None)  # and put back, so that the dict is in order of use
            if entry is None or not entry.is_live(time):
                entry = Entry(prompt.route.cache.lifetimes[point.ttl], time, writer)
            entry.used = time
            entries[key] = entry
        if len(entries) > _MOST_ENTRIES:
            self._entries = dict(islice(entries.items(), _MOST_ENTRIES // 2, None))

    def idle_since_expiry(self, prompt: Prompt, start: int, time: float | None) -> float | None:
        """If every entry that this prompt marked from `start` on has expired, how long the last has been idle."""
        keys = (prompt.key(point.index) for point in prompt.breakpoints if point.index >= start)
        entries = list(filter(None, map(self._entries.get, keys)))
        if not entries or any(entry.is_live(time) for entry in entries):
            return None
        return min(entry.idle(time) for entry in entries)

    def writer_of(self, prompt: Prompt, index: int) -> int | None:
        """Who first marked the prefix that ends with this block."""
        entry = self._entries.get(prompt.key(index)) if index >= 0 else None
        return entry.writer if entry else None

    def _longest_hit(
        self, prompt: Prompt, marks: tuple[Breakpoint, ...], time: float | None
    ) -> tuple[int, Lapse | None]:
        lapse = None
        # Windows are searched from the end, so the first hit is the longest.
        for point in reversed(marks):
            for index in prompt.route.cache.window(prompt, point.index):
                if entry := self._entries.get(prompt.key(index)):
                    if entry.is_live(time):
                        return index, lapse
                    lapse = lapse or Lapse(index, entry.ttl, entry.idle(time))
        return -1, lapse


def usage(outcome: Outcome, size: Size, total: int) -> Usage:
    """The bill for a prompt of `total` tokens."""
    read = size(outcome.hit) if outcome.hit >= 0 else 0
    hour = max([read, *[size(point.index) for point in outcome.writes if point.ttl == "1h"]])
    cached = max([hour, *[size(point.index) for point in outcome.writes]])
    return Usage(max(total - cached, 0), read, cached - read, hour - read)
