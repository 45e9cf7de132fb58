"""`[tool.cachecheck]`, as a pytest run sees it."""

from typing import TYPE_CHECKING

import pytest

from ..engine.project import settings_at
from ..errors import InputError

if TYPE_CHECKING:
    from ..config import Settings


def settings_of(config: pytest.Config) -> "Settings":
    """Loaded on first use. Bad settings are a usage error."""
    try:
        return settings_at(config.rootpath)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
