"""The provider's prompt cache, in block positions. Token counts are the caller's to supply."""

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
    marked_at: int = 0
    """The number of the last request that marked it."""

    def idle(self, time: float | None) -> float:
        return 0 if time is None or self.used is None else time - self.used

    def is_live(self, time: float | None) -> bool:
        return time is None or self.used is None or time - self.used <= self.ttl

    def is_early(self, time: float | None) -> bool:
        """Whether a request at this time comes before the entry can be read."""
        return time is not None and self.ready is not None and time < self.ready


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
    __slots__ = ("_entries", "_expired_unread", "_requests")

    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}
        self._expired_unread: set[tuple[int, int]] = set()
        self._requests = 0

    def peek(self, prompt: Prompt, time: float | None, size: Size | None = None, sent: int | None = None) -> Outcome:
        """Answer a request, leaving the cache as it is until `commit`.

        With `size`, a prefix under the model's minimum is not cached. No block after `sent`, if given, was ever sent.
        """
        model = prompt.route.cache
        marks = model.breakpoints(prompt, size)
        if not marks:
            return _UNMARKED
        entries, keys, last = self._entries, prompt.keys, marks[-1]
        # Usually the nearest entry is a few blocks back and can be read, which spares working out any window.
        index = last.index if sent is None or sent > last.index else sent
        out_of_reach, earlier = last.index - model.sure_reach, marks[-2].index if len(marks) > 1 else -1
        while index > out_of_reach:
            if index < 0:
                if earlier <= last.index:
                    return Outcome(-1, marks, marks)
                break
            if entry := entries.get(keys[index]):
                idle = 0 if time is None else entry.idle(time)
                is_readable = idle <= entry.ttl and (entry.ready is None or not entry.is_early(time))
                if is_readable and earlier <= index and index not in prompt.hidden:
                    return Outcome(index, () if index == last.index else (last,), marks, None, -1, idle)
                break
            index -= 1
        lapse, early = None, -1
        # Windows are searched from the end, so the first hit is the longest.
        for point in reversed(marks):
            for index in model.window(prompt, point.index):
                if (entry := entries.get(keys[index])) is None:
                    continue
                idle = 0 if time is None else entry.idle(time)
                if idle > entry.ttl:
                    lapse = lapse or Lapse(index, entry.ttl, idle)
                elif entry.is_early(time):
                    early = max(early, index)
                else:
                    return Outcome(index, tuple([it for it in marks if it.index > index]), marks, lapse, early, idle)
        return Outcome(-1, marks, marks, lapse, early)

    def commit(
        self, prompt: Prompt, time: float | None, outcome: Outcome, ready: float | None = None, writer: int = 0
    ) -> None:
        """`ready` is when the response began."""
        entries, keys = self._entries, prompt.keys
        self._requests = request = self._requests + 1
        if outcome.hit >= 0 and (entry := entries.get(keys[outcome.hit])):
            entry.used = time
            entry.was_read = True
        for point in outcome.marks:
            key = keys[point.index]
            if (entry := entries.get(key)) and (time is None or entry.is_live(time)):
                entry.used = time
                entry.marked_at = request
                if ready is not None and entry.ready is not None:
                    entry.ready = min(entry.ready, ready)
                continue
            if entry and not entry.was_read and len(self._expired_unread) < _MOST_ENTRIES:
                self._expired_unread.add((key, entry.writer))
            entries[key] = Entry(prompt.route.cache.lifetimes[point.ttl], time, writer, time, ready, False, request)
        if len(entries) > _MOST_ENTRIES:
            self._entries = dict(sorted(entries.items(), key=lambda item: item[1].marked_at)[_MOST_ENTRIES // 2 :])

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
            if (entry := self._entries.get(prompt.keys[index])) and entry.is_live(time) and index not in prompt.hidden:
                return index
        return -1

    def idle_since_expiry(self, prompt: Prompt, start: int, time: float | None) -> float | None:
        """If every entry that this prompt marked from `start` on has expired, how long the last has been idle."""
        keys = (prompt.keys[point.index] for point in prompt.breakpoints if point.index >= start)
        entries = list(filter(None, map(self._entries.get, keys)))
        if not entries or any(entry.is_live(time) for entry in entries):
            return None
        return min(entry.idle(time) for entry in entries)


def usage(prompt: Prompt, outcome: Outcome, size: Size, total: int) -> Usage:
    """The bill for a prompt of `total` tokens."""
    model = prompt.route.cache
    read = hour = cached = size(outcome.hit) if outcome.hit >= 0 else 0
    for point in outcome.writes:
        if (end := size(point.index)) > cached:
            cached = end
        if point.ttl == model.long_ttl and end > hour:
            hour = end
    billed = Usage(total - cached if total > cached else 0, read, cached - read, hour - read)
    return model.reported(billed) if model.step else billed
