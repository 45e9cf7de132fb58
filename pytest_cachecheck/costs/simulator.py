"""The provider's prompt cache. It does no I/O, and knows the time only from the requests."""

from msgspec import Struct

from ..model import Breakpoint, CacheRequest, Usage
from ..model.cache import Size
from ..model.kinds import HIDDEN

_MOST_ENTRIES = 300_000


class Entry(Struct, gc=False):
    life: int
    """In seconds."""
    used: float | None
    """When it was last written or read."""
    writer: int
    written: float | None
    ready: float | None
    """When its writer's response began, if that is known. Until then nobody can read it."""
    last_marked_by: int
    """Counts the requests that the cache has served. The entries with the lowest counts are forgotten first."""

    def idle(self, time: float | None) -> float:
        return 0 if time is None or self.used is None else time - self.used

    def is_live(self, time: float | None) -> bool:
        return time is None or self.used is None or time - self.used <= self.life


class Lapse(Struct, frozen=True, gc=False):
    """An entry that would have been read, had it lived."""

    index: int
    life: int
    idle: float


class Outcome(Struct, frozen=True, gc=False):
    hit: int
    """Index of the last block that is read from the cache; -1 on a miss."""
    marks: tuple[Breakpoint, ...] = ()
    """The breakpoints that have an entry afterwards."""
    lapse: Lapse | None = None
    early: int = -1
    """Index of the last block that would have been read, had the request waited for its writer's response."""

    @property
    def writes(self) -> list[Breakpoint]:
        """The breakpoints past the hit, which are paid for."""
        return [point for point in self.marks if point.index > self.hit]


class Cache:
    __slots__ = ("_entries", "_requests")

    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}
        self._requests = 0

    def peek(self, request: CacheRequest, size: Size | None = None) -> Outcome:
        """Answer a request, leaving the cache as it is. With `size`, a prefix under the minimum is not cached."""
        model, entries, keys, time = request.route.cache, self._entries, request.keys, request.time
        marks = model.breakpoints(request, size)
        lapse, early = None, -1
        # Windows are searched from the end, so the first hit is the longest.
        for point in reversed(marks):
            for index in model.window(request, point.index):
                if (entry := entries.get(keys[index])) is None:
                    continue
                if not entry.is_live(time):
                    lapse = lapse or Lapse(index, entry.life, entry.idle(time))
                elif time is not None and entry.ready is not None and time < entry.ready:
                    early = max(early, index)
                else:
                    return Outcome(index, marks, lapse, early)
        return Outcome(-1, marks, lapse, early)

    def commit(self, request: CacheRequest, outcome: Outcome, writer: int = 0) -> None:
        entries, keys, time, ready = self._entries, request.keys, request.time, request.ready
        self._requests = count = self._requests + 1
        if outcome.hit >= 0 and (entry := entries.get(keys[outcome.hit])):
            entry.used = time
        for point in outcome.marks:
            key = keys[point.index]
            if (entry := entries.get(key)) and entry.is_live(time):
                entry.used, entry.last_marked_by = time, count
                if ready is not None and entry.ready is not None:
                    entry.ready = min(entry.ready, ready)
            else:
                entries[key] = Entry(request.route.cache.lifetimes[point.ttl], time, writer, time, ready, count)
        if len(entries) > _MOST_ENTRIES:
            by_age = sorted(entries.items(), key=lambda item: item[1].last_marked_by)
            self._entries = dict(by_age[_MOST_ENTRIES // 2 :])

    def serve(self, request: CacheRequest, *, minimums: bool = True) -> Outcome:
        outcome = self.peek(request, request.sizes.__getitem__ if minimums else None)
        self.commit(request, outcome)
        return outcome

    def entry(self, key: int) -> Entry | None:
        return self._entries.get(key)

    def last_live(self, request: CacheRequest, indices: range) -> int:
        """The last of these blocks at which an entry ends, within a marker's reach or not; -1 if there is none."""
        for index in reversed(indices):
            entry = self._entries.get(request.keys[index])
            if entry and entry.is_live(request.time) and request.kinds[index] != HIDDEN:
                return index
        return -1

    def have_expired(self, keys: list[int], time: float | None) -> bool:
        """Whether some of these keys had entries, and none has a live one."""
        entries = list(filter(None, map(self._entries.get, keys)))
        return bool(entries) and not any(entry.is_live(time) for entry in entries)


def usage(request: CacheRequest, outcome: Outcome, read: int | None = None) -> Usage:
    """What the provider counts. `read` overrules the simulated hit, where a recording shows another."""
    model, sizes = request.route.cache, request.sizes
    if read is None:
        read = sizes[outcome.hit] if outcome.hit >= 0 else 0
    cached = cached_for_long = read
    for point in outcome.marks:
        if (end := sizes[point.index]) > cached:
            cached = end
        if point.ttl == model.long_ttl and end > cached_for_long:
            cached_for_long = end
    fresh = request.tokens - cached if request.tokens > cached else 0
    return model.reported(Usage(fresh, read, cached - read, cached_for_long - read))
