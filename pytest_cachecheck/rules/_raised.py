"""What a rule gives back, when a plain Finding does not say enough."""

from collections.abc import Callable, Hashable
from enum import IntEnum, auto

from msgspec import Struct

from ..conversations.past import Agent, PastRequest
from ..conversations.rows import PastRow
from ..costs.repairs import Repair
from ..model import Finding


class Refusal(Struct, frozen=True):
    """A refusal that some providers or accounts are known not to make. A recording that shows none clears it."""

    finding: Finding
    unless: Callable[[], bool] | None = None
    """True once later requests have cleared it."""


class Grounds(IntEnum):
    """How sure a rule is that a loss is a fault. The verdict goes by the surest of a cause's occurrences."""

    CLEARED = auto()
    """Later requests showed that there was no loss."""
    ONE_OFF = auto()
    """There is nothing to mend, unless it keeps happening to one conversation."""
    UNPROVEN = auto()
    """The loss rests on a disputed rule, or on a test's own timing or routing."""
    GUESS = auto()
    """The change may be meant."""
    CERTAIN = auto()
    ACCIDENT = auto()
    """Nobody does this on purpose: a clock, an id, an order."""
    DEMANDED = auto()
    """A case or an assertion forbids it, whatever it costs."""


class Loss(Struct, frozen=True):
    """One request on which a rule sees money lost. The rule does no arithmetic: the repair is priced later."""

    finding: Finding
    """The finding's severity and price are left to the verdict."""
    repair: Repair | None
    """None if the simulator cannot show the fix. The grounds alone then decide."""
    grounds: Grounds | Callable[[], Grounds] = Grounds.CERTAIN
    """A function is asked after the last request. It must hold no Turn, which would keep the prompt in memory."""
    about: PastRequest | PastRow | None = None
    """The earlier request that is at fault, if it is not this one."""
    shares_with: Agent | None = None
    """Another agent whose entries the repair would read."""
    scope: Hashable = None
    """Whose fault it is, where that is not one agent's."""
    mends: Hashable = None
    """Losses that name the same thing to mend are one finding. By default that is the rule and the fault."""
    least: int = 1
    """How many requests must show it."""
    is_trade_off: bool = False
    """The fix has a running cost of its own, as a longer life has."""
