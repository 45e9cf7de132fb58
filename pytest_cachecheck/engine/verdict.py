"""The one table that makes a loss an error, a warning, or only a row of the account. docs/verdicts.md shows it."""

from msgspec import Struct

from ..costs.savings import Saving
from ..model import Severity
from ..rules import Grounds

_ERROR_SHARE = 0.1
"""A share of an agent's turns, or of its bill."""
_WARNING_SHARE = 0.02
"""A share of an agent's bill. A loss that is spread thinner is not worth a change to the builder."""
MAY_BE_MEANT = 2
"""How many times something may happen before it is taken for a habit."""


class Weighed(Struct, frozen=True, kw_only=True):
    """One cause in one agent."""

    grounds: Grounds
    saving: Saving | None
    """None if the simulator cannot show the fix."""
    strikes: int
    """How many requests show it."""
    share_of_turns: float
    """Test prompts are tiny, so a loss on every turn counts even where its dollars do not."""
    is_trade_off: bool
    """The fix has a running cost of its own, so however often the loss strikes, only its price makes it an error."""
    is_under_minimum: bool
    """The first prompt that the cause struck is too short to cache."""
    changes_setup: bool
    """A change of setup loses all of a history, however little of one a test has."""


def verdict(cause: Weighed) -> Severity | None:
    if cause.grounds is Grounds.DEMANDED:
        return "error"
    is_in_doubt = cause.grounds is Grounds.UNPROVEN or (
        cause.grounds is Grounds.GUESS and cause.strikes <= MAY_BE_MEANT
    )
    if (saving := cause.saving) is None:
        return "warning" if is_in_doubt else "error"
    is_frequent = cause.share_of_turns >= _ERROR_SHARE
    if saving.share >= _ERROR_SHARE or (is_frequent and not cause.is_trade_off):
        is_slight = cause.is_under_minimum or (saving.share < _WARNING_SHARE and not cause.changes_setup)
        is_a_slip = cause.strikes == 1 and is_slight and cause.grounds is not Grounds.ACCIDENT
        return "warning" if is_in_doubt or is_a_slip else "error"
    return "warning" if is_frequent or saving.share >= _WARNING_SHARE else None
