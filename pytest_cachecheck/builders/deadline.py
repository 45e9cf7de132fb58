"""Calls a function, sync or async, and gives up on it at a deadline."""

import atexit
import contextvars
import signal
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NoReturn, TypeAlias

if TYPE_CHECKING:
    import asyncio

_Outcome: TypeAlias = SimpleQueue[tuple[object, BaseException | None]]
"""Takes what another thread's call returned or raised. A Future would import `logging` at each restart of a builder."""


class Overdue(BaseException):
    """Not an Exception, so that a retry loop in the builder cannot swallow it."""


def call_within(function: Callable[[], object], seconds: float) -> object:
    """What `function` returns, awaited if need be. Raises what it raises, or Overdue."""
    # An alarm leaves the builder on the test's own thread, where its fixtures and a debugger expect it.
    can_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    result = _under_alarm(function, seconds) if can_alarm else _on_thread(function, seconds)
    return _awaited(result, seconds) if isinstance(result, Awaitable) else result


def _under_alarm(function: Callable[[], object], seconds: float) -> object:
    def ring(*_: object) -> NoReturn:
        raise Overdue

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if timer[0]:  # pytest-timeout's, say
            signal.setitimer(signal.ITIMER_REAL, *timer)


def _on_thread(function: Callable[[], object], seconds: float) -> object:
    outcome: _Outcome = SimpleQueue()

    def run() -> None:
        try:
            outcome.put((function(), None))
        except BaseException as error:
            outcome.put((None, error))

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return _result(outcome, seconds)


def _awaited(awaitable: Awaitable[object], seconds: float) -> object:
    import asyncio

    outcome: _Outcome = SimpleQueue()

    async def run() -> None:
        try:
            outcome.put((await awaitable, None))
        except BaseException as error:  # SystemExit would otherwise end the loop
            outcome.put((None, error))

    task = asyncio.run_coroutine_threadsafe(run(), _loop())
    try:
        return _result(outcome, seconds)
    except Overdue:
        task.cancel()
        _loop.cache_clear()  # the builder may be blocking it
        raise


def _result(outcome: _Outcome, seconds: float) -> object:
    try:
        result, error = outcome.get(timeout=seconds)
    except Empty:
        raise Overdue from None
    if error is not None:
        raise error
    return result


@cache
def _loop() -> "asyncio.AbstractEventLoop":
    """One loop for all calls, since clients keep connections. It has its own thread: the test may be async too."""
    import asyncio

    loop = asyncio.new_event_loop()

    def serve() -> None:
        loop.run_forever()
        loop.close()

    def stop() -> None:
        loop.call_soon_threadsafe(loop.stop)
        thread.join(0.5)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    atexit.register(stop)
    return loop
