"""What a rule is given, and what it gives back."""

from collections.abc import Callable, Hashable

from msgspec import Struct

from ..cache.account import FEW_DOZEN, Account, Loss
from ..cache.estimate import MARGIN
from ..cache.simulator import Cache, Outcome
from ..conversations.changes import Change
from ..conversations.matching import prose
from ..conversations.past import PastRequest, Place
from ..conversations.text import common_start
from ..model import Effect, Exchange, Finding, Prompt, RequestRecord, Usage


class Mode(Struct, frozen=True):
    """How the question was asked. The defaults are `check`'s."""

    any_size: bool = False
    """An unmarked final message or a changed prefix fails, whatever it costs."""
    one_conversation: bool = False
    """Each request continues the one before, whatever it looks like."""
    sizes: bool = True
    """Apply the minimum-size rule."""
    refuses: bool = False
    """The caller refuses what the provider would, so such a request leaves nothing behind."""
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()

    @property
    def by_loss(self) -> bool:
        return not (self.any_size or self.one_conversation)


class Turn(Struct):
    """One request, in the light of those before it."""

    exchange: Exchange
    prompt: Prompt
    mode: Mode
    place: Place
    own: PastRequest
    """What will be remembered of it. Later requests fill in what became of it."""
    outcome: Outcome
    """What the cache does with it, minimum sizes aside."""
    cache: Cache
    record: RequestRecord
    """What the report lists."""
    changes: tuple[Change, ...] = ()
    """From its parent: the first in each part, in cache order."""
    change: Change | None = None
    """The one to judge."""
    findings: tuple[Finding, ...] = ()
    """What it raised, as things stand. Some are about its parent, and later requests can overturn some."""
    rejections: tuple[Finding, ...] = ()
    """Why the provider would refuse it, whatever the settings ignore."""
    after_forgetting: bool = False
    """The index has let go of earlier requests, so more of this one may have been sent before than `place` says."""
    _account: Account | None = None

    @property
    def parent(self) -> PastRequest | None:
        return self.place.parent

    @property
    def sent_at_most(self) -> int | None:
        """`place.sent_before`, if it is sure that no more was."""
        return None if self.after_forgetting or not self.exchange.reread else self.place.sent_before

    @property
    def answered(self) -> bool:
        return self.place.answered

    @property
    def recorded(self) -> Usage | None:
        return self.own.recorded

    @property
    def account(self) -> Account:
        if self._account is None:
            self._account = Account(self.prompt, self.outcome, self.recorded, self.exchange.reply)
        return self._account

    @property
    def reached(self) -> int:
        """Index of the last block that its markers find, or would have found at another time."""
        outcome = self.outcome
        return max(outcome.hit, outcome.early, outcome.lapse.index if outcome.lapse else -1)

    @property
    def cached(self) -> int:
        """Index of the last block that its conversation has in the cache, whether or not its markers find it."""
        beyond = range(self.reached + 1, self.place.sent_before + 1)
        last = self.cache.last_live(self.prompt, beyond, self.exchange.time)
        is_own = last >= self.prompt.messages_start or (self.parent and self.parent.last_marked >= last)
        return max(self.reached, last) if is_own else self.reached

    def is_another_tenant(self, earlier: PastRequest) -> bool:
        """Separate conversations under separate credentials may never have been meant to share a cache."""
        old, new = (past.caller and past.caller.account for past in (earlier, self.own))
        return self.parent is None and bool(old and new) and old != new

    def is_warm(self, earlier: PastRequest) -> bool:
        """Whether a default marker on that request would have lasted until this one."""
        return earlier.idle(self.exchange.time) <= self.prompt.route.cache.shortest_life

    def size_in_parent(self, index: int) -> int:
        """Of a prefix of the parent's, as nearly as the provider counted it."""
        assert self.parent is not None
        parent, account = self.parent, self.account
        if not (parent.recorded and account.counted):
            return round(parent.prompt.size(index) * account.scale)
        if index == parent.last_marked and parent.recorded.cached:
            return parent.recorded.cached
        return parent.recorded.prompt * parent.prompt.size(index) // max(parent.tokens, 1)

    def matched_within(self, earlier: Prompt, change: Change) -> int:
        """Tokens at the start of the first block to differ that are read all the same, where any prefix matches."""
        blocks = self.prompt.blocks
        if self.prompt.route.cache.takes_markers or change.part in ("model", "parameters"):
            return 0
        if change.before >= len(earlier.blocks) or change.after >= len(blocks):
            return 0
        was, now = prose(earlier.blocks[change.before]), prose(blocks[change.after])
        return self.account.scaled(blocks[change.after].tokens * common_start(was, now) // max(len(now), 1))

    @property
    def is_too_small_to_fail(self) -> bool:
        """It or its parent is for a model whose losses are errors only where something would have been cached."""
        if parent := self.parent:
            tokens = parent.recorded.prompt if parent.recorded else parent.tokens
            if tokens < parent.prompt.route.cache.errors_from:
                return True
        least = self.prompt.route.cache.errors_from
        return bool(least) and self.account.usage.prompt < least

    @property
    def served_in_full(self) -> bool:
        """The recording shows that it read all that its parent had cached."""
        if not self.recorded or not self.recorded.cache_read:
            return False
        earlier = self.parent.recorded if self.parent else None
        return earlier is None or self.recorded.cache_read >= earlier.cached

    @property
    def cache_unasked(self) -> bool:
        """The recording shows caching that no marker asked for, as a gateway can arrange."""
        used = self.recorded is not None and bool(self.recorded.cached)
        return used and not self.prompt.breakpoints and self.prompt.route.platform.may_add_markers

    @property
    def unserved(self) -> Loss:
        """What its markers find in the simulated cache, but the recording shows that it did not read."""
        hit, parent, account = self.outcome.hit, self.parent, self.account
        if hit < 0 or not account.counted or self.prompt.route.cache.best_effort:
            return Loss()
        read, size = account.usage.cache_read, account.size(hit)
        if parent and parent.recorded and parent.recorded.cached and hit == parent.last_marked:
            size = parent.recorded.cached
        elif 2 * read > size or size < (self.prompt.route.cache.minimum or float("inf")) * MARGIN:
            return Loss()  # an estimate is not good enough to tell
        return account.loss(0, size) if size - read > FEW_DOZEN else Loss()


class PendingFinding(Struct, frozen=True):
    """A finding and what weighs on its verdict. With a `loss`, its severity is the most that it can come to."""

    finding: Finding
    loss: Loss | None = None
    about: PastRequest | None = None
    """The earlier request that is at fault, if it is not this one."""
    unless: Callable[[], bool] | None = None
    """Asked when the report is made: true if later requests have cleared this one."""
    effect: Effect | None = None
    """If it is not the rule's usual one."""
    accidental: bool = False
    """Nobody does this on purpose, so it counts at any size."""
    breaks: bool = False
    """It spoils a prefix that was long enough to be cached."""
    least: int = 1
    """How many requests must show it."""
    fix_costs: Callable[[bool], float] | None = None
    """What the fix adds to the agent's other requests; given true, leaving out the last of them."""
    if_cleared: float = 0.0
    """What the fix adds to this request, should `unless` hold."""
    may_be_meant: Callable[[], bool] | None = None
    """Asked when the report is made: true if it has turned out to be at most a warning."""
    switch: tuple[int, int, int] | None = None
    """The setups that its conversation went from and to, and its last request under the first."""
    scope: Hashable = None
    """Whose fault it is, where that is not one agent's."""
    disputed: bool = False
    """It is an error, although some providers or accounts are known to take such a request."""

    @property
    def is_disputed_refusal(self) -> bool:
        """A recording that shows the request accepted outranks it."""
        return self.finding.effect == "rejected" and (self.disputed or self.finding.severity == "warning")
