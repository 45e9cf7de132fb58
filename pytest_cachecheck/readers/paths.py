"""Dotted paths into an entry, whether it is sliced or plain."""

from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from typing import Any, TypeAlias

from msgspec import Raw

from ..jsonio import loads
from .bodies import as_bytes, load_within_limits

Getter: TypeAlias = Callable[[Any], Any]


def at(*dotted: str) -> Getter:
    """Gets the value at the first of these paths that has one. A step is a key, or a position in a list."""
    paths = [path.split(".") for path in dotted]
    if len(paths) == len(paths[0]) == 1:
        return methodcaller("get", dotted[0])  # a log's usual field, without a Python frame

    def get(entry: object) -> Any:
        for path in paths:
            value = entry
            for key in path:
                if (value := value.get(key) if type(value) is dict else _step(value, key)) is None:
                    break
            else:
                if (value := loads(value) if type(value) is Raw else value) is not None:
                    return value
        return None

    return get


def value_at(entry: object, dotted: str) -> Any:
    """The value at a user's path, which may lead through keys that hold dots, as `service.name` does."""
    steps, start = dotted.split("."), 0
    for end in range(1, len(steps) + 1):
        if (child := _step(entry, ".".join(steps[start:end]))) is not None:
            if end == len(steps):
                return loads(child) if isinstance(child, Raw) else child
            entry, start = child, end
    return None


def opened(value: object) -> Any:
    """An object that was left undecoded, or that a logger stored as JSON text. Anything else stays as it is."""
    if isinstance(value, Raw):
        value = loads(value)
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            return load_within_limits(as_bytes(value))
    return value


def _step(value: object, key: str) -> Any:
    value = opened(value)
    if isinstance(value, list) and key.isdecimal():
        return value[int(key)] if int(key) < len(value) else None
    return value.get(key) if isinstance(value, dict) else None
