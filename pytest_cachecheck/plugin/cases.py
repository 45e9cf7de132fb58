"""The `cache_case` fixture: one test for each conformance case."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..config import Settings
    from ..conformance.builders.pool import Pool
    from .cache_case import CacheCase

_POOL: "pytest.StashKey[Pool]" = pytest.StashKey()
_FIRST_FAILURES: pytest.StashKey[dict[object, str]] = pytest.StashKey()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "cache_case" not in metafunc.fixturenames:
        return
    from ..conformance.cases import load_suite, named, select
    from ..errors import InputError

    try:
        settings = _settings(metafunc.config)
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
    from ..conformance.builders.pool import Pool
    from .cache_case import CacheCase

    config = request.config
    if _POOL not in config.stash:
        config.stash[_POOL] = Pool()
        config.add_cleanup(config.stash[_POOL].close)
    case, known_failing = request.param
    first_failures = config.stash.setdefault(_FIRST_FAILURES, {})
    return CacheCase(case, _settings(config), config.stash[_POOL], _rerun(request), known_failing, first_failures)


def _settings(config: pytest.Config) -> "Settings":
    from msgspec.structs import replace

    from .settings import settings_of

    settings = settings_of(config)
    return replace(settings, strict=True) if config.option.cachecheck_strict_cases else settings


def _rerun(request: pytest.FixtureRequest) -> str:
    import shlex

    from ..paths import shortened

    file = shortened(request.path, request.config.invocation_params.dir)
    options = ["--cachecheck-strict-cases"] if request.config.option.cachecheck_strict_cases else []
    return shlex.join(["pytest", f"{file}::{request.node.nodeid.partition('::')[2]}", *options])
