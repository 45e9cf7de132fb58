"""The `cache_server` fixture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from .settings import settings_of

if TYPE_CHECKING:
    from ..provider.server import CacheServer


@pytest.fixture
def cache_server(pytestconfig: pytest.Config, monkeypatch: pytest.MonkeyPatch) -> Iterator["CacheServer"]:
    """A fake provider on loopback that really caches. The clients' base-URL variables point at it for the test."""
    from ..provider.environment import cassette_bypass
    from ..provider.server import CacheServer

    with CacheServer(settings_of(pytestconfig)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        bypass = cassette_bypass(server.url)
        bypass.install()
        yield server
        bypass.restore()
