"""Which earlier request a new one continues. That is nearly always one lookup; else a few are weighed."""

from collections.abc import Iterator

from ..model import Block, Prompt
from .changes import ACCIDENTS, compare
from .index import BLOCK, HISTORY, SESSION, Index
from .matching import answered_at, asked_until, is_beyond_chance, is_side_call, keeps_its_ending
from .past import PastRequest, Place
from .sharing import LARGE, LONG_HISTORY
from .text import text_keys

_MOST_CANDIDATES = 8
_BLOCKS_SEARCHED = 64
_TELLING_REPLY = 16


class Parents:
    def __init__(self, index: Index, *, one_test: bool) -> None:
        """In `one_test` there are no strangers to be alike by chance."""
        self.index = index
        self._one_test = one_test
        self._common: set[int] = set()
        """Short blocks that several conversations are known to hold."""

    def add(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        keys = self.index.keys
        if place.asked >= prompt.messages_start:
            history = prompt.keys[place.asked] ^ prompt.setup ^ HISTORY
            if place.parent is None and history in keys:
                self._common.update(it.gist for it in prompt.blocks[prompt.messages_start :] if it.tokens < LARGE)
            keys[history] = past
        if past.session:
            keys[hash(past.session) ^ SESSION] = past

    def find(self, place: Place, prompt: Prompt, session: str | None) -> None:
        reply, source, start = place.reply, place.source, prompt.messages_start
        if place.sent_before >= start and place.sent_before >= reply.stop - 1 and source:
            # It has no new reply: a retry, a fork, or a question behind examples that others have too.
            ends_there = (
                source.end == prompt.keys[place.sent_before] or place.sent_before >= place.asked > source.reply_end
            )
            # Once an opening has been answered, the same one starts a new conversation.
            if ends_there and not (source.opens and source.is_answered) and _may_join(source, session):
                place.parent = source
            return
        if place.sent_before >= reply.start - 1 >= start:
            parent = source if place.sent_before == reply.start - 1 else self.index.get(prompt.keys[reply.start - 1])
            if parent and parent.reply_end < reply.start and _may_join(parent, session):
                place.parent, place.answered = parent, True
                return
        if reply:
            self._search(place, prompt, session)

    def _search(self, place: Place, prompt: Prompt, session: str | None) -> None:
        """Something changed, or the log has a gap. The possible parents are tried from the best evidence down."""
        side_call = unproven = None
        for past, answered, by_chance in self._possible_parents(place, prompt, session):
            if by_chance:
                change = compare(past.prompt, prompt)
                if change and change.diagnosis.cause in ACCIDENTS:
                    unproven = unproven or past
            elif not _may_join(past, session) or is_side_call(past.prompt, prompt):
                side_call = side_call or (past, answered)
            elif answered or not side_call:
                place.parent, place.answered = past, answered
                return
        if side_call:
            place.parent, place.answered = side_call
        elif unproven:
            place.parent, place.answered, place.by_chance = unproven, True, True

    def _possible_parents(
        self, place: Place, prompt: Prompt, session: str | None
    ) -> Iterator[tuple[PastRequest, bool, bool]]:
        """Each with whether it is answered, and whether chance could have done it."""
        reply, start = place.reply, prompt.messages_start
        yield from self._intact(place, prompt, session, [reply.start - 1] if reply.start > start else [])
        for past in self._candidates(place, prompt, session):
            earlier = self.index.load(past)
            departs = place.sent_before < len(earlier.blocks) - 1
            if past.setup == prompt.setup and departs and keeps_its_ending(earlier, prompt):
                if self._is_linked(past, prompt, place.sent_before + 1, session):
                    yield past, answered_at(earlier, prompt) is not None, False
                continue
            answer = answered_at(earlier, prompt, same_session=session is not None and session == past.session)
            if answer and self._is_linked(past, prompt, answer, session):
                yield past, True, False
            elif past.setup == prompt.setup and not past.is_answered and _replays(past, prompt, reply.start):
                yield past, True, False  # a summary has taken the place of all that came before the reply
        yield from self._intact(
            place, prompt, session, [at for at in range(place.asked, start - 1, -1) if at != reply.start - 1]
        )

    def _intact(
        self, place: Place, prompt: Prompt, session: str | None, ends: list[int]
    ) -> Iterator[tuple[PastRequest, bool, bool]]:
        """The requests, under any setup, whose whole history this one starts with."""
        for end in ends:
            own = self.index.get(prompt.keys[end]) if end <= place.sent_before else None
            past = (
                own
                if own and own.end == prompt.keys[end]
                else self.index.get(prompt.keys[end] ^ prompt.setup ^ HISTORY)
            )
            # Another session can only have borrowed it, which shows if it is long and the setup is another.
            if past is None or not (_may_join(past, session) or (past is not own and past.tokens > LONG_HISTORY)):
                continue
            earlier, answered = self.index.load(past), end < place.reply.start
            # The same question for another model, or at the start under another setup, is a comparison.
            if answered or not (past.opens or earlier.route.facts.id != prompt.route.facts.id):
                is_known = prompt.hides_history if answered else past is own  # a stored history is named by its id
                yield past, answered, not (is_known or self._is_linked(past, prompt, end + 1, session))
                if past is own:
                    return

    def _is_linked(self, past: PastRequest, prompt: Prompt, answer: int, session: str | None) -> bool:
        if session and past.session == session:
            return True
        earlier = past.prompt
        old, new = earlier.blocks[earlier.messages_start :], prompt.blocks[prompt.messages_start : answer]
        own = max(past.sent_before + 1 - earlier.messages_start, 0) if past.opens else 0
        is_alike = is_beyond_chance(old, new, own, self._common, trusting=self._one_test)
        return is_alike or _replays(past, prompt, answer)

    def _candidates(self, place: Place, prompt: Prompt, session: str | None) -> list[PastRequest]:
        """The few that share a telling block with this prompt. Those that still await an answer come first."""
        self._index_blocks()
        history = prompt.blocks[prompt.messages_start : place.reply.start]
        texts = [*history[-2:][::-1], *history[:1]]
        keys = [block.gist for block in history[: -_BLOCKS_SEARCHED - 1 : -1]]
        keys[2:2] = [key for block in texts for key in _text_keys(block)]
        found = self.index.find(key ^ BLOCK for key in keys)[:_MOST_CANDIDATES]
        found += filter(
            None, [place.source, self.index.latest, self.index.get(hash(session) ^ SESSION) if session else None]
        )
        usable = (past for past in dict.fromkeys(found) if _may_join(past, session) and past.can_load)
        return sorted(usable, key=lambda past: (past.is_answered, -past.request))

    def _index_blocks(self) -> None:
        """Make each request that awaits an answer findable by its last question, its last reply and its opening."""
        index = self.index
        while index.unsearched:
            past = index.unsearched.popleft()
            if past.is_answered or not past.can_load:
                continue
            prompt = index.load(past)
            if (asked := asked_until(prompt)) >= prompt.messages_start:
                ends = {prompt.messages_start, max(past.reply_end, prompt.messages_start), asked}
                for block in map(prompt.blocks.__getitem__, ends):
                    other = index.get(block.gist ^ BLOCK)
                    if other and other.conversation is not past.conversation and block.tokens < LARGE:
                        self._common.add(block.gist)
                    index.keys[block.gist ^ BLOCK] = past
                # The question may have a reminder behind it, which the next turn will not have.
                for at in {min(max(past.reply_end + 1, prompt.messages_start), asked), asked}:
                    index.keys.update({key ^ BLOCK: past for key in _text_keys(prompt.blocks[at])})
            if len(index.unsearched) > _MOST_CANDIDATES:
                index.release()


def _may_join(past: PastRequest, session: str | None) -> bool:
    return session is None or past.session is None or past.session == session


def _replays(past: PastRequest, prompt: Prompt, index: int) -> bool:
    """Whether the prompt has a telling block of the earlier request's recorded answer, from this index on."""
    said = past.answer
    replayed = {block.digest for block in prompt.blocks[index : index + len(said)]}
    return any(block.digest in replayed and block.tokens >= _TELLING_REPLY for block in said)


def _text_keys(block: Block) -> list[int]:
    return text_keys(block.text) if block.text else [hash(block.ref)] if block.ref else []
