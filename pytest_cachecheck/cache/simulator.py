"""The provider's prompt cache, in block positions. Token counts are the caller's to supply."""

from itertools import islice

from msgspec import Struct

from ..model import Breakpoint, Prompt, Usage
from .models import Size

_MOST_ENTRIES = 300_000


class Entry(Struct, gc=False):
    ttl: int
    used: float | None
    """When it was last written or read."""
    writer: int
    written: float | None
    ready: float | None = None
    """When its writer's response began, if that is known. Until then nobody can read it."""
    was_read: bool = False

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
    early: int = -1
    """Index of the last block that would have been read, had the request waited for its writer's response."""
    idle: float = 0
    """How long the entry that is read had gone unused."""


_UNMARKED = Outcome(-1, ())


class Cache:
    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}
        self._expired_unread: set[tuple[int, int]] = set()

    def serve(
        self, prompt: Prompt, time: float | None, *, size: Size | None = None, ready: float | None = None
    ) -> Outcome:
        """Answer a request. With `size`, a prefix under the model's minimum is not cached."""
        outcome = self.peek(prompt, time, size=size)
        self.commit(prompt, time, outcome, ready=ready)
        return outcome

    def peek(self, prompt: Prompt, time: float | None, *, size: Size | None = None, sent: int = -1) -> Outcome:
        """What `serve` would answer, leaving the cache as it is. No block after `sent`, if given, was ever sent."""
        model = prompt.route.cache
        marks, lapse, early = model.breakpoints(prompt, size), None, -1
        if not marks:
            return _UNMARKED
        entry_at, key = self._entries.get, prompt.key
        last = marks[-1]
        if model.reaches(last.index, sent) and (entry := entry_at(key(sent))) and entry.ready is None:
            idle = 0 if time is None else entry.idle(time)
            if idle <= entry.ttl and (len(marks) == 1 or marks[-2].index <= sent):  # the usual request
                return Outcome(sent, (last,) if last.index > sent else (), marks, None, -1, idle)
        # Windows are searched from the end, so the first hit is the longest.
        for point in reversed(marks):
            for index in model.window(prompt, point.index):
                if (entry := entry_at(key(index))) is None:
                    continue
                idle = 0 if time is None else entry.idle(time)
                if idle > entry.ttl:
                    lapse = lapse or Lapse(index, entry.ttl, idle)
                elif entry.ready is not None and time is not None and time < entry.ready:
                    early = max(early, index)
                else:
                    return Outcome(index, tuple([it for it in marks if it.index > index]), marks, lapse, early, idle)
        return Outcome(-1, marks, marks, lapse, early)

    def commit(
        self, prompt: Prompt, time: float | None, outcome: Outcome, *, writer: int = 0, ready: float | None = None
    ) -> None:
        """`ready` is when the response began."""
        entries = self._entries
        if outcome.hit >= 0 and (read := entries.get(prompt.key(outcome.hit))):
            read.used, read.was_read = time, True
        for point in outcome.marks:
            key = prompt.key(point.index)
            entry = entries.pop(key, None)  # and put back, so that the dict is in order of use
            if entry is None or (time is not None and not entry.is_live(time)):
                if entry and not entry.was_read and len(self._expired_unread) < _MOST_ENTRIES:
                    self._expired_unread.add((key, entry.writer))
                entry = Entry(prompt.route.cache.lifetimes[point.ttl], time, writer, time, ready)
            elif entry.ready is not None and ready is not None:
                entry.ready = min(entry.ready, ready)
            entry.used = time
            entries[key] = entry
        if len(entries) > _MOST_ENTRIES:
            self._entries = dict(islice(entries.items(), _MOST_ENTRIES // 2, None))

    def entry(self, key: int) -> Entry | None:
        return self._entries.get(key)

    def went_unread(self, key: int, writer: int) -> bool:
        entry = self._entries.get(key)
        return (key, writer) in self._expired_unread or (
            entry is not None and entry.writer == writer and not entry.was_read
        )

    def last_live(self, prompt: Prompt, indices: range, time: float | None) -> int:
        """The last of these blocks at which an entry ends, within a marker's reach or not; -1 if there is none."""
        for index in reversed(indices):
            if (entry := self._entries.get(prompt.key(index))) and entry.is_live(time) and index not in prompt.hidden:
                return index
        return -1

    def idle_since_expiry(self, prompt: Prompt, start: int, time: float | None) -> float | None:
        """If every entry that this prompt marked from `start` on has expired, how long the last has been idle."""
        keys = (prompt.key(point.index) for point in prompt.breakpoints if point.index >= start)
        entries = list(filter(None, map(self._entries.get, keys)))
        if not entries or any(entry.is_live(time) for entry in entries):
            return None
        return min(entry.idle(time) for entry in entries)


def usage(prompt: Prompt, outcome: Outcome, size: Size, total: int) -> Usage:
    """The bill for a prompt of `total` tokens."""
    model = prompt.route.cache
    read = size(outcome.hit) if outcome.hit >= 0 else 0
    hour = max([read, *[size(point.index) for point in outcome.writes if point.ttl == model.long_ttl]])
    cached = max([hour, *[size(point.index) for point in outcome.writes]])
    return model.reported(Usage(max(total - cached, 0), read, cached - read, hour - read))
