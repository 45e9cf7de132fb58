"""What is remembered of an earlier request, and of the conversation that it belongs to."""

from msgspec import Struct

from ..model import Block, Finding, Prompt, Usage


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

    @property
    def has_replies(self) -> bool:
        return any(segment.role == "assistant" for segment in self.prompt.segments)
