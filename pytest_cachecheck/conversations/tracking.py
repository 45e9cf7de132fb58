"""Places each request among the earlier ones, and remembers it. Nothing else writes the history of a run."""

from collections import deque
from collections.abc import Callable, Iterator

from ..model import Exchange, Prompt, Reply, last_markable
from ..model.estimate import may_be_cached, prompt_size
from .agents import Agents
from .changes import changes, last_that_stays
from .deployments import Deployments, Switch
from .index import Index
from .matching import asked_until, last_reply
from .parents import Parents
from .past import Agent, Content, Conversation, NextTurn, PastRequest, Place
from .sharing import LARGE, LONG_HISTORY, SharedText

_MOST_FAILURES = 64
_REFUSALS = (400, 413)


class Tracker:
    def __init__(
        self, read: Callable[[Exchange], Content], numbers: Iterator[int], *, one_conversation: bool, one_test: bool
    ) -> None:
        """`numbers` are for conversations. Another tracker may draw on them too."""
        self.index = Index(read)
        self.deployments = Deployments()
        self._failed_histories: deque[int] = deque(maxlen=_MOST_FAILURES)
        self._agents = Agents(self.index)
        self._one_conversation = one_conversation
        self._numbers = numbers
        self._parents = Parents(self.index, one_test=one_test)
        self._shared = SharedText(self.index)

    def place(self, exchange: Exchange, prompt: Prompt, number: int, file: str) -> tuple[Place, PastRequest]:
        """Where the request stands, and what `remember` will keep of it."""
        index, setup, place = self.index, prompt.setup, self._find(exchange, prompt)
        parent, latest = place.parent, index.latest
        changed: dict[str, str | None] | None = None
        if parent:
            same_setup = parent if parent.setup == setup else index.get(setup)
            agent, conversation = (same_setup or parent).agent, parent.conversation
            if place.sent_before < 0 or parent.end != prompt.keys[place.sent_before]:
                place.changes = tuple(changes(index.load(parent), prompt))
                changed = {change.part: change.diagnosis.cause for change in place.changes}
        else:
            agent, conversation = self._agent_of(place, prompt), self._conversation_of(place)
        past = PastRequest(
            number,
            file,
            exchange.request,
            exchange.line,
            exchange.time,
            latest.url if latest and latest.url == exchange.url else exchange.url,  # one string for all
            exchange.certain_session,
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
            place.sent_before,
            parent is None or (parent.opens and not place.answered),
            prompt.prewarm,
            changed,
            bool(changed) and prompt.history_digest in self._failed_histories,
        )
        if exchange.reply:
            _note_reply(past, prompt, exchange.reply)
        return place, past

    def load_neighbours(self, place: Place) -> None:
        """Have at hand the prompts of the earlier requests that this place names."""
        for past in (place.parent, place.similar, place.quoted):
            if past:
                self.index.load(past)

    def remember(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        agent, conversation = past.agent, past.conversation
        if past.recorded:
            agent.written_for_long += past.recorded.cache_write_1h
            if past.time and past.time - (agent.latest_time or past.time) > prompt.route.cache.shortest_life:
                agent.read_after_pauses += past.recorded.cache_read
        agent.note_time(past.time)
        agent.gaps += place.follows_a_gap
        if past.last_marked >= 0 and not conversation.cacheable:
            conversation.marked, conversation.cacheable = True, may_be_cached(prompt, past.last_marked, past.recorded)
        self._parents.add(past, place, prompt)
        if place.parent:
            self._remember_turn(past, place, place.parent, prompt)
        else:
            self._remember_opening(past, place, prompt)
        if prompt.trailing:
            self.index.keys[_instructions_key(prompt)] = past
        self.index.add(past, prompt)

    def note_failure(self, place: Place, prompt: Prompt, status: int | None) -> None:
        """A request that failed left nothing behind for a later one to lose, but it may explain what comes next."""
        self._failed_histories.append(prompt.history_digest)
        if place.parent and status in _REFUSALS:
            place.parent.next_turn = max(place.parent.next_turn, NextTurn.REFUSED)

    def _find(self, exchange: Exchange, prompt: Prompt) -> Place:
        index, asked = self.index, asked_until(prompt)
        if prompt.stands_alone:
            return Place(-1, None, asked, last_reply(prompt, asked))
        place = Place(*index.longest_prefix(prompt), asked, last_reply(prompt, asked))
        if self._one_conversation:
            place.parent = index.latest
            place.answered = index.latest is not None and asked > asked_until(index.load(index.latest))
        elif asked >= prompt.messages_start and (place.reply or place.sent_before >= prompt.messages_start):
            self._parents.find(place, prompt, exchange.certain_session)
        if prompt.trailing:
            place.same_instructions = index.get(_instructions_key(prompt))
        return place

    def _agent_of(self, place: Place, prompt: Prompt) -> Agent:
        if same_setup := self.index.get(prompt.setup):
            agent, sibling = same_setup.agent, None
        else:
            agent, sibling = self._agents.find(prompt, place.sent_before, place.source)
            place.new_setup = True
        if prompt.tokens >= LARGE and not prompt.stands_alone:
            self._shared.find(place, prompt, sibling)
        return agent

    def _conversation_of(self, place: Place) -> Conversation:
        source = place.source
        if source and not source.opens and place.reply and place.sent_before >= place.reply.stop - 1:
            return source.conversation  # a fork
        return Conversation(next(self._numbers))

    def _remember_turn(self, past: PastRequest, place: Place, parent: PastRequest, prompt: Prompt) -> None:
        past.agent.turns += 1
        if place.answered:
            same_setup = NextTurn.SAME_SETUP if place.changes else NextTurn.INTACT
            parent.next_turn = max(parent.next_turn, same_setup if parent.setup == past.setup else NextTurn.OTHER_SETUP)
            parent.ending_stayed = not place.changes or _note_ending(parent, place)
        for change in place.changes:
            if change.may_be_deployed:
                self.deployments.note_change(Switch.between(parent.prompt, prompt, change.part), past.number)
        if past.tokens - prompt.size(prompt.messages_start - 1) > LONG_HISTORY:
            self._shared.add_long_history(past, prompt.blocks[place.asked])
        if parent.is_answered and not parent.opens:  # the agent's next conversation may be compared with an opening
            self.index.unload(parent)

    def _remember_opening(self, past: PastRequest, place: Place, prompt: Prompt) -> None:
        agent, source = past.agent, place.source
        agent.latest_opening = past.number
        agent.conversations += 1
        if place.new_setup:
            agent.setups += 1
            self._agents.add(past)
        self.deployments.note_opening(prompt, past.number)
        if source and source.end != (key := prompt.keys[place.sent_before]):
            self.index.keys[key] = past  # so that the next to share this start knows when it was last sent
        if place.large_blocks:
            self._shared.add_opening(past, place)


def _note_ending(parent: PastRequest, place: Place) -> bool:
    """Whether something behind the parent's markers stayed. If not, its agent is known to end requests so."""
    earlier = parent.prompt
    stayed = not earlier.marks_history or last_that_stays(earlier, place.changes) > earlier.last_marked
    if not stayed:
        parent.agent.passing_endings.add(last_markable(earlier.blocks) - earlier.last_marked)
    return stayed


def _note_reply(past: PastRequest, prompt: Prompt, reply: Reply) -> None:
    past.upstream = reply.upstream
    if reply.usage and reply.iterated:
        past.server_wrote = reply.usage.cache_write
    elif reply.usage and (reply.usage.cached or prompt_size(prompt, reply.usage)[1]):  # or else a mock made it up
        past.recorded = prompt.route.cache.implied(reply.usage)


def _instructions_key(prompt: Prompt) -> int:
    return hash((prompt.setup, prompt.blocks[prompt.system_start].digest))
