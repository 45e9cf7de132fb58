"""What a rule is given: one request, in the light of those before it. A rule only reads it."""

from functools import cached_property

from msgspec import Struct

from ..conversations.changes import Change, changes, setup_changes
from ..conversations.deployments import Deployments
from ..conversations.matching import prose
from ..conversations.past import PastRequest, Place
from ..conversations.text import common_start
from ..costs.sent import SentRequest
from ..costs.simulator import Cache, Outcome
from ..model import Exchange, Finding, Prompt, RequestRecord, Usage
from ..model.estimate import FEW_DOZEN, MARGIN


class Mode(Struct, frozen=True):
    """How the question was asked. The defaults are `check`'s."""

    demands_marker: bool = False
    """The newest message that stays must be marked, whatever that saves."""
    one_shots: bool = False
    """The demand for a marker spares a request that opens a conversation."""
    demands_prefix: bool = False
    """Each request must read all that its parent cached, whatever that saves."""
    one_test: bool = False
    """One application sent all of the requests, so there are no strangers to be alike by chance."""
    one_conversation: bool = False
    """Each request continues the one before, whatever it looks like."""
    in_scenario: bool = False
    """One release of an application is meant to cache, and its short prompts stand for long ones."""
    restarted_at: int | None = None
    """The first request of a new process that does just what the earlier one did."""
    sizes: bool = True
    """A prefix under the model's minimum is not cached."""
    refuses: bool = False
    """The caller refuses what the provider would, so such a request leaves nothing behind."""
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()


class Turn(Struct, dict=True):
    exchange: Exchange
    prompt: Prompt
    mode: Mode
    place: Place
    own: PastRequest
    """What will be remembered of the request."""
    request: SentRequest
    outcome: Outcome
    """What the simulated cache does with the request, minimum sizes aside."""
    cache: Cache
    deployments: Deployments
    record: RequestRecord
    """What the report lists."""
    parent: PastRequest | None
    changes: tuple[Change, ...]
    """From the parent: the first in each part, in cache order."""
    recorded: Usage | None
    """The provider's count for this very prompt."""
    findings: tuple[Finding, ...] = ()
    """What the request raised that stands whatever it costs. Later requests can overturn some of it."""
    losses: tuple[Finding, ...] = ()
    """What the request raised that only its price can make a finding."""
    rejections: tuple[Finding, ...] = ()
    """Why the provider would refuse the request, whatever the settings ignore."""

    @property
    def answered(self) -> bool:
        return self.place.answered

    @cached_property
    def changes_from_similar(self) -> list[Change]:
        """From the earlier request that has much of this one's text behind another start. Several rules ask.

        The histories of two conversations always differ, so they are compared only if the setups do not.
        """
        if self.place.similar is None:
            return []
        pair = self.place.similar.prompt, self.prompt
        return list(setup_changes(*pair)) or list(changes(*pair))

    @property
    def has_evidence(self) -> bool:
        """A real provider gave its usage, which can settle a disputed rule."""
        return bool(self.recorded) and not self.exchange.is_simulated

    @property
    def betas(self) -> list[str]:
        """The betas in the request's header, then the text of those in its body."""
        in_header = sorted(self.exchange.caller.betas) if self.exchange.caller else []
        return in_header + [parameter.value for parameter in self.prompt.parameters if parameter.name == "betas"]

    @property
    def must_be_marked(self) -> bool:
        return self.mode.demands_marker and not (self.mode.one_shots and self.own.opens)

    def size(self, index: int) -> int:
        """The size of the prefix that ends with this block, as nearly as the provider counted it."""
        return self._counted(self.prompt.size(index))

    def scaled(self, tokens: int) -> int:
        """The size of blocks whose `Block.tokens` add up to this."""
        return self._counted(self.prompt.route.facts.scale(tokens))

    def _counted(self, estimate: int) -> int:
        return estimate * self.recorded.prompt // max(self.prompt.tokens, 1) if self.recorded else estimate

    @property
    def reached(self) -> int:
        """Index of the last block that its markers find, or would have found at another time."""
        outcome = self.outcome
        return max(outcome.hit, outcome.early, outcome.lapse.index if outcome.lapse else -1)

    @property
    def cached(self) -> int:
        """Index of the last block that its conversation has in the cache, whether or not its markers find it."""
        last = self.cache.last_live(self.request, range(self.reached + 1, self.place.sent_before + 1))
        is_own = last >= self.prompt.messages_start or (self.parent and self.parent.last_marked >= last)
        return max(self.reached, last) if is_own else self.reached

    def is_another_tenant(self, earlier: PastRequest) -> bool:
        """Separate conversations under separate credentials may never have been meant to share a cache."""
        if self.parent or not (earlier.caller and self.own.caller):
            return False
        old, new = earlier.caller.account, self.own.caller.account
        return bool(old and new) and old != new

    def matched_within(self, earlier: Prompt, change: Change) -> int:
        """Tokens at the start of the first block to differ that are read all the same, where any prefix matches."""
        blocks = self.prompt.blocks
        if self.prompt.route.cache.takes_markers or change.part in ("model", "parameters"):
            return 0
        if change.before >= len(earlier.blocks) or change.after >= len(blocks):
            return 0
        was, now = prose(earlier.blocks[change.before]), prose(blocks[change.after])
        return self.scaled(blocks[change.after].tokens * common_start(was, now) // max(len(now), 1))

    @property
    def served_in_full(self) -> bool:
        """The recording shows that the request read all that its parent had cached."""
        if not self.recorded or not self.recorded.cache_read:
            return False
        earlier = self.parent.recorded if self.parent else None
        return earlier is None or self.recorded.cache_read >= earlier.cached

    @property
    def shows_a_miss(self) -> bool:
        """The recording shows that the request did not read all that its parent had cached."""
        earlier = self.parent.recorded if self.parent else None
        return self.has_evidence and bool(self.recorded and earlier and self.recorded.cache_read < earlier.cached)

    @property
    def cache_unasked(self) -> bool:
        """The recording shows caching that no marker asked for, as a gateway can arrange."""
        used = self.recorded is not None and bool(self.recorded.cached)
        return used and not self.prompt.breakpoints and self.prompt.route.platform.may_add_markers

    @property
    def markers_ignored(self) -> bool:
        """The recording shows no write and no read, although a marked prefix is well over the minimum."""
        if not self.recorded or self.recorded.cached or not self.outcome.marks or self.prompt.route.cache.best_effort:
            return False
        return self._is_well_over_the_minimum(self.size(self.outcome.marks[-1].index))

    @property
    def hit_unserved(self) -> bool:
        """The recording shows that the request did not read what its markers find in the simulated cache."""
        hit, parent = self.outcome.hit, self.parent
        if hit < 0 or not self.recorded or self.prompt.route.cache.best_effort:
            return False
        read = self.recorded.cache_read
        if parent and parent.recorded and parent.recorded.cached and hit == parent.last_marked:
            return parent.recorded.cached - read > FEW_DOZEN
        # Without the parent's count there is only an estimate, which has to be far off to show anything.
        return 2 * read <= self.size(hit) and self._is_well_over_the_minimum(self.size(hit))

    def _is_well_over_the_minimum(self, tokens: int) -> bool:
        minimum = self.prompt.route.cache.minimum
        return minimum is not None and tokens >= minimum * MARGIN
