"""The arguments of `@pytest.mark.cachecheck`."""

from collections.abc import Mapping
from typing import NamedTuple

import pytest

from ..errors import InputError, unknown
from ..rules import rule_named

_ARGUMENTS = ("ignore", "reason", "strict")


class Marked(NamedTuple):
    ignore: tuple[str, ...]
    strict: bool | None


def read_markers(item: pytest.Item) -> Marked | None:
    """The markers of a test, its class and its module together. Raises InputError."""
    markers = list(item.iter_markers("cachecheck"))
    if not markers:
        return None
    ignore = tuple(slug for marker in markers for slug in _ignored(marker))
    return Marked(ignore, next((marker.kwargs["strict"] for marker in markers if "strict" in marker.kwargs), None))


def _ignored(marker: pytest.Mark) -> list[str]:
    if marker.args:
        raise InputError(f"it takes only the keyword arguments {', '.join(_ARGUMENTS)}")
    for name in marker.kwargs.keys() - _ARGUMENTS:
        raise InputError(unknown("argument", name, _ARGUMENTS))
    ignore = marker.kwargs.get("ignore") or ()
    if not isinstance(ignore, Mapping):
        slugs = ignore if isinstance(ignore, list | tuple | set | frozenset) else [ignore]
        ignore = dict.fromkeys(slugs, marker.kwargs.get("reason"))
    for slug, reason in ignore.items():
        rule_named(str(slug))
        if not (isinstance(reason, str) and reason.strip()):
            raise InputError(f'say why the rule is ignored: ignore="{slug}", reason="..."')
    return list(ignore)
