"""What is remembered of an earlier request, its conversation and its agent; and where a new one stands among them."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ..model import Block, Caller, Exchange, Finding, Prompt, Segment, Usage


class Agent(Struct, eq=False, gc=False):
    """A tool list and system prompt, but for what varies in them. Its counts are estimated tokens."""

    name: str
    """A digest that is the same in every file."""
    time: float | None = None
    """Of its latest request."""
    opened: int = -1
    """The request that began its latest conversation."""
    conversations: int = 0
    setups: int = 0
    """How many different ones its conversations have opened with."""
    bill: float = 0
    """Roughly what it has paid, in fresh tokens."""
    unmarked: int = 0
    """New tokens that it sent past its last marker. Marking them would cost a premium."""
    written: int = 0
    """New tokens that it wrote for the shortest life. A longer life would cost a premium."""
    last_new: int = 0
    """The new tokens of its latest request, which the recording ends too soon to see read."""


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


class PastRequest(Struct, eq=False, gc=False):
    """Digests and counts. Its content is let go soon, and read again from its file when it is needed."""

    request: int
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
    """The cache key of all of it."""
    tokens: int
    last_marked: int
    reply_end: int
    """Index of the last block that the assistant had said in it; its final turn follows."""
    sent_before: int
    """Index of the last block of its start that somebody had sent before it."""
    opens: bool
    """No earlier request leads to it."""
    prewarm: bool
    continued: bool = False
    """A later request carried on from it under the same setup."""
    followed: bool = False
    """One did so under any setup."""
    extended: bool = False
    """One did so under the same setup, with its history intact."""
    is_retry: bool = False
    """The same history had just failed."""
    recorded: Usage | None = None
    """The provider's count for this very prompt."""
    server_wrote: int = 0
    """Tokens cached while the provider ran its own tools for it."""
    upstream: str | None = None
    changed: dict[str, str | None] | None = None
    """The parts that differed from its parent's, each with the likely cause."""
    findings: tuple[Finding, ...] = ()
    sample: str = ""
    """A few words from the middle of its longest new text."""

    @property
    def prompt(self) -> Prompt:
        """Only after `Index.load`."""
        assert self.content is not None
        return self.content.prompt

    @property
    def answer(self) -> tuple[Block, ...]:
        return self.content.answer().blocks if self.content and self.content.answer else ()

    def idle(self, time: float | None) -> float:
        return 0 if time is None or self.time is None else time - self.time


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
