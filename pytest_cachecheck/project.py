"""Which project's settings apply to code that is handed none: pytest's root folder, else the working one.

The idle plugin imports this module, so it loads nothing until asked.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .config import Settings

roots: list[Path] = []
"""The root folder of each pytest run in progress, innermost last. A test that changes folder keeps its settings."""


def current_settings() -> "Settings":
    return settings_at(roots[-1] if roots else Path.cwd())


@cache
def settings_at(root: Path) -> "Settings":
    """Raises InputError for bad settings, a mistyped rule included."""
    from .config import load_settings

    return load_settings(root)
