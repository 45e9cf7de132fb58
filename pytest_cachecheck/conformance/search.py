"""Has Hypothesis look for the smallest case that a builder fails."""

from contextlib import suppress

import hypothesis
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.strategies import SearchStrategy

from ..config import Settings
from .builder import Builder
from .cases import Case
from .suite import Options, Result, run_case

_MOST_HANGS = 5
_MOST_SHRINKS = 1000
_PHASES = (hypothesis.Phase.generate, hypothesis.Phase.shrink)


class _SmallEnough(BaseException):
    """Ends a shrink that would take minutes. Hypothesis would take an Exception for another failure."""


class Search:
    def __init__(self, builder: Builder, settings: Settings, options: Options, max_examples: int) -> None:
        self._builder = builder
        self._settings = settings
        self._options = options
        self._max_examples = max_examples
        self.failure: Result | None = None
        self.judged = 0

    def run(self, cases: SearchStrategy[Case]) -> None:
        repeatable = hypothesis.settings(
            max_examples=self._max_examples, derandomize=True, database=None, deadline=None, phases=_PHASES
        )
        # A builder that fails only now and then has still failed, so its last failure stands.
        with suppress(NoSuchExample, Flaky, _SmallEnough):
            hypothesis.find(cases, self._fails, settings=repeatable)

    def _fails(self, case: Case) -> bool:
        is_slow = self._builder.patience.hangs >= _MOST_HANGS or self.judged >= self._max_examples + _MOST_SHRINKS
        if self.failure and is_slow:
            raise _SmallEnough
        result = run_case(case, self._builder, self._settings, self._options)
        self.judged += result.outcome != "skipped"
        if result.failed:
            self.failure = result
        return result.failed
