"""Ends a test whose agent swallows every error, and so goes on after the fake provider has stopped it."""

import signal
import threading
from collections.abc import Generator
from functools import partial

import pytest

from ..provider.runaway import Runaway


class Interrupter:
    """A plugin for the length of one test."""

    def __init__(self, runaway: Runaway) -> None:
        self._runaway = runaway

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if not hasattr(signal, "pthread_kill") or threading.current_thread() is not threading.main_thread():
            return (yield)
        # A failure is not an Exception, so no retry loop catches it. SIGURG does nothing if it comes after the test.
        earlier = signal.signal(signal.SIGURG, self._fail)
        self._runaway.interrupt = partial(signal.pthread_kill, threading.get_ident(), signal.SIGURG)
        try:
            return (yield)
        finally:
            signal.signal(signal.SIGURG, earlier or signal.SIG_DFL)

    def _fail(self, *_: object) -> None:
        if self._runaway.reason:
            pytest.fail(self._runaway.reason, pytrace=False)
