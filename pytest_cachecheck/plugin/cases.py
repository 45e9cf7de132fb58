"""The `cache_case` fixture: one test for each conformance case."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..builders.pool import Pool
    from ..config import Settings
    from .cache_case import CacheCase

_POOL: "pytest.StashKey[Pool]" = pytest.StashKey()


def generate_tests(metafunc: pytest.Metafunc) -> None:
    if "cache_case" not in metafunc.fixturenames:
        return
    from ..conformance.cases import load_suite, named, select
    from ..conformance.needs import check_needs, needs_of, unusual
    from ..errors import InputError

    try:
        settings = _settings(metafunc.config)
        suite = load_suite(settings)
        named(settings.known_failing, suite)
        check_needs(settings.never, settings.source)
    except (InputError, pytest.UsageError) as error:
        raise pytest.Collector.CollectError(str(error)) from None
    # Ordinary input first, so that it is what a cause is shown with.
    cases = sorted(select(suite, strict=settings.strict), key=lambda case: bool(unusual(needs_of(case))))
    metafunc.parametrize("cache_case", [pytest.param((case, suite), id=case.name) for case in cases], indirect=True)


@pytest.fixture
def cache_case(request: pytest.FixtureRequest) -> "CacheCase":
    """One conformance case. Call `cache_case.assert_conforms(builder)`."""
    from ..builders.pool import Pool
    from .cache_case import CacheCase

    config = request.config
    if _POOL not in config.stash:
        config.stash[_POOL] = Pool()
        config.add_cleanup(config.stash[_POOL].close)
    case, suite = request.param
    return CacheCase(case, suite, _settings(config), config.stash[_POOL], request.node, _rerun(request))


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
