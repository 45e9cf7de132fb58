"""Which earlier request each one continues, worked out from content alone and in bounded memory."""

from collections import deque
from itertools import islice

from msgspec import Struct

from ..model import Block, Finding, Prompt, Usage
from .matching import answers, asked_until, is_side_call, last_reply, repeats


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


class FollowUp(Struct, gc=False):
    """What became of a request. A finding can watch this without keeping a prompt alive."""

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


class PastRequest(Struct, gc=False):
    """An earlier request, as later ones need it."""

    request: int
    line: int | None
    origin: str | None
    prompt: Prompt
    recorded: Usage | None
    conversation: Conversation
    opens: bool
    """No earlier request leads to it."""
    follow_up: FollowUp
    frontier: Frontier | None = None
    changed: dict[str, str | None] = {}
    """The parts that differed from its parent's, each with the likely cause."""
    findings: tuple[Finding, ...] = ()
    thoughts: tuple[Block, ...] = ()
    """The thinking in its recorded answer."""

    @property
    def has_replies(self) -> bool:
        return any(segment.role == "assistant" for segment in self.prompt.segments)


_MOST_BYTES = 24 << 20
_BYTES_PER_VISIT, _BYTES_PER_BLOCK, _BYTES_PER_TOKEN = 4000, 64, 4
_MOST_CANDIDATES = 8
_UNDATED_CHARACTERS = 200
_NO_DIGITS = str.maketrans("0123456789", "#" * 10)
_ANY_SETUP = 0


class RecentRequests:
    def __init__(self) -> None:
        self._requests: deque[tuple[PastRequest, int, tuple[int, ...]]] = deque()
        self._bytes = 0
        self._index: dict[int, PastRequest] = {}
        self._openers: dict[int, PastRequest] = {}
        self.has_forgotten = False
        """A request was dropped that something may yet continue."""

    @property
    def latest(self) -> PastRequest | None:
        return self._requests[-1][0] if self._requests else None

    def asking(self, history: int, setup: int = _ANY_SETUP) -> PastRequest | None:
        """The latest request whose messages, less any prefill, are this `Prompt.trail`."""
        return self._index.get(hash((setup, history)))

    def opener(self, setup: int) -> PastRequest | None:
        """The first request of the latest conversation under this setup."""
        return self._openers.get(setup)

    def openers(self) -> list[PastRequest]:
        """The same for each of the latest few setups."""
        return list(islice(reversed(self._openers.values()), _MOST_CANDIDATES))

    def resembling(self, prompt: Prompt) -> list[PastRequest]:
        """The few that share a telling block with this prompt, and the latest. Unanswered ones come first."""
        first, *rest = prompt.blocks[prompt.messages_start :]
        keys = [first.digest, _undated(first), *[block.digest for block in reversed(rest)]]
        by_content = islice(filter(None, map(self._index.get, keys)), _MOST_CANDIDATES)
        latest = [past for past, _, _ in islice(reversed(self._requests), _MOST_CANDIDATES)]
        # A first request has so few blocks that all of them may have changed.
        unanswered = [past for past in latest if past.opens and not past.has_replies and not past.follow_up.continued]
        unique = {id(past): past for past in (*by_content, *latest[:1], *unanswered)}
        return sorted(unique.values(), key=lambda past: (past.follow_up.continued, -past.request))

    def add(self, past: PastRequest, *, starts_conversation: bool) -> None:
        prompt = past.prompt
        blocks, start, asked = prompt.blocks, prompt.messages_start, asked_until(prompt)
        reply = last_reply(prompt, asked)
        keys: tuple[int, ...] = ()
        if asked >= start:
            # A first request has no reply to be known by, and a stamp may change the little that it has.
            known_by = blocks[reply[-1]].digest if reply else _undated(blocks[start])
            histories = (hash((prompt.setup, prompt.trail[asked])), hash((_ANY_SETUP, prompt.trail[asked])))
            keys = (*histories, blocks[start].digest, known_by, blocks[asked].digest)
            for key in keys:
                self._index[key] = past

        # It shares with earlier requests whatever it did not change, and is charged for the rest.
        own = blocks[start if starts_conversation or "messages" in past.changed else reply.start :]
        if starts_conversation:
            new_setup = self._openers.pop(prompt.setup, None) is None
            self._openers[prompt.setup] = past
        else:
            new_setup = "tools" in past.changed or "system" in past.changed
        tokens = sum([block.tokens for block in (own + blocks[:start] if new_setup else own)])
        weight = _BYTES_PER_VISIT + _BYTES_PER_BLOCK * len(blocks) + _BYTES_PER_TOKEN * tokens
        self._requests.append((past, weight, keys))
        self._bytes += weight
        while self._bytes > _MOST_BYTES and len(self._requests) > _MOST_CANDIDATES:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        past, weight, keys = self._requests.popleft()
        self._bytes -= weight
        self.has_forgotten |= not past.follow_up.continued
        for key in keys:
            if self._index.get(key) is past:
                del self._index[key]
        if self._openers.get(past.prompt.setup) is past:
            del self._openers[past.prompt.setup]


