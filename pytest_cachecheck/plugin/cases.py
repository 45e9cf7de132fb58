"""The `cache_case` fixture: one test for each conformance case."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pytest
from msgspec.structs import replace

from ..config import Settings
from ..conformance.builders import Target
from ..conformance.builders.pool import Pool
from ..conformance.cases import Case, load_suite, named
from ..conformance.raw import RawType
from ..conformance.report import as_error, described, fault_of, now_passes
from ..conformance.suite import Options, Result, run_case
from ..errors import InputError
from ..render.text import render_finding


class RepeatedFailure(pytest.fail.Exception, AssertionError):  # type: ignore[misc, name-defined]
    """An AssertionError that pytest prints without the test's source."""

    def __init__(self, message: str) -> None:
        pytest.fail.Exception.__init__(self, message, pytrace=False)


class CacheCase:
    def __init__(
        self,
        case: Case,
        settings: Settings,
        pool: Pool,
        rerun: str,
        known_failing: bool,
        first_failures: dict[object, str],
    ) -> None:
        self.name = case.name
        self.about = case.about
        self._case = case
        self._settings = settings
        self._pool = pool
        self._rerun = rerun
        self._known_failing = known_failing
        self._first_failures = first_failures

    def assert_conforms(
        self,
        builder: Target,
        *,
        raw: RawType = str,
        known_failing: Iterable[str] = (),
        timeout: float | None = None,
        clock: bool = True,
        restart: bool = True,
    ) -> None:
        """Run this case through a function or a Command. A case that the builder cannot take is skipped.

        `raw` turns a raw block's text into the builder's own type; None skips the cases that have any.
        `known_failing` adds names or globs to the setting of that name. `timeout` is in seconds, for each request.
        `clock=False` leaves the wall clock alone between turns, and `restart=False` never restarts a Command.
        """
        __tracebackhide__ = True
        options = Options(takes_raw=raw is not None, clock=clock, restart=restart)
        try:
            patterns = [known_failing] if isinstance(known_failing, str) else list(known_failing)
            is_known = self._known_failing or (patterns and self.name in named(patterns, load_suite(self._settings)))
            opened = self._pool.builder(builder, raw, timeout)
            result = run_case(self._case, opened, self._settings, options)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

        if result.outcome == "skipped":
            pytest.skip(result.output)
        if result.failed and is_known:
            pytest.xfail(f"known-failing: {result.findings[0].rule}")
        if result.failed:
            raise self._failure(result, opened.source)
        if is_known:
            raise AssertionError(now_passes(self.name))

    def _failure(self, result: Result, source: tuple[str, int] | None) -> AssertionError:
        """One fault can fail a hundred cases, so only the first is shown in full."""
        test_function = self._rerun.replace(self.name, "")
        first = self._first_failures.setdefault((test_function, source, fault_of(result)), self.name)
        findings = described(result, source, self._rerun)
        if first == self.name:
            return as_error(findings)
        hint = f"like case {first}; run this one alone to see its input and output"
        return RepeatedFailure(render_finding(replace(findings[0], details=(hint,)), quotes=False))

    def __repr__(self) -> str:
        return f"<case {self.name}>"


if TYPE_CHECKING:
    from ..config import Settings
    from ..conformance.builders.pool import Pool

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
