"""What the `cache_case` fixture gives a test. Apart from the fixture, which the idle plugin imports."""

from collections.abc import Iterable

import pytest
from msgspec.structs import replace

from ..config import Settings
from ..conformance.builders import Target
from ..conformance.builders.pool import Pool
from ..conformance.cases import Case, load_suite, named
from ..conformance.raw import RawType
from ..conformance.report import as_error, described, fault_of, now_passes
from ..conformance.suite import CaseResult, SuiteOptions, run_case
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
        options = SuiteOptions(takes_raw=raw is not None, clock=clock, restart=restart)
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

    def _failure(self, result: CaseResult, source: tuple[str, int] | None) -> AssertionError:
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
