"""The `cache_server` fixture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..provider.server import CacheServer

_SCENARIOS_PORT = pytest.StashKey[list[int]]()


@pytest.fixture
def cache_server(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["CacheServer"]:
    """A fake provider on loopback that really caches. The clients' base-URL variables point at it for the test."""
    from ..provider.environment import cassette_bypass
    from .asserting import ServedTest
    from .interrupting import Interrupter
    from .verdict import fail_with

    # An application may keep the client that it made in one scenario, so the next must find the provider there too.
    ports = request.config.stash.setdefault(_SCENARIOS_PORT, [0]) if "cache_scenario" in request.fixturenames else [0]
    with ServedTest(request.node, ports[0]).server as server:
        ports[0] = server.port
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
