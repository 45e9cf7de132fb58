"""The wall clock of this process, whoever else is moving it."""

import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext
from copy import copy
from datetime import UTC, datetime, timedelta
from time import time_ns  # not `time`, which may be a test's mock even as this is imported
from typing import Any


def clock_at(moment: float | None) -> AbstractContextManager[object]:
    if moment is None:
        return nullcontext()
    if freezegun := _active_freezegun():  # time-machine refuses to start under it
        frozen: AbstractContextManager[object] = freezegun.freeze_time(datetime.fromtimestamp(moment, UTC), tick=True)
        return frozen
    import time_machine

    return time_machine.travel(moment)


def real_time() -> float:
    """The time that another process sees."""
    if freezegun := _active_freezegun():
        return float(freezegun.real_time())
    if _active_traveller():
        return float(sys.modules["time_machine"].escape_hatch.time.time())
    return time_ns() / 1e9


def shown_time() -> float:
    """The time that this process sees. A test's clock may move on with each reading, so a copy of it is read."""
    if freezegun := _active_freezegun():
        return float(copy(freezegun.freeze_factories[-1])().replace(tzinfo=UTC).timestamp())
    if traveller := _active_traveller():
        return float(copy(traveller).time_ns() / 1e9)
    return real_time()


class AppClock(ExitStack):
    """Moves the wall clock on, so that a time in a prompt changes within one test. Closing puts the clock back."""

    seconds_ahead = 0.0

    def advance(self, seconds: float) -> None:
        import time_machine

        step = timedelta(seconds=seconds)
        # A test that has set the clock with either library keeps its own, which is moved instead.
        if freezegun := _active_freezegun():
            move = freezegun.freeze_factories[-1].tick
        elif traveller := _active_traveller():
            move = traveller.shift
        else:
            move = self.enter_context(time_machine.travel(real_time())).shift
        move(step)
        self.callback(move, -step)
        self.seconds_ahead += seconds

    def readings(self) -> tuple[float, float]:
        """What the clock says in this process, and in one that it has started."""
        now = shown_time()
        return now, now - self.seconds_ahead


def _active_freezegun() -> Any:
    api = sys.modules.get("freezegun.api")
    return api if api and api.freeze_factories else None


def _active_traveller() -> Any:
    time_machine = sys.modules.get("time_machine")
    if not (time_machine and time_machine.escape_hatch.is_travelling()):
        return None
    names = vars(time_machine)
    return (names.get("traveller_stack") or names["coordinates_stack"])[-1]  # renamed in version 3
