"""What a rule is given, and what it gives back."""

from collections.abc import Callable

from msgspec import Struct

from ..cache.simulator import Cache, Outcome
from ..conversations.changes import Change
from ..conversations.tracking import Conversation, Frontier, PastRequest, Tracker
from ..model import Effect, Exchange, Finding, Prompt, Usage


class Mode(Struct, frozen=True):
    """How the question was asked. The defaults suit traffic in bulk."""

    outright: bool = False
    """An unmarked final message fails, whether or not anything re-sends it."""
    one_conversation: bool = False
    """Each request continues the one before, whatever it looks like."""
    sizes: bool = True
    """Apply the minimum-size rule."""
    refuses: bool = False
    """The caller refuses what the provider would, so such a request leaves nothing behind."""
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()


class Turn(Struct):
    """One request, in the light of those before it."""

    exchange: Exchange
    prompt: Prompt
    mode: Mode
    recorded: Usage | None
    """The provider's count for this very prompt."""
    conversation: Conversation
    parent: PastRequest | None
    answered: bool
    """The request holds a reply to its parent, as opposed to asking the same again."""
    change: Change | None
    reusable: Frontier | None
    """The longest prefix that the conversation has cached and that this request still starts with."""
    outcome: Outcome
    """What the cache does with it, minimum sizes aside."""
    cache: Cache
    tracker: Tracker
    findings: tuple[Finding, ...] = ()
    """What it raised, unfolded. Some are about its parent, and later requests can overturn some."""
    rejections: tuple[Finding, ...] = ()
    """Why the provider would refuse it, whatever the settings ignore."""

    @property
    def served_in_full(self) -> bool:
        """The recording shows that it read all that its parent had cached."""
        if not self.recorded or not self.recorded.cache_read:
            return False
        earlier = self.parent.recorded if self.parent else None
        return earlier is None or self.recorded.cache_read >= earlier.cache_read + earlier.cache_write

    @property
    def cache_unasked(self) -> bool:
        """The recording shows caching that no marker asked for, as a gateway can arrange."""
        used = self.recorded is not None and bool(self.recorded.cache_read or self.recorded.cache_write)
        return used and not self.prompt.breakpoints and self.prompt.route.platform.may_add_markers


class PendingFinding(Struct, frozen=True):
    finding: Finding
    about: PastRequest | None = None
    """The earlier request that is at fault, if it is not this one."""
    unless: Callable[[], bool] | None = None
    """Asked when the report is made: true if later requests have cleared this one."""
    effect: Effect | None = None
    """If it is not the rule's usual one."""
