"""Parses each distinct tool list, system prompt and message once, in bounded memory."""

from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import Raw
from xxhash import xxh3_64_intdigest

from ..jsonio import dumps, loads, thaw
from ..model import Dialect, Segment
from ..model.prompt import Reading
from .dialect import DialectReader, Parsed
from .draft import MOST_ITEMS, Draft, TooManyItems

_GENERATION_BYTES = 8 << 20
_OVERHEAD_BYTES = 500


class Memo:
    """Segments by the digest of their bytes. What a whole generation goes without using is forgotten."""

    def __init__(
        self,
        role: str,
        read: Callable[[Any, Draft], None],
        reading: Reading,
        shortcut: Callable[[Any], Parsed | None] | None = None,
    ) -> None:
        self._shortcut = shortcut
        self._role = role
        self._reading = reading
        self._read = read
        self._young: dict[int, Segment] = {}
        self._old: dict[int, Segment] = {}
        self._weight = 0
        self._items = 0

    def each(self, items: list[Raw]) -> list[Segment]:
        """A segment for each item. A known one costs a hash and a lookup."""
        self._items = len(items)
        if self._items > MOST_ITEMS:
            raise TooManyItems
        known, recall = self._young.get, self._recall
        return [known(key := xxh3_64_intdigest(item)) or recall(key, loads, item) for item in items]

    def whole(self, value: Any) -> Segment:
        """One segment for all of a sliced value."""
        key = 0
        if type(value) is list:
            key = 1
            for item in value:
                key = xxh3_64_intdigest(item, key)
        elif value is not None:
            key = ~xxh3_64_intdigest(dumps(value))
        if segment := self._young.get(key):
            return segment
        self._items = 0
        return self._recall(key, thaw, value)

    def _recall(self, key: int, decode: Callable[[Any], object], encoded: Any) -> Segment:
        segment = self._old.get(key)
        if segment is None:
            if self._shortcut and (parsed := self._shortcut(encoded)):
                segment = parsed[0]
                self._weight += parsed[1] + 2 * _OVERHEAD_BYTES
            else:
                draft = Draft(self._role, self._reading)
                self._read(decode(encoded), draft)
                segment = draft.finish()
                self._items += draft.items
                if self._items > MOST_ITEMS:
                    raise TooManyItems
                self._weight += draft.weight + _OVERHEAD_BYTES * (1 + draft.items)
            # Only new content ages a generation, so a long history that is in use stays whole.
            if self._weight > _GENERATION_BYTES:
                self._old, self._young, self._weight = self._young, {}, 0
        self._young[key] = segment
        return segment


@cache
def memos(dialect: Dialect, reading: Reading) -> tuple[Memo, ...]:
    assert isinstance(dialect, DialectReader)
    tools = Memo("tool", dialect.read_tools, reading)
    system = Memo("system", dialect.read_system, reading, dialect.read_plain_system)
    shortcut = dialect.read_plain_message if reading.takes_cache_control else None  # it knows only Claude's marker
    return tools, system, Memo("user", dialect.read_message, reading, shortcut)
