"""What the rules about an intact prefix that was not served share."""

from ._raised import Grounds
from ._turn import Turn

MISSES = "misses under an intact prefix"
"""Where a rule knows why some of an agent's requests missed, the others are taken to have missed for that reason."""


def grounds_from_usage(turn: Turn) -> Grounds:
    """A test's timing and routing say little about production's."""
    is_a_test = turn.exchange.from_test or turn.mode.one_test or not turn.exchange.accepted
    return Grounds.UNPROVEN if is_a_test else Grounds.CERTAIN
