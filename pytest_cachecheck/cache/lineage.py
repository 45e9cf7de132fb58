"""Which earlier request each one continues, worked out from content alone, by index and in bounded memory."""

from collections import deque
from itertools import islice

from msgspec import Struct

from ..model import Block, Finding, Prompt, Usage
from .kinship import answers, asked_until, is_side_call, last_reply, repeats

_MOST_BYTES = 24 << 20
_BYTES_PER_VISIT, _BYTES_PER_BLOCK, _BYTES_PER_TOKEN = 4000, 64, 4
_MOST_CANDIDATES = 8
_MOST_FAMILIES = 256
_UNDATED_CHARACTERS = 200
_NO_DIGITS = str.maketrans("0123456789", "#" * 10)


class Family(Struct, gc=False):
    """The conversations that share one model, tool list, system prompt and set of parameters."""

    conversations: int = 0
    continued: bool = False
    """One of them went past its first request."""
    lapses: int = 0
    """How many of them found that the shared prefix had expired."""


class Conversation(Struct, gc=False):
    number: int
    family: Family
    marked: bool = False
    """One of its requests had a breakpoint."""
    cacheable: bool = False
    """One of its requests marked a prefix that may be long enough to cache."""


class Fate(Struct, gc=False):
    """What became of a request. Apart from `Visit`, so that a finding can watch it without keeping a prompt alive."""

    continued: bool = False
    """A later request carried on from it under the same setup."""
    extended: bool = False
    """One did so with its history intact."""


class Frontier(Struct, frozen=True, gc=False):
    """The longest prefix that a conversation has cached."""

    index: int
    key: int
    request: int

    def within(self, prompt: Prompt) -> "Frontier | None":
        """Where it ends in this prompt, if the prompt starts with it."""
        if self.index < len(prompt.blocks) and prompt.key(self.index) == self.key:
            return self
        # Blocks that the provider leaves out can shift the same prefix to another index.
        for index in range(len(prompt.blocks) if "unrendered" in prompt.traits else 0):
            if prompt.key(index) == self.key:
                return Frontier(index, self.key, self.request)
        return None


class Visit(Struct, gc=False):
    """An earlier request, as later ones need it."""

    request: int
    line: int | None
    origin: str | None
    prompt: Prompt
    recorded: Usage | None
    conversation: Conversation
    opens: bool
    """No earlier request leads to it."""
    fate: Fate
    frontier: Frontier | None = None
    changed: dict[str, str | None] = {}
    """The parts that differed from its parent's, each with the likely cause."""
    findings: tuple[Finding, ...] = ()
    thoughts: tuple[Block, ...] = ()
    """The thinking in its recorded answer."""


class Kin(Struct, frozen=True, gc=False):
    parent: Visit | None
    answered: bool = False
    """The request holds a reply to its parent, as opposed to asking the same again."""


_STRANGER = Kin(None)


