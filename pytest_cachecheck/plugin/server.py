"""The `cache_server` fixture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from .settings import settings_of

if TYPE_CHECKING:
    from ..provider.server import CacheServer


@pytest.fixture
def cache_server(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["CacheServer"]:
    """A fake provider on loopback that really caches. The clients' base-URL variables point at it for the test."""
    from ..provider.environment import cassette_bypass
    from ..provider.server import CacheServer
    from .verdict import fail_with

    plugins = request.config.pluginmanager
    with CacheServer(settings_of(request.config)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        bypass, refusals = cassette_bypass(server.url), _Refusals(server)
        bypass.install()
        plugins.register(refusals)
        yield server
        plugins.unregister(refusals)
        bypass.restore()
    if bypass.missing:
        fail_with(f"a cassette may have answered in cache_server's place: {bypass.missing[0]}")


class _Refusals:
    """An SDK's traceback says that the server refused a request, and not which marker to move."""

    def __init__(self, server: "CacheServer") -> None:
        self._server = server

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        from ..render.failure import published_message
        from .verdict import show_beside_failure

        failed = call.excinfo is not None and published_message(call.excinfo.value) is None
        if failed and (refusals := self._server.request_log.refusals()):
            show_beside_failure(item, call.when, refusals)
