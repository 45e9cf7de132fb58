"""Which earlier request each one continues, worked out from content alone."""

from msgspec import Struct

from ..model import Prompt
from .kinship import answers, asked_until, is_side_call, last_reply, repeats
from .recent import Recent
from .visit import Conversation, Family, Visit


class Kin(Struct, frozen=True, gc=False):
    parent: Visit | None
    answered: bool = False
    """The request holds a reply to its parent, as opposed to asking the same again."""


_STRANGER = Kin(None)


class Lineage:
    def __init__(self, *, one_conversation: bool = False) -> None:
        self._one_conversation = one_conversation
        self._conversations = 0
        self.recent = Recent()
        self.changed_parts: set[str] = set()
        """The parts of a prompt that have changed within any conversation."""

    def find(self, prompt: Prompt) -> Kin:
        asked = asked_until(prompt)
        if prompt.stands_alone:
            return _STRANGER
        if self._one_conversation:
            parent = self.recent.latest
            return Kin(parent, parent is not None and asked > asked_until(parent.prompt))
        if asked < prompt.messages_start:
            return _STRANGER
        reply = last_reply(prompt, asked)
        if reply.start > prompt.messages_start and (
            parent := self.recent.asking(prompt.trail[reply.start - 1], prompt.setup)
        ):
            return Kin(parent, answered=True)
        if twin := self.recent.asking(prompt.trail[asked], prompt.setup):
            # Once the twin has been answered, the same opening starts a new conversation.
            return _STRANGER if twin.opens and twin.fate.continued else Kin(twin)
        return self._search(prompt, asked, reply.start) if reply else _STRANGER

    def _search(self, prompt: Prompt, asked: int, reply_start: int) -> Kin:
        """Something changed, or the log has a gap. The readings are tried from the best evidence down."""
        index, intact = self._longest_intact(prompt, asked, reply_start)
        if intact and index == reply_start - 1:
            return Kin(intact, answered=True)
        candidates = self.recent.resembling(prompt)
        borrowed = None
        for visit in candidates:
            if answers(visit.prompt, prompt):
                if not is_side_call(visit.prompt, prompt):
                    return Kin(visit, answered=True)
                if prompt.marks_history and not visit.fate.continued and visit.prompt.route == prompt.route:
                    borrowed = borrowed or visit  # a side call, unless it turns out to happen on every turn
        if intact:
            return Kin(intact, answered=index < reply_start)
        if borrowed:
            return Kin(borrowed, answered=True)
        same_setup = (visit for visit in candidates if visit.prompt.setup == prompt.setup)
        return Kin(next((visit for visit in same_setup if repeats(visit.prompt, prompt)), None))

    def _longest_intact(self, prompt: Prompt, asked: int, reply_start: int) -> tuple[int, Visit | None]:
        """A request, under any setup, whose history this one starts with; and where that ends."""
        asked_again: tuple[int, Visit | None] = (-1, None)
        for index in range(asked, prompt.messages_start - 1, -1):
            visit = self.recent.asking(prompt.trail[index])
            if visit is None or is_side_call(visit.prompt, prompt):
                continue
            if index < reply_start:
                return index, visit
            # The same question for another model, or at the start under another setup, is a comparison.
            if not visit.opens and visit.prompt.route.facts.id == prompt.route.facts.id:
                asked_again = (index, visit)
        return asked_again

    def may_have_forgotten(self, prompt: Prompt) -> bool:
        """Whether a request with no parent may have had one. Examples that others start with too are no history."""
        if not self.recent.has_forgotten or prompt.message_count <= 2:
            return False
        sibling = self.recent.opener(prompt.setup)
        return sibling is None or sibling.prompt.segments[2:4] != prompt.segments[2:4]

    def conversation_of(self, prompt: Prompt, kin: Kin) -> Conversation:
        if kin.parent:
            return kin.parent.conversation
        sibling = None if prompt.stands_alone else self.recent.opener(prompt.setup)
        family = sibling.conversation.family if sibling else Family()
        family.conversations += 1
        self._conversations += 1
        return Conversation(self._conversations - 1, family)

    def remember(self, visit: Visit, kin: Kin) -> None:
        if kin.parent and kin.answered:
            visit.conversation.family.continued = True
            if kin.parent.prompt.setup == visit.prompt.setup:
                kin.parent.fate.continued = True
                kin.parent.fate.extended |= not visit.changed
        self.changed_parts.update(visit.changed)
        self.recent.add(visit, starts_conversation=kin.parent is None)