class Lineage:
    def __init__(self, *, one_conversation: bool = False) -> None:
        self._one_conversation = one_conversation
        self._recent: deque[tuple[Visit, int, tuple[int, ...]]] = deque()
        self._bytes = 0
        # A visit's whole history, that history under its setup, and a few telling blocks all lead to it.
        self._index: dict[int, Visit] = {}
        self._families: dict[int, tuple[Family, Visit]] = {}
        self._conversations = 0
        self.has_forgotten = False
        self.changed_parts: set[str] = set()
        """The parts of a prompt that have changed within any conversation."""

    def find(self, prompt: Prompt) -> Kin:
        asked = asked_until(prompt)
        if self._one_conversation:
            parent = self._recent[-1][0] if self._recent else None
            return Kin(parent, parent is not None and asked > asked_until(parent.prompt))
        if asked < prompt.messages_start:
            return _STRANGER
        setup, reply = prompt.seeds[2], last_reply(prompt, asked)
        if reply.start > prompt.messages_start:
            parent = self._index.get(hash((setup, prompt.trail[reply.start - 1])))
            if parent:
                return Kin(parent, True)
        if twin := self._index.get(hash((setup, prompt.trail[asked]))):
            return _STRANGER if twin.opens and twin.fate.continued else Kin(twin)
        return self._search(prompt, asked, reply) if reply else _STRANGER

    def _search(self, prompt: Prompt, asked: int, reply: range) -> Kin:
        """Something changed, or the log has a gap."""
        intact = None
        for index in range(asked, prompt.messages_start - 1, -1):
            visit = self._index.get(hash((0, prompt.trail[index])))
            if visit and not is_side_call(visit.prompt, prompt):
                if index < reply.start:
                    intact = visit
                    if index == reply.start - 1:
                        return Kin(visit, True)
                    break
                if not visit.opens and visit.prompt.route.facts.id == prompt.route.facts.id:
                    intact = visit  # asked again under another setup; a parent that it answers is better still
        candidates = self._candidates(prompt)
        borrowed = None
        for visit in candidates:
            if answers(visit.prompt, prompt):
                if not is_side_call(visit.prompt, prompt):
                    return Kin(visit, True)
                if prompt.marks_history and not visit.fate.continued and visit.prompt.route == prompt.route:
                    borrowed = borrowed or visit  # a side call, unless it turns out to happen on every turn
        if borrowed and not intact:
            return Kin(borrowed, True)
        if intact:
            return Kin(
                intact, len(intact.prompt.blocks) - intact.prompt.messages_start <= reply.start - prompt.messages_start
            )
        repeated = (
            visit for visit in candidates if visit.prompt.seeds == prompt.seeds and repeats(visit.prompt, prompt)
        )
        return Kin(next(repeated, None))

    def _candidates(self, prompt: Prompt) -> list[Visit]:
        blocks = prompt.blocks
        digests = [block.digest for block in (blocks[prompt.messages_start], *blocks[: prompt.messages_start : -1])]
        digests.insert(1, _undated(blocks[prompt.messages_start]))
        by_content = islice(filter(None, map(self._index.get, digests)), _MOST_CANDIDATES)
        latest = (visit for visit, _, _ in islice(reversed(self._recent), _MOST_CANDIDATES))
        unique = {id(visit): visit for visit in (*by_content, *latest)}
        return sorted(unique.values(), key=lambda visit: (visit.fate.continued, -visit.request))

    def sibling(self, prompt: Prompt) -> Visit | None:
        """The latest conversation's first request under the same setup."""
        known = self._families.get(prompt.seeds[2])
        return known[1] if known else None

    def cousins(self) -> list[Visit]:
        """A first request for each of the latest setups."""
        return [visit for _, visit in islice(reversed(self._families.values()), _MOST_CANDIDATES)]

    def start_conversation(self, prompt: Prompt) -> Conversation:
        known = self._families.get(prompt.seeds[2])
        family = known[0] if known else Family()
        family.conversations += 1
        self._conversations += 1
        return Conversation(self._conversations - 1, family)

    def remember(self, visit: Visit, kin: Kin) -> None:
        prompt, parent = visit.prompt, kin.parent
        setup, start = prompt.seeds[2], prompt.messages_start
        if parent is None:
            new_from = start if self._families.pop(setup, None) else 0
            self._families[setup] = (visit.conversation.family, visit)
            if len(self._families) > _MOST_FAMILIES:
                del self._families[next(iter(self._families))]
        else:
            new_from = len(parent.prompt.blocks)
            if kin.answered:
                visit.conversation.family.continued = True
                if parent.prompt.seeds == prompt.seeds:
                    parent.fate.continued = True
                    parent.fate.extended |= not visit.changed
            self.changed_parts.update(visit.changed)
        keys: tuple[int, ...] = ()
        if (asked := asked_until(prompt)) >= start:
            blocks, history = prompt.blocks, prompt.trail[asked]
            answer = max(last_reply(prompt, asked).stop - 1, start)
            # A first request has no reply to be known by, and a stamp may change the little that it has.
            telling = (
                blocks[start].digest,
                blocks[answer].digest if parent else _undated(blocks[start]),
                blocks[asked].digest,
            )
            keys = (hash((setup, history)), hash((0, history)), *telling)
            for key in keys:
                self._index[key] = visit
        new_tokens = sum([block.tokens for block in prompt.blocks[new_from:]])
        weight = _BYTES_PER_VISIT + _BYTES_PER_BLOCK * len(prompt.blocks) + _BYTES_PER_TOKEN * new_tokens
        self._recent.append((visit, weight, keys))
        self._bytes += weight
        while self._bytes > _MOST_BYTES and len(self._recent) > _MOST_CANDIDATES:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        visit, weight, keys = self._recent.popleft()
        self._bytes -= weight
        self.has_forgotten |= not visit.fate.continued
        for key in keys:
            if self._index.get(key) is visit:
                del self._index[key]


def _undated(block: Block) -> int:
    """A digest of a block's start that no clock or counter moves."""
    return hash(block.text[:_UNDATED_CHARACTERS].translate(_NO_DIGITS)) if block.text else block.gist
