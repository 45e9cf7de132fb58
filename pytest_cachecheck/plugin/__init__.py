"""The pytest plugin's entry point.

It loads in every run of every project that has it installed, so it imports nothing until something is asked of it.
PYTEST_DONT_REWRITE: it has no asserts, and pytest would warn when a program has imported it first.
"""

import os
import re
import sys
from collections.abc import Generator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING

import pytest

from ..engine import project
from . import cases, scenarios
from .cases import cache_case
from .scenarios import cache_scenario
from .server import cache_server

if TYPE_CHECKING:
    from syrupy.assertion import SnapshotAssertion

    from .watching import Watched

__all__ = ["cache_case", "cache_scenario", "cache_server", "cache_snapshot", "cachecheck"]

_FIXTURES = frozenset({"cache_case", "cache_server", "cache_snapshot", "cachecheck"})


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cachecheck", "prompt caching")
    group.addoption(
        "--cachecheck",
        action="store_true",
        help="watch the requests that each test sends to a model, and fail the test if they lose the prompt cache",
    )
    group.addoption(
        "--cachecheck-update-baseline",
        action="store_true",
        help="watch each test, and write its findings and costs to the file that the `baseline` setting names",
    )
    group.addoption(
        "--cachecheck-cassettes",
        action="append",
        default=[],
        metavar="PATH",
        help="collect each recording in this file or folder as a test (may be repeated)",
    )
    group.addoption(
        "--cachecheck-strict-cases",
        action="store_true",
        help="run the strict conformance cases too, and fail a case on warnings",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "cachecheck(ignore=[], reason='', strict=False): fail unless this test sends cacheable requests to a model",
    )
    config.addinivalue_line(
        "markers", "cachecheck_ignore(*rules, reason): leave these rules out if this test is watched, and no more"
    )
    project.enter(config.rootpath)
    config.add_cleanup(project.leave)
    sys.meta_path.insert(0, finder := _FinderWithoutRewriting())
    config.add_cleanup(finder.remove)
    if config.option.help:
        return
    if config.getoption("xmlpath", None):
        from . import junit

        config.pluginmanager.register(junit, "cachecheck-junit")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Tallies(config), "cachecheck-tallies")
    asked = config.option.cachecheck or config.option.cachecheck_update_baseline
    if asked or config.option.cachecheck_cassettes or _may_be_turned_on(config):
        from .settings import settings_of

        if asked or settings_of(config).watch:
            from .watching import watch_every_test

            watch_every_test(config)
        if settings_of(config).max_cost_increase is not None:
            from .cost_summary import gate_costs

            gate_costs(config)
        if settings_of(config).cassettes or config.option.cachecheck_cassettes:
            from .cassettes import Cassettes

            config.pluginmanager.register(Cassettes(config), "cachecheck-cassettes")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    cases.generate_tests(metafunc)
    scenarios.generate_tests(metafunc)


class _FinderWithoutRewriting:
    """pytest would compile each of our modules anew for the sake of its asserts, as it does for any plugin.

    Where it cannot keep the result, as under PYTHONDONTWRITEBYTECODE, that doubles the time that the suite takes.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_cachecheck.") else None

    def remove(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]


class _Tallies:
    """Under xdist, this process hears that a test was checked only from the test's report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(wrapper=True)  # so that every other plugin sees a repeated failure as folded
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, object, object]:
        if hasattr(report, "cachecheck_cases"):
            from . import case_summary

            case_summary.add_to_summary(self._config, report)
        if hasattr(report, "cachecheck_scenario"):
            from . import scenario_summary

            scenario_summary.add_to_summary(self._config, report)
        if tallies := getattr(report, "cachecheck", None):
            from .totals import add_to_totals

            add_to_totals(self._config, tallies)
        return (yield)


def _may_be_turned_on(config: pytest.Config) -> bool:
    """A look at the text alone, since loading the settings costs more than an idle plugin may."""
    files = (folder / "pyproject.toml" for folder in (config.rootpath, *config.rootpath.parents))
    texts = (file.read_bytes() for file in files if os.path.isfile(file) and os.access(file, os.R_OK))  # noqa: PTH113
    return any(b"cachecheck" in text and re.search(rb"(cassettes|watch|increase)['\"]?\s*=", text) for text in texts)


def pytest_collection_finish(session: pytest.Session) -> None:
    """Stop once for bad settings, rather than fail each test that needs them. A worker cannot stop the run."""
    if not hasattr(session.config, "workerinput") and any(_uses(item, _FIXTURES) for item in session.items):
        from .settings import settings_of

        settings_of(session.config)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if _uses(item, frozenset({"cachecheck"})):
        from .watching import watch_test

        watch_test(item)


def _uses(item: pytest.Item, fixtures: frozenset[str]) -> bool:
    """Whether the test has the marker, or one of these fixtures."""
    return bool(item.get_closest_marker("cachecheck")) or not fixtures.isdisjoint(getattr(item, "fixturenames", ()))


@pytest.fixture
def cachecheck(request: pytest.FixtureRequest) -> "Watched":
    """What this test has sent so far: `.requests`, `.report`, `.layout`; and `.spy()`. By itself it fails no test."""
    from .watching import watch_test

    return watch_test(request.node)


@pytest.fixture
def cache_snapshot(request: pytest.FixtureRequest) -> "SnapshotAssertion":
    """A snapshot of where requests put their breakpoints: `assert body == cache_snapshot`."""
    from .snapshot import layout_snapshot

    return layout_snapshot(request)
