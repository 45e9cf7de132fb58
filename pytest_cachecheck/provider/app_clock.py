"""Moves the clock that code in this process reads, so that a clock in a prompt shows within one test."""

import sys
from contextlib import ExitStack
from datetime import timedelta
from time import time  # by this name freezegun reaches it, and a mock of `time.time` does not


class AppClock(ExitStack):
    """Closing it puts the clock back."""

    seconds_ahead = 0.0

    def advance(self, seconds: float) -> None:
        import time_machine

        step = timedelta(seconds=seconds)
        # A test that has set the clock with either library keeps its own, which is moved instead.
        freezegun = sys.modules.get("freezegun.api")
        if freezegun and freezegun.freeze_factories:
            move = freezegun.freeze_factories[-1].tick
        elif time_machine.escape_hatch.is_travelling():
            names = vars(time_machine)
            move = (names.get("traveller_stack") or names["coordinates_stack"])[-1].shift  # renamed in version 3
        else:
            move = self.enter_context(time_machine.travel(time())).shift
        move(step)
        self.callback(move, -step)
        self.seconds_ahead += seconds

    def readings(self) -> tuple[float, float]:
        """What the clock says in this process, and in one that it has started."""
        now = time()
        return now, now - self.seconds_ahead