def _undated(block: Block) -> int:
    """A digest of a block's start that no clock or counter moves."""
    return hash(block.text[:_UNDATED_CHARACTERS].translate(_NO_DIGITS)) if block.text else block.gist


class ParentMatch(Struct, frozen=True, gc=False):
    parent: PastRequest | None
    answered: bool = False
    """The request holds a reply to its parent, as opposed to asking the same again."""


_STRANGER = ParentMatch(None)


class Tracker:
    def __init__(self, *, one_conversation: bool = False) -> None:
        self._one_conversation = one_conversation
        self._conversations = 0
        self.recent = RecentRequests()
        self.changed_parts: set[str] = set()
        """The parts of a prompt that have changed within any conversation."""

    def find(self, prompt: Prompt) -> ParentMatch:
        asked = asked_until(prompt)
        if prompt.stands_alone:
            return _STRANGER
        if self._one_conversation:
            parent = self.recent.latest
            return ParentMatch(parent, parent is not None and asked > asked_until(parent.prompt))
        if asked < prompt.messages_start:
            return _STRANGER
        reply = last_reply(prompt, asked)
        if reply.start > prompt.messages_start and (
            parent := self.recent.asking(prompt.trail[reply.start - 1], prompt.setup)
        ):
            return ParentMatch(parent, answered=True)
        if twin := self.recent.asking(prompt.trail[asked], prompt.setup):
            # Once the twin has been answered, the same opening starts a new conversation.
            return _STRANGER if twin.opens and twin.follow_up.continued else ParentMatch(twin)
        return self._search(prompt, asked, reply.start) if reply else _STRANGER

    def _search(self, prompt: Prompt, asked: int, reply_start: int) -> ParentMatch:
        """Something changed, or the log has a gap. The readings are tried from the best evidence down."""
        index, intact = self._longest_intact(prompt, asked, reply_start)
        if intact and index == reply_start - 1:
            return ParentMatch(intact, answered=True)
        candidates = self.recent.resembling(prompt)
        borrowed = None
        for past in candidates:
            if answers(past.prompt, prompt):
                if not is_side_call(past.prompt, prompt):
                    return ParentMatch(past, answered=True)
                if prompt.marks_history and not past.follow_up.continued and past.prompt.route == prompt.route:
                    borrowed = borrowed or past  # a side call, unless it turns out to happen on every turn
        if intact:
            return ParentMatch(intact, answered=index < reply_start)
        if borrowed:
            return ParentMatch(borrowed, answered=True)
        same_setup = (past for past in candidates if past.prompt.setup == prompt.setup)
        return ParentMatch(next((past for past in same_setup if repeats(past.prompt, prompt)), None))

    def _longest_intact(self, prompt: Prompt, asked: int, reply_start: int) -> tuple[int, PastRequest | None]:
        """A request, under any setup, whose history this one starts with; and where that ends."""
        asked_again: tuple[int, PastRequest | None] = (-1, None)
        for index in range(asked, prompt.messages_start - 1, -1):
            past = self.recent.asking(prompt.trail[index])
            if past is None or is_side_call(past.prompt, prompt):
                continue
            if index < reply_start:
                return index, past
            # The same question for another model, or at the start under another setup, is a comparison.
            if not past.opens and past.prompt.route.facts.id == prompt.route.facts.id:
                asked_again = (index, past)
        return asked_again

    def may_have_forgotten(self, prompt: Prompt) -> bool:
        """Whether a request with no parent may have had one. Examples that others start with too are no history."""
        if not self.recent.has_forgotten or prompt.message_count <= 2:
            return False
        sibling = self.recent.opener(prompt.setup)
        return sibling is None or sibling.prompt.segments[2:4] != prompt.segments[2:4]

    def conversation_of(self, prompt: Prompt, match: ParentMatch) -> Conversation:
        if match.parent:
            return match.parent.conversation
        sibling = None if prompt.stands_alone else self.recent.opener(prompt.setup)
        family = sibling.conversation.family if sibling else Family()
        family.conversations += 1
        self._conversations += 1
        return Conversation(self._conversations - 1, family)

    def remember(self, past: PastRequest, match: ParentMatch) -> None:
        if match.parent and match.answered:
            past.conversation.family.continued = True
            if match.parent.prompt.setup == past.prompt.setup:
                match.parent.follow_up.continued = True
                match.parent.follow_up.extended |= not past.changed
        self.changed_parts.update(past.changed)
        self.recent.add(past, starts_conversation=match.parent is None)
