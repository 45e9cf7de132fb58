"""Who sent what lately, by digest. It keeps next to no text, so 70 conversations and 70,000 get one verdict."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable

from ..model import Exchange, Prompt
from .past import Content, PastRequest

_GENERATION = 500_000
"""In keys, a request counting as `_KEYS_PER_REQUEST` more: some 70,000 requests."""
_KEYS_PER_REQUEST = 4
_LOADED = 128
"""Requests whose content stays at hand although it could be read again. Most of them await their next turn."""
_MOST_HELD_BYTES = 48 << 20
"""The limit on content that cannot be read again: a cassette's, or a live client's."""
_FEWEST_HELD = 16
_BYTES_PER_REQUEST, _BYTES_PER_BLOCK, _BYTES_PER_TOKEN = 2000, 64, 4

HISTORY, BLOCK, LARGE_BLOCK, LAST_WORDS, SESSION = range(1, 6)
"""Salts, which keep apart the kinds of key."""


class Index:
    """Any kind of digest is a key, and leads to a request. What a whole generation goes without adding is forgotten."""

    def __init__(self, read: Callable[[Exchange], Content]) -> None:
        self.keys: dict[int, PastRequest] = {}
        """The young generation, where keys are added."""
        self.unsearched: deque[PastRequest] = deque(maxlen=_GENERATION // _KEYS_PER_REQUEST)
        """Requests that have only their cheap keys so far. Healthy traffic never needs the others."""
        self.latest: PastRequest | None = None
        self.has_forgotten = False
        self._read = read
        self._old: dict[int, PastRequest] = {}
        self._requests = 0
        self._loaded: OrderedDict[PastRequest, None] = OrderedDict()
        self._held: deque[tuple[PastRequest, int]] = deque()
        self._held_bytes = 0

    def get(self, key: int) -> PastRequest | None:
        past = self.keys.get(key) or self._old.get(key)
        return past if past and past.can_load else None

    def find(self, keys: Iterable[int]) -> list[PastRequest]:
        """Each once, in the order of the keys."""
        return list(dict.fromkeys(filter(None, map(self.get, keys))))

    def longest_prefix(self, prompt: Prompt) -> tuple[int, PastRequest | None]:
        """The last block of the longest start of this prompt that was sent before, marked or not; and by whom."""
        young, old, keys = self.keys, self._old, prompt.keys
        is_known = prompt.setup in young or prompt.setup in old
        index = (len(keys) if is_known else prompt.messages_start) - 1
        while index >= 0:
            key = keys[index]
            if (past := young.get(key) or old.get(key)) and past.can_load:
                return index, past
            index -= 1
        return -1, None

    def add(self, past: PastRequest, prompt: Prompt) -> None:
        """Only its new blocks need keys. Where it ends, it takes the key from whoever had it."""
        keys = self.keys
        for key in prompt.keys[past.sent_before + 1 : -1]:
            keys[key] = past
        keys[past.end] = keys[past.setup] = past
        self.latest = past
        self.unsearched.append(past)
        if past.reread:
            self._loaded[past] = None
            self.release()
        else:
            self._hold(past, prompt)
        self._requests += _KEYS_PER_REQUEST
        if self._requests + len(keys) > _GENERATION:
            self.has_forgotten |= bool(self._old)
            self._old, self.keys, self._requests = keys, {}, 0

    def load(self, past: PastRequest) -> Prompt:
        """The request's content stays until `release`."""
        if past.content is None and past.reread:
            past.content = self._read(past.reread())
            self._loaded[past] = None
        return past.prompt

    def release(self) -> None:
        while len(self._loaded) > _LOADED:
            self.unload(next(iter(self._loaded)))

    def unload(self, past: PastRequest) -> None:
        """Let go of the request's content, if that can be read again."""
        if past in self._loaded:
            del self._loaded[past]
            past.content = None

    def _hold(self, past: PastRequest, prompt: Prompt) -> None:
        # It shares with earlier requests whatever it did not change, and is charged for the rest.
        own = past.tokens - prompt.size(past.sent_before)
        if past.changed and "messages" not in past.changed:
            own = prompt.size(prompt.messages_start - 1) + past.tokens - prompt.size(past.reply_end - 1)
        weight = _BYTES_PER_REQUEST + _BYTES_PER_BLOCK * len(prompt.blocks) + _BYTES_PER_TOKEN * own
        self._held.append((past, weight))
        self._held_bytes += weight
        while self._held_bytes > _MOST_HELD_BYTES and len(self._held) > _FEWEST_HELD:
            oldest, weight = self._held.popleft()
            oldest.content = None
            self._held_bytes -= weight
            self.has_forgotten |= not oldest.is_answered
