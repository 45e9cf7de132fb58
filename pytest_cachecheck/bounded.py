"""A dict that forgets its oldest entries, so that memory does not grow with the run."""

from typing import TypeVar

_Value = TypeVar("_Value")


def keep(recent: dict[str, _Value], key: str, value: _Value, most: int) -> None:
    """An entry that is kept again counts as new."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
