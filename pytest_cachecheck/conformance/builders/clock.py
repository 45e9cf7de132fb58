"""The wall clock of this process, whoever else is moving it."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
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
    """What another process sees."""
    if freezegun := _active_freezegun():
        return float(freezegun.real_time())
    time_machine = sys.modules.get("time_machine")
    if time_machine and time_machine.escape_hatch.is_travelling():
        return float(time_machine.escape_hatch.time.time())
    return time.time()


def _active_freezegun() -> Any:
    api = sys.modules.get("freezegun.api")
    return api if api and api.freeze_factories else None
