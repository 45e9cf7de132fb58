"""The `cache_case` fixture: one test for each conformance case."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..conformance.pool import Pool
    from .cache_case import CacheCase

_POOL: "pytest.StashKey[Pool]" = pytest.StashKey()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "cache_case" not in metafunc.fixturenames:
        return
    from ..conformance.cases import load_suite
    from ..errors import InputError
    from .settings import settings_of

    try:
        settings = settings_of(metafunc.config)
        cases = load_suite(settings, strict=settings.strict)
    except InputError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    metafunc.parametrize("cache_case", cases, ids=[case.name for case in cases], indirect=True)


@pytest.fixture
def cache_case(request: pytest.FixtureRequest) -> "CacheCase":
    """One conformance case. Call `cache_case.assert_conforms(builder)`."""
    from ..conformance.pool import Pool
    from .cache_case import CacheCase
    from .settings import settings_of

    config = request.config
    if _POOL not in config.stash:
        config.stash[_POOL] = Pool()
        config.add_cleanup(config.stash[_POOL].close)
    return CacheCase(request.param, settings_of(config), config.stash[_POOL], request.node.nodeid)
