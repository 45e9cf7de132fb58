"""What the `cache_case` fixture gives a test. It is not in `cases`, since even an idle plugin imports that."""

from collections.abc import Iterable
from itertools import count

import pytest

from ..builders import Builder, Declared, Target
from ..builders.interface import listed
from ..builders.pool import Pool
from ..builders.raw import RawType
from ..config import Settings
from ..conformance.adoption import CaseOutcome, is_glob, now_passes
from ..conformance.cases import Case, named, select
from ..conformance.needs import needs_of
from ..conformance.report import as_error, described, outcome_of, own_location
from ..conformance.suite import SuiteOptions, ignoring, never_given, run_case
from ..errors import InputError
from .case_summary import CaseRun, note_run
from .restart import question_for
from .restarted_builder import RestartedBuilder, answer_the_parent
from .verdict import fail_with


class CacheCase:
    def __init__(
        self, case: Case, suite: list[Case], settings: Settings, pool: Pool, item: pytest.Item, rerun: str
    ) -> None:
        self._suite = suite
        self._full_run = {case.name for case in select(suite, strict=settings.strict)}
        self.name = case.name
        self.about = case.about
        self._case = case
        self._settings = settings
        self._pool = pool
        self._item = item
        self._rerun = rerun
        self._assertions = count()

    def assert_conforms(
        self,
        builder: Target,
        *,
        never: str | Iterable[str] = (),
        takes: str | Iterable[str] | None = None,
        input: str | None = None,
        raw: RawType = str,
        ignore: str | Iterable[str] = (),
        known_failing: str | Iterable[str] = (),
        timeout: float | None = None,
        clock: bool = True,
        restart: bool = True,
    ) -> None:
        """Run this case through a function or a Command. A case that the builder cannot take is skipped.

        `never` names input that the application never has. `takes` lists the fields that the builder is given, where
        its parameters do not say. `input="chat"` gives it OpenAI-style chat. `raw` turns a raw block's text into the
        builder's own type; None skips the cases that have any. `never`, `ignore` and `known_failing` add to the
        settings of those names. `timeout` is in seconds, for each request. `clock=False` leaves the wall clock alone
        between turns, and `restart=False` never restarts the builder, which for a function means running this test
        again in a child pytest.
        """
        __tracebackhide__ = True
        test = _without_case(self._item.nodeid, self.name)
        try:
            options = SuiteOptions(never=never_given(never, takes_raw=raw is not None), clock=clock, restart=restart)
            own_patterns = listed(known_failing)
            patterns = [*self._settings.known_failing, *own_patterns]
            globs = self._cases_by_glob(patterns)
            opened = self._pool.builder(Declared(builder, takes, input), raw, timeout)
            needs_children = callable(builder) and self._case.restart and options.restart
            tested = self._in_children(opened, test, options) if needs_children else opened
            result = run_case(self._case, tested, ignoring(self._settings, ignore), options)
        except InputError as error:
            note_run(self._item, CaseRun(test, CaseOutcome(self.name, "unusable", cause=str(error))))
            fail_with(str(error))

        outcome = outcome_of(result, patterns)
        ruled_out = options.ruled_out(self._settings)
        run = CaseRun(
            test, outcome, len(self._full_run), str(opened.source), ruled_out, patterns, list(own_patterns), globs
        )
        note_run(self._item, run)
        if outcome.outcome == "skipped":
            pytest.skip(result.output)
        if outcome.outcome == "known-failing":
            pytest.xfail(f"known-failing: {result.findings[0].rule}")
        if outcome.failed:
            place = own_location(opened.source, (str(self._item.path), (self._item.location[1] or 0) + 1))
            raise as_error(described(result, place, self._rerun))
        if self.name in patterns:
            raise AssertionError(now_passes(self.name))

    def _in_children(self, function: Builder, test: str, options: SuiteOptions) -> Builder:
        assertion = next(self._assertions)
        answer_the_parent(function, self._item, assertion)
        if question_for(self._item):  # a child, on its way to a later assertion
            return function
        never = set(options.ruled_out(self._settings))
        cases = [case for case in select(self._suite, strict=self._settings.strict) if case.restart]
        # A child has one clock for all, and must give the builder nothing that its user has ruled out.
        alike = [case for case in cases if case.pause == self._case.pause and never.isdisjoint(needs_of(case))]
        return RestartedBuilder(function, self._item, test, assertion, alike)

    def _cases_by_glob(self, patterns: list[str]) -> dict[str, list[str]]:
        """For each glob that this case matches, all its cases in a full run. Raises for a mistyped pattern."""
        matches = {pattern: named([pattern], self._suite) for pattern in patterns}
        own = {pattern: names for pattern, names in matches.items() if is_glob(pattern) and self.name in names}
        return {glob: sorted(names & self._full_run) for glob, names in own.items()}

    def __repr__(self) -> str:
        return f"<case {self.name}>"


def _without_case(nodeid: str, name: str) -> str:
    """The test, with its other parameters if it has any."""
    function, _, parameters = nodeid.partition("[")
    others = parameters.removesuffix("]").replace(name, "", 1).strip("-")
    return f"{function}[{others}]" if others else function
