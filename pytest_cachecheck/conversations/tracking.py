"""Places each request among the earlier ones: which it continues, who sent its start, and whose agent it is."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from ..model import Block, Exchange, Prompt
from .agents import Agents
from .changes import ACCIDENTS, compare
from .index import Index
from .matching import answered_at, asked_until, is_beyond_chance, is_side_call, keeps_its_ending, last_reply, prose
from .past import Agent, Content, Conversation, PastRequest
from .text import endings_in, is_near_the_middle, last_words, sample_of, text_keys

LARGE = 200
"""Tokens. Less than this, shared between conversations, is not worth a marker."""

_MOST_CANDIDATES = 8
_BLOCKS_SEARCHED = _MOST_FAILURES = 64
_tokens_of = attrgetter("tokens")
_EDGE = 512
"""Characters at each end of a large text, by which to find another that starts or ends alike."""
_LONG_HISTORY, _TELLING_REPLY = 1000, 16
# Salts, which keep apart the kinds of key in the index.
_HISTORY, _BLOCK, _LARGE_BLOCK, _LAST_WORDS, _SESSION, _TRAILING = 1, 2, 3, 4, 5, 6


class Place(Struct, gc=False):
    """Where a request stands."""

    sent_before: int
    """Index of the last block of the longest start that anybody has sent before, marked or not."""
    source: PastRequest | None
    """Who sent that."""
    asked: int
    reply: range
    """The assistant's last run of blocks."""
    parent: PastRequest | None = None
    answered: bool = False
    """The request holds a reply to its parent, as opposed to asking the same again."""
    extends_parent: bool = False
    """It starts with all of its parent, under the same setup."""
    by_chance: bool = False
    """Its parent's history is its own, but so short that a stranger could have it too. A clock or an id differs."""
    similar: PastRequest | None = None
    """For a request without a parent: one that has much of the same text, behind another start."""
    quoted: PastRequest | None = None
    """For a request without a parent: one whose history it holds as plain text."""
    large_blocks: Sequence[Block] = ()
    """For a request without a parent: those that are new and that a builder could move, largest first."""
    new_setup: bool = False
    same_trailer: PastRequest | None = None
    """The latest request under the same setup that had the same text behind its breakpoints."""


