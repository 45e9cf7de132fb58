"""Which project's settings apply to code that is handed none: pytest's root folder, else the working one.

The idle plugin imports this module, so it loads nothing until asked.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from ..config import Settings

__tracebackhide__ = True

_roots: list[Path] = []
"""The root folder of each pytest run in progress, innermost last. A test that changes folder keeps its settings."""


def enter(root: Path) -> None:
    _roots.append(root)
    settings_at.cache_clear()  # one process may run pytest many times, with edits in between


def leave() -> None:
    _roots.pop()


def current_root() -> Path:
    return _roots[-1] if _roots else Path.cwd()


def current_settings() -> "Settings":
    return settings_at(current_root())


@cache
def settings_at(root: Path) -> "Settings":
    """Raises InputError for bad settings, a mistyped rule included."""
    from ..config import load_settings
    from .audit import check_rule_names

    try:
        settings = load_settings(root)
        check_rule_names(settings)
    except InputError as error:
        raise error.with_traceback(None) from None  # the fault is in the user's file, not in these frames
    return settings
