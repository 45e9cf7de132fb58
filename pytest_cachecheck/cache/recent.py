"""The latest requests, indexed by their content, in bounded memory."""

from collections import deque
from itertools import islice

from ..model import Block, Prompt
from .kinship import asked_until, last_reply
from .visit import Visit

_MOST_BYTES = 24 << 20
_BYTES_PER_VISIT, _BYTES_PER_BLOCK, _BYTES_PER_TOKEN = 4000, 64, 4
_MOST_CANDIDATES = 8
_UNDATED_CHARACTERS = 200
_NO_DIGITS = str.maketrans("0123456789", "#" * 10)
_ANY_SETUP = 0


class Recent:
    def __init__(self) -> None:
        self._visits: deque[tuple[Visit, int, tuple[int, ...]]] = deque()
        self._bytes = 0
        self._index: dict[int, Visit] = {}
        self._openers: dict[int, Visit] = {}
        self.has_forgotten = False
        """A request was dropped that something may yet continue."""

    @property
    def latest(self) -> Visit | None:
        return self._visits[-1][0] if self._visits else None

    def asking(self, history: int, setup: int = _ANY_SETUP) -> Visit | None:
        """The latest request whose messages, less any prefill, are this `Prompt.trail`."""
        return self._index.get(hash((setup, history)))

    def opener(self, setup: int) -> Visit | None:
        """The first request of the latest conversation under this setup."""
        return self._openers.get(setup)

    def openers(self) -> list[Visit]:
        """The same for each of the latest few setups."""
        return list(islice(reversed(self._openers.values()), _MOST_CANDIDATES))

    def resembling(self, prompt: Prompt) -> list[Visit]:
        """The few that share a telling block with this prompt, and the latest. Unanswered ones come first."""
        first, *rest = prompt.blocks[prompt.messages_start :]
        keys = [first.digest, _undated(first), *[block.digest for block in reversed(rest)]]
        by_content = islice(filter(None, map(self._index.get, keys)), _MOST_CANDIDATES)
        latest = [visit for visit, _, _ in islice(reversed(self._visits), _MOST_CANDIDATES)]
        # A first request has so few blocks that all of them may have changed.
        unanswered = [visit for visit in latest if visit.opens and not visit.has_replies and not visit.fate.continued]
        unique = {id(visit): visit for visit in (*by_content, *latest[:1], *unanswered)}
        return sorted(unique.values(), key=lambda visit: (visit.fate.continued, -visit.request))

    def add(self, visit: Visit, *, starts_conversation: bool) -> None:
        prompt = visit.prompt
        blocks, start, asked = prompt.blocks, prompt.messages_start, asked_until(prompt)
        reply = last_reply(prompt, asked)
        keys: tuple[int, ...] = ()
        if asked >= start:
            # A first request has no reply to be known by, and a stamp may change the little that it has.
            known_by = blocks[reply[-1]].digest if reply else _undated(blocks[start])
            histories = (hash((prompt.setup, prompt.trail[asked])), hash((_ANY_SETUP, prompt.trail[asked])))
            keys = (*histories, blocks[start].digest, known_by, blocks[asked].digest)
            for key in keys:
                self._index[key] = visit

        # It shares with earlier requests whatever it did not change, and is charged for the rest.
        own = blocks[start if starts_conversation or "messages" in visit.changed else reply.start :]
        if starts_conversation:
            new_setup = self._openers.pop(prompt.setup, None) is None
            self._openers[prompt.setup] = visit
        else:
            new_setup = "tools" in visit.changed or "system" in visit.changed
        tokens = sum([block.tokens for block in (own + blocks[:start] if new_setup else own)])
        weight = _BYTES_PER_VISIT + _BYTES_PER_BLOCK * len(blocks) + _BYTES_PER_TOKEN * tokens
        self._visits.append((visit, weight, keys))
        self._bytes += weight
        while self._bytes > _MOST_BYTES and len(self._visits) > _MOST_CANDIDATES:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        visit, weight, keys = self._visits.popleft()
        self._bytes -= weight
        self.has_forgotten |= not visit.fate.continued
        for key in keys:
            if self._index.get(key) is visit:
                del self._index[key]
        if self._openers.get(visit.prompt.setup) is visit:
            del self._openers[visit.prompt.setup]


def _undated(block: Block) -> int:
    """A digest of a block's start that no clock or counter moves."""
    return hash(block.text[:_UNDATED_CHARACTERS].translate(_NO_DIGITS)) if block.text else block.gist
