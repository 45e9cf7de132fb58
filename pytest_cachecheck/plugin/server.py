"""The `cache_server` fixture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..provider.server import CacheServer


@pytest.fixture
def cache_server(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["CacheServer"]:
    """A fake provider on loopback that really caches. The clients' base-URL variables point at it for the test."""
    from ..provider.environment import cassette_bypass
    from .asserting import ServedTest
    from .interrupting import Interrupter
    from .verdict import fail_with

    with ServedTest(request.node).server as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        bypass = cassette_bypass(server.url)
        bypass.install()
        plugins, interrupter = request.config.pluginmanager, Interrupter(server.provider.runaway)
        plugins.register(interrupter)
        yield server
        plugins.unregister(interrupter)
        bypass.restore()
    if bypass.missing:
        fail_with(f"a cassette may have answered in cache_server's place: {bypass.missing[0]}")
