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
    from ..conformance.cases import load_suite, named, select
    from ..errors import InputError
    from .settings import settings_of

    try:
        settings = settings_of(metafunc.config)
        suite = load_suite(settings)
        known_failing = named(settings.known_failing, suite)
    except (InputError, pytest.UsageError) as error:
        raise pytest.Collector.CollectError(str(error)) from None
    cases = select(suite, strict=settings.strict)
    parameters = [pytest.param((case, case.name in known_failing), id=case.name) for case in cases]
    metafunc.parametrize("cache_case", parameters, indirect=True)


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
    case, known_failing = request.param
    file, folder = request.path, config.invocation_params.dir
    test = (
        f"{file.relative_to(folder) if file.is_relative_to(folder) else file}::{request.node.nodeid.partition('::')[2]}"
    )
    return CacheCase(case, settings_of(config), config.stash[_POOL], test, known_failing)
