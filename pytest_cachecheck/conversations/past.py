"""What is remembered of an earlier request, its conversation and its agent; and where a new one stands among them."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from msgspec import Struct, field

from ..model import Block, Caller, Exchange, Prompt, Segment, Usage
from .changes import Change

_FEW_GAPS, _FEW_GAPS_PER_TURN = 2, 0.1


class Agent(Struct, eq=False, gc=False):
    """A tool list and system prompt, but for what varies in them."""

    name: str
    """A digest that is the same in every file."""
    first_time: float | None = None
    latest_time: float | None = None
    latest_opening: int = -1
    """The number of the request that began its latest conversation."""
    conversations: int = 0
    turns: int = 0
    """How many of its requests continue another."""
    setups: int = 0
    """How many different setups its conversations have opened with."""
    passing_endings: set[int] = field(default_factory=set)
    """The counts of blocks that its requests have had behind their last marker, for that one request."""
    gaps: int = 0
    """How many of its requests follow a turn that the recording lacks."""
    written_for_long: int = 0
    read_after_pauses: int = 0
    """Tokens, as far as its responses show them."""

    def note_time(self, time: float | None) -> None:
        if time is not None:
            self.first_time = time if self.first_time is None else self.first_time
            self.latest_time = time

    @property
    def is_sampled(self) -> bool:
        """Any log opens in the middle of some conversations. This one lacks turns all along."""
        return self.gaps > _FEW_GAPS + self.turns * _FEW_GAPS_PER_TURN


class Conversation(Struct, eq=False, gc=False):
    number: int
    marked: bool = False
    """One of its requests had a breakpoint."""
    cacheable: bool = False
    """One of its requests marked a prefix that may be long enough to cache."""


class Content(Struct, frozen=True, gc=False):
    prompt: Prompt
    answer: Callable[[], Segment] | None = None
    """Parses its recorded response, if that was kept."""


class NextTurn(IntEnum):
    """How closely a later request carried on from an earlier one. The closest counts."""

    NONE = 0
    REFUSED = 1
    """The provider refused it, as it does a prompt that is too long."""
    OTHER_SETUP = 2
    SAME_SETUP = 3
    INTACT = 4
    """Under the same setup, and with the history as it was."""


class PastRequest(Struct, eq=False, gc=False):
    """Digests and counts. Its content is let go soon, and read again from its file when it is needed.

    Of all that it says about the request, later requests change only `next_turn` and `ending_stayed`.
    """

    number: int
    """The request's position among the requests of its audit."""
    file: str
    request: int
    """The request's position among the exchanges of its file, or of the files that are merged with it."""
    line: int | None
    time: float | None
    url: str
    session: str | None
    caller: Caller | None
    origin: str | None
    reread: Callable[[], Exchange] | None
    content: Content | None
    agent: Agent
    conversation: Conversation
    setup: int
    end: int
    """The cache key of the whole prompt."""
    tokens: int
    last_marked: int
    reply_end: int
    """Index of the last block that the assistant had said in it; its final turn follows."""
    sent_before: int
    """Index of the last block of its start that somebody had sent before it."""
    opens: bool
    """No earlier request leads to it."""
    prewarm: bool
    changed: dict[str, str | None] | None
    """The parts that differed from its parent's, each with the likely cause."""
    is_retry: bool
    """The same history had just failed."""
    recorded: Usage | None = None
    """The provider's count for this very prompt."""
    server_wrote: int | None = None
    """The tokens cached while the provider ran its own tools for it; None if it ran none."""
    upstream: str | None = None
    sample: str = ""
    """A few words from the middle of its longest new text."""
    next_turn: NextTurn = NextTurn.NONE
    ending_stayed: bool | None = None
    """Whether the next turn still had the first markable block behind this request's markers; None if unknown."""

    @property
    def prompt(self) -> Prompt:
        """Only after `Index.load`."""
        assert self.content is not None
        return self.content.prompt

    @property
    def answer(self) -> tuple[Block, ...]:
        return self.content.answer().blocks if self.content and self.content.answer else ()

    @property
    def prompt_size(self) -> int:
        return self.recorded.prompt if self.recorded else self.tokens

    @property
    def can_load(self) -> bool:
        return bool(self.content or self.reread)

    @property
    def is_answered(self) -> bool:
        """The request's conversation has gone on under the same setup."""
        return self.next_turn >= NextTurn.SAME_SETUP

    def idle(self, time: float | None) -> float:
        return 0 if time is None or self.time is None else time - self.time


class Place(Struct, gc=False):
    """Where a request stands."""

    sent_before: int
    """Index of the last block of the longest start that anybody has sent before, marked or not."""
    source: PastRequest | None
    """The request that sent that start."""
    asked: int
    """Index of the last block before any prefill."""
    reply: range
    """The assistant's last run of blocks."""
    parent: PastRequest | None = None
    answered: bool = False
    """The request holds a reply to its parent, as opposed to asking the same again."""
    changes: tuple[Change, ...] = ()
    """From its parent: the first in each part, in cache order."""
    by_chance: bool = False
    """The request has its parent's history, but one so short that a stranger could too. A clock or an id differs."""
    similar: PastRequest | None = None
    """For a request without a parent: an earlier request with much of the same text, behind another start."""
    quoted: PastRequest | None = None
    """For a request without a parent: an earlier request whose history it holds as plain text."""
    large_blocks: Sequence[Block] = ()
    """For a request without a parent: the large new blocks that a builder could move, largest first."""
    new_setup: bool = False
    same_instructions: PastRequest | None = None
    """The latest request under the same setup that had the same text behind its breakpoints."""

    @property
    def follows_a_gap(self) -> bool:
        """The request's history holds a question that no request in the recording asked."""
        return bool(self.reply) and not self.changes and self.sent_before < self.reply.start - 1

    @property
    def has_new_reply(self) -> bool:
        """Nobody has sent its last reply before, so its history is its own and stays where it is."""
        return bool(self.reply) and self.reply.stop - 1 > self.sent_before
