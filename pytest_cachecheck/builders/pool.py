"""Builders that outlast a test, so that a Command is one process however many cases ask for it."""

import os
from collections.abc import Hashable
from pathlib import Path

from . import Builder, Declared, Timeout, open_builder
from .command import Command
from .raw import RawType

_MOST_PROCESSES = 8


class Pool:
    def __init__(self) -> None:
        self._processes: dict[Hashable, Builder] = {}
        self._timeouts: dict[object, Timeout] = {}

    def builder(self, declared: Declared, raw: RawType, timeout: float | None) -> Builder:
        builder, target = open_builder(declared, raw=raw, timeout=timeout), declared.target
        if callable(target):
            # A test may make its function anew each time, but that is still the same code, which hangs as before.
            code = getattr(target, "__code__", type(target)), timeout
            builder.timeout = self._timeouts.setdefault(code, builder.timeout)
            return builder
        key = _identity(target), isinstance(target, str) and raw, builder.timeout.timeout, builder.interface
        builder = self._processes[key] = self._processes.pop(key, builder)
        if len(self._processes) > _MOST_PROCESSES:
            self._processes.pop(next(iter(self._processes))).close()
        return builder

    def close(self) -> None:
        while self._processes:
            self._processes.popitem()[1].close()


def _identity(target: Command | str) -> Hashable:
    """All that a new process would start from: tests change folder and environment."""
    command = target if isinstance(target, Command) else Command([target])
    env = os.environ | command.env | {"PYTEST_CURRENT_TEST": ""}
    return command.argv, Path(command.cwd or "").absolute(), frozenset(env.items())
