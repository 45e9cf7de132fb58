"""Parse each distinct tool list, system prompt and message once, in bounded memory."""

from collections.abc import Callable
from typing import Any

from msgspec import Raw
from xxhash import xxh3_64_intdigest

from ..jsonio import dumps, loads, thaw
from ..model import Segment
from .draft import Draft, refuse_too_many

_GENERATION_BYTES = 8 << 20
_OVERHEAD_BYTES = 500


class Memo:
    """Segments by the digest of their bytes. What a whole generation goes without using is forgotten."""

    def __init__(self, role: str, read: Callable[[Any, Draft], None]) -> None:
        self._role = role
        self._read = read
        self._young: dict[int, Segment] = {}
        self._old: dict[int, Segment] = {}
        self._weight = 0
        self._items = 0

    def each(self, items: list[Raw]) -> list[Segment]:
        """A segment for each item. A known item costs a hash and a lookup, both without a Python frame."""
        self._items = len(items)
        refuse_too_many(self._items)
        keys = list(map(xxh3_64_intdigest, items))
        found = map(self._young.get, keys)
        return [known or self._recall(key, loads, item) for known, key, item in zip(found, keys, items, strict=True)]

    def whole(self, value: Any) -> Segment:
        """One segment for all of a sliced value."""
        self._items = 0
        key = xxh3_64_intdigest(b",".join(value), 1) if isinstance(value, list) else xxh3_64_intdigest(dumps(value))
        return self._young.get(key) or self._recall(key, thaw, value)

    def _recall(self, key: int, decode: Callable[[Any], object], encoded: object) -> Segment:
        segment = self._old.get(key)
        if segment is None:
            draft = Draft(self._role)
            self._read(decode(encoded), draft)
            segment = draft.finish()
            self._items += draft.items
            refuse_too_many(self._items)
            # Only new content ages a generation, so a long history that is in use stays whole.
            self._weight += draft.weight + _OVERHEAD_BYTES * (1 + draft.items)
            if self._weight > _GENERATION_BYTES:
                self._old, self._young, self._weight = self._young, {}, 0
        self._young[key] = segment
        return segment