class Tracker:
    def __init__(self, read: Callable[[Exchange], Content], *, one_conversation: bool, one_test: bool) -> None:
        """In `one_test` there are no strangers to be alike by chance."""
        self.index = Index(read)
        self.latest: PastRequest | None = None
        self.failures: deque[int] = deque(maxlen=_MOST_FAILURES)
        """The histories of the latest requests that failed."""
        self._agents = Agents(self.index)
        self._one_conversation = one_conversation
        self._one_test = one_test
        self._conversations = 0
        self._common: set[int] = set()
        """Short blocks that several conversations are known to hold."""
        self._has_long_history = False

    def place(self, exchange: Exchange, prompt: Prompt) -> tuple[Place, PastRequest]:
        """Where the request stands, and what `remember` will keep of it."""
        index, setup, stands_alone = self.index, prompt.seeds[-1], prompt.stands_alone
        sent_before, source = (-1, None) if stands_alone else index.longest_prefix(prompt)
        asked = asked_until(prompt)
        place = Place(sent_before, source, asked, last_reply(prompt, asked))
        if stands_alone:
            pass
        elif self._one_conversation:
            place.parent = self.latest
            place.answered = self.latest is not None and asked > asked_until(index.load(self.latest))
        elif asked >= prompt.messages_start and (place.reply or sent_before >= prompt.messages_start):
            self._find_parent(place, prompt, exchange.session)

        if prompt.trailing:
            place.same_trailer = index.get(_trailer_key(prompt))
        parent, latest, last = place.parent, self.latest, len(prompt.blocks) - 1
        if parent:
            same_setup = parent if parent.setup == setup else index.get(setup)
            agent, conversation = (same_setup or parent).agent, parent.conversation
            place.extends_parent = sent_before >= 0 and parent.end == prompt.key(sent_before)
        else:
            agent, conversation = self._agent_of(place, prompt), self._conversation_of(place)
        return place, PastRequest(
            exchange.request,
            exchange.line,
            exchange.time,
            latest.url if latest and latest.url == exchange.url else exchange.url,  # one string for all
            exchange.session,
            exchange.caller,
            exchange.origin,
            None if prompt.inherited else exchange.reread,  # a thread's history is not in its body
            Content(prompt),
            agent,
            conversation,
            setup,
            prompt.key(last) if last >= 0 else setup,
            prompt.tokens(),
            prompt.last_marked,
            place.reply.stop - 1,
            sent_before,
            parent is None or (parent.opens and not place.answered),
            prompt.prewarm,
        )

    def remember(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        parent, keys = place.parent, self.index.keys
        if parent and place.answered:
            parent.followed = True
            if parent.setup == past.setup:
                parent.continued = True
                parent.extended |= not past.changed
        if place.asked >= prompt.messages_start:
            history = prompt.trail[place.asked] ^ _HISTORY
            if parent is None and history in keys:
                self._common.update(it.gist for it in prompt.blocks[prompt.messages_start :] if it.tokens < LARGE)
            keys[history] = past
        if parent is None:
            self._remember_opening(past, place, prompt)
        elif prompt.size - prompt.segments[0].tokens - prompt.segments[1].tokens > _LONG_HISTORY:
            self._has_long_history = True
            keys[hash(last_words(prose(prompt.blocks[place.asked]))) ^ _LAST_WORDS] = past
        if prompt.trailing:
            keys[_trailer_key(prompt)] = past
        if past.session:
            keys[hash(past.session) ^ _SESSION] = past
        self.index.add(past, prompt)
        self.latest = past

    def note_failure(self, prompt: Prompt) -> None:
        self.failures.extend(prompt.trail[-1:])

    def _find_parent(self, place: Place, prompt: Prompt, session: str | None) -> None:
        reply, source, start = place.reply, place.source, prompt.messages_start
        if place.sent_before >= max(reply.stop - 1, start) and source:
            # It has no new reply: a retry, a fork, or a question behind examples that others have too.
            ends_there = (
                source.end == prompt.key(place.sent_before) or place.sent_before >= place.asked > source.reply_end
            )
            # Once an opening has been answered, the same one starts a new conversation.
            if ends_there and not (source.opens and source.continued) and _may_join(source, session):
                place.parent = source
            return
        if place.sent_before >= reply.start - 1 >= start:
            parent = source if place.sent_before == reply.start - 1 else self.index.get(prompt.key(reply.start - 1))
            if parent and parent.reply_end < reply.start and _may_join(parent, session):
                place.parent, place.answered = parent, True
                return
        if reply:
            self._search(place, prompt, session)

    def _search(self, place: Place, prompt: Prompt, session: str | None) -> None:
        """Something changed, or the log has a gap. The readings are tried from the best evidence down."""
        side_call = by_luck = None
        for past, answered, by_chance in self._readings(place, prompt, session):
            if by_chance:
                change = compare(past.prompt, prompt)
                if change and change.diagnosis.cause in ACCIDENTS:
                    by_luck = by_luck or past
            elif not _may_join(past, session) or is_side_call(past.prompt, prompt):
                side_call = side_call or (past, answered)
            elif answered or not side_call:
                place.parent, place.answered = past, answered
                return
        if side_call:
            place.parent, place.answered = side_call
        elif by_luck:
            place.parent, place.answered, place.by_chance = by_luck, True, True

    def _readings(self, place: Place, prompt: Prompt, session: str | None) -> Iterator[tuple[PastRequest, bool, bool]]:
        """Possible parents: each with whether it is answered, and whether chance could have done it."""
        reply, start = place.reply, prompt.messages_start
        yield from self._intact(place, prompt, session, [reply.start - 1] if reply.start > start else [])
        for past in self._candidates(place, prompt, session):
            earlier = self.index.load(past)
            if past.setup == prompt.setup and keeps_its_ending(earlier, prompt) and not _extends(past, place):
                if self._is_linked(past, prompt, place.sent_before + 1, session):
                    yield past, answered_at(earlier, prompt) is not None, False
            elif (answer := answered_at(earlier, prompt)) and self._is_linked(past, prompt, answer, session):
                yield past, True, False
        yield from self._intact(
            place, prompt, session, [at for at in range(place.asked, start - 1, -1) if at != reply.start - 1]
        )

    def _intact(
        self, place: Place, prompt: Prompt, session: str | None, ends: list[int]
    ) -> Iterator[tuple[PastRequest, bool, bool]]:
        """The requests, under any setup, whose whole history this one starts with."""
        for end in ends:
            own = self.index.get(prompt.key(end)) if end <= place.sent_before else None
            past = own if own and own.end == prompt.key(end) else self.index.get(prompt.trail[end] ^ _HISTORY)
            # Another session can only have borrowed it, which shows if it is long and the setup is another.
            if past is None or not (_may_join(past, session) or (past is not own and past.tokens > _LONG_HISTORY)):
                continue
            earlier, answered = self.index.load(past), end < place.reply.start
            # The same question for another model, or at the start under another setup, is a comparison.
            if answered or not (past.opens or earlier.route.facts.id != prompt.route.facts.id):
                is_known = past is own and not answered
                yield past, answered, not (is_known or self._is_linked(past, prompt, end + 1, session))
                if past is own:
                    return

    def _is_linked(self, past: PastRequest, prompt: Prompt, answer: int, session: str | None) -> bool:
        if session and past.session == session:
            return True
        said = past.answer
        replayed = {block.digest for block in prompt.blocks[answer : answer + len(said)]}
        if any(block.digest in replayed and block.tokens >= _TELLING_REPLY for block in said):
            return True
        earlier = past.prompt
        old, new = earlier.blocks[earlier.messages_start :], prompt.blocks[prompt.messages_start : answer]
        own = max(past.sent_before + 1 - earlier.messages_start, 0) if past.opens else 0
        return is_beyond_chance(old, new, own, self._common, trusting=self._one_test)

    def _candidates(self, place: Place, prompt: Prompt, session: str | None) -> list[PastRequest]:
        """The few that share a telling block with this prompt. Those that still await an answer come first."""
        self._index_blocks()
        history = prompt.blocks[prompt.messages_start : place.reply.start]
        texts = [*history[-2:][::-1], *history[:1]]
        keys = [block.gist for block in history[: -_BLOCKS_SEARCHED - 1 : -1]]
        keys[2:2] = [key for block in texts for key in _text_keys(block)]
        found = self.index.find(key ^ _BLOCK for key in keys)[:_MOST_CANDIDATES]
        found += filter(
            None, [place.source, self.latest, self.index.get(hash(session) ^ _SESSION) if session else None]
        )
        usable = (past for past in dict.fromkeys(found) if _may_join(past, session) and (past.content or past.reread))
        return sorted(usable, key=lambda past: (past.continued, -past.request))

    def _index_blocks(self) -> None:
        """Make each request that awaits an answer findable by its last question, its last reply and its opening."""
        index = self.index
        while index.unsearched:
            past = index.unsearched.popleft()
            if past.continued or not (past.content or past.reread):
                continue
            prompt = index.load(past)
            if (asked := asked_until(prompt)) >= prompt.messages_start:
                ends = {prompt.messages_start, max(past.reply_end, prompt.messages_start), asked}
                for block in map(prompt.blocks.__getitem__, ends):
                    other = index.get(block.gist ^ _BLOCK)
                    if other and other.conversation is not past.conversation and block.tokens < LARGE:
                        self._common.add(block.gist)
                    index.keys[block.gist ^ _BLOCK] = past
                index.keys.update({key ^ _BLOCK: past for key in _text_keys(prompt.blocks[asked])})
            if len(index.unsearched) > _MOST_CANDIDATES:
                index.release()

    def _agent_of(self, place: Place, prompt: Prompt) -> Agent:
        if same_setup := self.index.get(prompt.seeds[-1]):
            agent, sibling = same_setup.agent, None
        else:
            agent, sibling = self._agents.find(prompt, place.sent_before, place.source)
            place.new_setup = True
            agent.setups += 1
        if prompt.size < LARGE or prompt.stands_alone:
            return agent
        if large := _large_new_blocks(place, prompt):
            large.sort(key=_tokens_of, reverse=True)
            place.large_blocks = large
            place.similar = self._similar(large, place.source, sibling)
            place.quoted = self._quoted(large) if self._has_long_history else None
        elif sibling and prompt.tokens(prompt.messages_start - 1) - prompt.tokens(place.sent_before) >= LARGE:
            place.similar = sibling
        return agent

    def _similar(
        self, large: list[Block], source: PastRequest | None, sibling: PastRequest | None
    ) -> PastRequest | None:
        found = self.index.find([key for block in large for key in _large_keys(block)])
        if found or sibling:
            return found[0] if found else sibling
        has_sample = source and source.sample and is_near_the_middle(source.sample, large[0].text or "")
        return source if has_sample else None

    def _quoted(self, large: list[Block]) -> PastRequest | None:
        endings = (ending for block in large if block.text for ending in endings_in(block.text))
        found = self.index.find(hash(ending) ^ _LAST_WORDS for ending in endings)
        return max(found, key=lambda past: past.request, default=None)

    def _conversation_of(self, place: Place) -> Conversation:
        source = place.source
        if source and not source.opens and place.reply and place.sent_before >= place.reply.stop - 1:
            return source.conversation  # a fork
        self._conversations += 1
        return Conversation(self._conversations - 1)

    def _remember_opening(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        keys, source = self.index.keys, place.source
        past.agent.opened = past.request
        past.agent.conversations += 1
        if place.new_setup:
            self._agents.add(past)
        if source and source.end != (key := prompt.key(place.sent_before)):
            keys[key] = past  # so that the next to share it knows when it was last sent
        if large := place.large_blocks:
            for block in large:
                for key in _large_keys(block):
                    keys[key] = past
            past.sample = sample_of(large[0].text or "")


def _trailer_key(prompt: Prompt) -> int:
    return prompt.setup ^ prompt.blocks[prompt.system_start].digest ^ _TRAILING


def _may_join(past: PastRequest, session: str | None) -> bool:
    return session is None or past.session is None or past.session == session


def _extends(past: PastRequest, place: Place) -> bool:
    return past.end == past.prompt.key(min(place.sent_before, len(past.prompt.blocks) - 1))


def _text_keys(block: Block) -> list[int]:
    return text_keys(block.text) if block.text else [hash(block.ref)] if block.ref else []


def _large_new_blocks(place: Place, prompt: Prompt) -> list[Block]:
    """A history that the model has answered stays where it is."""
    end = prompt.messages_start if place.reply.stop - 1 > place.sent_before and place.reply else len(prompt.blocks)
    return [block for block in prompt.blocks[place.sent_before + 1 : end] if block.tokens >= LARGE]


def _large_keys(block: Block) -> tuple[int, ...]:
    if block.text is None:
        return (block.digest ^ _LARGE_BLOCK,)
    return hash(block.text[:_EDGE]) ^ _LARGE_BLOCK, hash(block.text[-_EDGE:]) ^ _LARGE_BLOCK
