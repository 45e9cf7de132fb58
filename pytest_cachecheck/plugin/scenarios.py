"""The `cache_scenario` fixture: one test for each scenario."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..provider.server import CacheServer
    from .scenario_playing import CacheScenario


def generate_tests(metafunc: pytest.Metafunc) -> None:
    if "cache_scenario" in metafunc.fixturenames:
        from ..scenarios import SCENARIOS

        metafunc.parametrize("cache_scenario", list(SCENARIOS), indirect=True)


@pytest.fixture
def cache_scenario(request: pytest.FixtureRequest, cache_server: "CacheServer") -> "CacheScenario":
    """One of the things that production will do to an application. Call `cache_scenario.assert_cached(start)`."""
    from .scenario_playing import CacheScenario

    return CacheScenario(request, cache_server)
