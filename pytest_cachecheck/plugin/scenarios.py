"""The `cache_scenario` fixture: one test for each scenario."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..provider.server import CacheServer
    from .scenario_playing import CacheScenario


def generate_tests(metafunc: pytest.Metafunc) -> None:
    if "cache_scenario" in metafunc.fixturenames and not _picks_its_scenarios(metafunc):
        from ..scenarios import SCENARIOS

        metafunc.parametrize("cache_scenario", list(SCENARIOS), indirect=True)


def _picks_its_scenarios(metafunc: pytest.Metafunc) -> bool:
    """A test's own `parametrize` replaces ours, as it would that of any fixture."""
    for mark in metafunc.definition.iter_markers("parametrize"):
        names = mark.args[0] if mark.args else mark.kwargs["argnames"]
        if "cache_scenario" in (map(str.strip, names.split(",")) if isinstance(names, str) else names):
            return True
    return False


@pytest.fixture
def cache_scenario(request: pytest.FixtureRequest, cache_server: "CacheServer") -> "CacheScenario":
    """One of the things that production will do to an application. Call `cache_scenario.assert_cached(start)`."""
    from .scenario_playing import CacheScenario

    return CacheScenario(request, cache_server)
