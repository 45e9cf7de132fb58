"""Places each request among the earlier ones: which it continues, who sent its start, and whose agent it is."""

from collections import deque
from collections.abc import Callable, Iterator

from ..model import Exchange, Prompt
from .agents import Agents
from .index import Index
from .matching import asked_until, last_reply
from .parents import Parents
from .past import Agent, Content, Conversation, PastRequest, Place
from .sharing import LARGE, LONG_HISTORY, SharedText

_MOST_FAILURES = 64


class Tracker:
    def __init__(
        self, read: Callable[[Exchange], Content], numbers: Iterator[int], *, one_conversation: bool, one_test: bool
    ) -> None:
        self.index = Index(read)
        self.failures: deque[int] = deque(maxlen=_MOST_FAILURES)
        """The histories of the latest requests that failed."""
        self._agents = Agents(self.index)
        self._one_conversation = one_conversation
        self._numbers = numbers
        """Of conversations, which another tracker may draw on too."""
        self._parents = Parents(self.index, one_test=one_test)
        self._shared = SharedText(self.index)

    def place(self, exchange: Exchange, prompt: Prompt) -> tuple[Place, PastRequest]:
        """Where the request stands, and what `remember` will keep of it."""
        index, setup, stands_alone = self.index, prompt.setup, prompt.stands_alone
        sent_before, source = (-1, None) if stands_alone else index.longest_prefix(prompt)
        asked = asked_until(prompt)
        place = Place(sent_before, source, asked, last_reply(prompt, asked))
        if stands_alone:
            pass
        elif self._one_conversation:
            place.parent = index.latest
            place.answered = index.latest is not None and asked > asked_until(index.load(index.latest))
        elif asked >= prompt.messages_start and (place.reply or sent_before >= prompt.messages_start):
            self._parents.find(place, prompt, exchange.session)

        if prompt.trailing:
            place.same_trailer = index.get(_trailer_key(prompt))
        parent, latest = place.parent, index.latest
        if parent:
            same_setup = parent if parent.setup == setup else index.get(setup)
            agent, conversation = (same_setup or parent).agent, parent.conversation
            place.extends_parent = sent_before >= 0 and parent.end == prompt.keys[sent_before]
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
            prompt.keys[-1] if prompt.keys else setup,
            prompt.tokens,
            prompt.last_marked,
            place.reply.stop - 1,
            sent_before,
            parent is None or (parent.opens and not place.answered),
            prompt.prewarm,
        )

    def remember(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        parent = place.parent
        if parent and place.answered:
            parent.followed = True
            if parent.setup == past.setup:
                parent.continued = True
                parent.extended |= not past.changed
        self._parents.add(past, place, prompt)
        if parent is None:
            self._remember_opening(past, place, prompt)
        elif past.tokens - prompt.size(prompt.messages_start - 1) > LONG_HISTORY:
            self._shared.add_long_history(past, prompt.blocks[place.asked])
        if prompt.trailing:
            self.index.keys[_trailer_key(prompt)] = past
        self.index.add(past, prompt)

    def note_failure(self, prompt: Prompt) -> None:
        self.failures.append(prompt.history_digest)

    def _agent_of(self, place: Place, prompt: Prompt) -> Agent:
        if same_setup := self.index.get(prompt.setup):
            agent, sibling = same_setup.agent, None
        else:
            agent, sibling = self._agents.find(prompt, place.sent_before, place.source)
            place.new_setup = True
            agent.setups += 1
        if prompt.tokens >= LARGE and not prompt.stands_alone:
            self._shared.find(place, prompt, sibling)
        return agent

    def _conversation_of(self, place: Place) -> Conversation:
        source = place.source
        if source and not source.opens and place.reply and place.sent_before >= place.reply.stop - 1:
            return source.conversation  # a fork
        return Conversation(next(self._numbers))

    def _remember_opening(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        keys, source = self.index.keys, place.source
        past.agent.opened = past.request
        past.agent.conversations += 1
        if place.new_setup:
            self._agents.add(past)
        if source and source.end != (key := prompt.keys[place.sent_before]):
            keys[key] = past  # so that the next to share it knows when it was last sent
        if place.large_blocks:
            self._shared.add_opening(past, place)


def _trailer_key(prompt: Prompt) -> int:
    return hash((prompt.setup, prompt.blocks[prompt.system_start].digest))
