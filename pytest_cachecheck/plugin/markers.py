"""`@pytest.mark.cachecheck`, which judges at any size, and `@pytest.mark.cachecheck_ignore`, which only excuses."""

from collections.abc import Mapping
from typing import NamedTuple

import pytest

from ..errors import InputError, unknown
from ..rules import rule_named

_ARGUMENTS = ("ignore", "reason", "strict")


class Marks(NamedTuple):
    is_marked: bool
    ignore: tuple[str, ...]
    strict: bool | None


def read_markers(item: pytest.Item) -> Marks:
    """The markers of a test, its class and its module together. Raises InputError."""
    asking, ignore = list(item.iter_markers("cachecheck")), []
    for marker in (*asking, *item.iter_markers("cachecheck_ignore")):
        try:
            ignore += _ignored(marker) if marker.name == "cachecheck" else _excused(marker)
        except InputError as error:
            raise InputError(f"@pytest.mark.{marker.name}: {error}") from None
    strict = next((marker.kwargs["strict"] for marker in asking if "strict" in marker.kwargs), None)
    return Marks(bool(asking), tuple(ignore), strict)


def _ignored(marker: pytest.Mark) -> list[str]:
    if marker.args:
        raise InputError(f"it takes only the keyword arguments {', '.join(_ARGUMENTS)}")
    for name in marker.kwargs.keys() - _ARGUMENTS:
        raise InputError(unknown("argument", name, _ARGUMENTS))
    ignore = marker.kwargs.get("ignore") or ()
    if not isinstance(ignore, Mapping):
        slugs = ignore if isinstance(ignore, list | tuple | set | frozenset) else [ignore]
        ignore = dict.fromkeys(slugs, marker.kwargs.get("reason"))
    return _with_reasons(ignore)


def _excused(marker: pytest.Mark) -> list[str]:
    if not marker.args or marker.kwargs.keys() - {"reason"}:
        raise InputError('it takes rules and a reason: ("history-changed", reason="...")')
    return _with_reasons(dict.fromkeys(map(str, marker.args), marker.kwargs.get("reason")))


def _with_reasons(reasons: Mapping[str, object]) -> list[str]:
    for slug, reason in reasons.items():
        rule_named(str(slug))
        if not (isinstance(reason, str) and reason.strip()):
            raise InputError(f'say why {slug} is ignored, with reason="..."')
    return list(reasons)
