"""A dict that forgets its oldest entries, so that memory does not grow with the run."""

from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def keep(recent: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> None:
    """An entry that is kept again counts as new."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
