"""What a user asks of a replay."""

from math import isfinite
from typing import TYPE_CHECKING

from msgspec import Struct

from ..costs.policies import POLICIES
from ..errors import InputError, unknown

if TYPE_CHECKING:
    from ..builders import Declared, Target


class Options(Struct, frozen=True, kw_only=True):
    builder: "Target | Declared | None" = None
    builder_adds: tuple[str, ...] = ()
    """Phrases of the texts that the builder adds, and the application does not."""
    policy: str | None = None
    """A policy's name, or `all`."""
    min_hit_ratio: float | None = None
    max_cost_increase: float | None = None
    """In percent. A negative one demands a saving."""
    by: tuple[str, ...] = ()
    """Dotted paths into each entry, by which to split the bill. Without any it is split by agent."""
    details: bool = False
    """List the conversations, and why the provider did not do as predicted."""
    lists_predictions: bool = True
    """Otherwise calls are predicted only if some call has no usage, or something is compared."""
    page: bool = False
    """Keep what the HTML page draws, and work out every policy."""

    def __post_init__(self) -> None:
        if self.policy not in (None, "all", *POLICIES):
            raise InputError(unknown("policy", str(self.policy), ["all", *POLICIES]))
        if self.min_hit_ratio is not None and not 0 <= self.min_hit_ratio <= 1:
            raise InputError(f"the minimum hit ratio is a share from 0 to 1, such as 0.7, not {self.min_hit_ratio:g}")
        if self.max_cost_increase is None:
            return
        if not isfinite(self.max_cost_increase):
            raise InputError("the maximum cost increase must be a finite percentage")
        if not self.candidate:
            raise InputError("a maximum cost increase needs something to compare: give a builder, or one policy")

    @property
    def candidate(self) -> str | None:
        """What the recording is compared with, in words. The thresholds apply to it."""
        if self.builder is not None:
            return "today's builder"
        return f"policy {self.policy}" if self.policy in POLICIES else None

    @property
    def needs_predictions(self) -> bool:
        return self.lists_predictions or self.details or self.side_by_side or self.candidate is not None

    @property
    def gated(self) -> bool:
        return self.min_hit_ratio is not None or self.max_cost_increase is not None

    @property
    def side_by_side(self) -> bool:
        """Whether to work out every policy. Beside a builder, a named one has no other place to be shown."""
        return self.page or self.policy == "all" or (self.policy is not None and self.builder is not None)
