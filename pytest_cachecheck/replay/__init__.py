"""What recorded traffic costs, what it would cost otherwise, and a gate on the difference."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from math import isfinite
from os import PathLike
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ..config import Settings
from ..engine.audit import check_rule_names
from ..engine.workers import Progress, run_each
from ..errors import InputError, unknown
from ..model import Finding, Problem
from ..readers import Source, by_conversation, find_recordings
from ..rules import Mode
from .arrivals import replay_together
from .gate import judge
from .policies import POLICIES
from .result import NO_VALUE, Result
from .usage_rows import drop_repeats


class Options(Struct, frozen=True, kw_only=True):
    builder: Any = None
    """A callable, a `Command` or `MODULE:FUNCTION`."""
    policy: str | None = None
    """A policy's name, or `all`."""
    min_hit_ratio: float | None = None
    max_cost_increase: float | None = None
    """In percent. A negative one demands a saving."""
    shared_cache: bool = False
    by: str | None = None
    """A dotted path into each entry, by which to split the bill. Without one it is split by agent."""
    page: bool = False
    """Keep what the HTML page draws, and work out every policy."""

    def __post_init__(self) -> None:
        if self.policy not in (None, "all", *POLICIES):
            raise InputError(unknown("policy", str(self.policy), ["all", *POLICIES]))
        if self.min_hit_ratio is not None and not 0 <= self.min_hit_ratio <= 1:
            raise InputError(f"the minimum hit ratio is a share from 0 to 1, such as 0.7, not {self.min_hit_ratio:g}")
        if self.max_cost_increase is None:
            return
        if not isfinite(self.max_cost_increase):
            raise InputError("the maximum cost increase must be a finite percentage")
        if not self.candidate:
            raise InputError("a maximum cost increase needs something to compare: give a builder, or one policy")

    @property
    def candidate(self) -> str | None:
        """What the recording is compared with, in words. The thresholds apply to it."""
        if self.builder is not None:
            return "today's builder"
        return f"policy {self.policy}" if self.policy in POLICIES else None

    @property
    def gated(self) -> bool:
        return self.min_hit_ratio is not None or self.max_cost_increase is not None

    @property
    def side_by_side(self) -> bool:
        """Whether to work out every policy. Beside a builder, a named one has no other place to be shown."""
        return self.page or self.policy == "all" or (self.policy is not None and self.builder is not None)


if TYPE_CHECKING:
    from .rebuilding import Rebuilder


def replay(
    paths: Iterable[str | PathLike[str]],
    settings: Settings,
    options: Options | None = None,
    *,
    mode: Mode = Mode(),
    progress: Progress | None = None,
    all_cores: bool = False,
) -> Result:
    """Replay files, folders and `-`.

    Unusable recordings become problems in the report. A builder that cannot be started raises InputError.
    """
    check_rule_names(settings, mode)
    result = Result(options or Options())
    groups = by_conversation(find_recordings(paths, settings.log))
    with ExitStack() as resources:
        rebuilder = _open_builder(result.options, resources)
        if result.options.shared_cache:
            result.extend(replay_together(settings, mode, result.options, rebuilder, groups, progress))
        else:
            # A builder is one process, which may keep state and is not asked again after a failure.
            job, spread = partial(_replay_alone, settings, mode, result.options, rebuilder), all_cores and not rebuilder
            for part in resources.enter_context(closing(run_each(job, groups, progress, spread=spread))):
                result.extend(part)
    result.calls = drop_repeats(result.calls, result.report)
    result.report.requests = [call.record for call in result.calls]
    result.report.unexplained += sum(collapse.dollars for collapse in result.collapses)
    if result.options.by and set(result.by_group) == {NO_VALUE}:
        result.report.problems.append(Problem(f"--by: no entry has a field `{result.options.by}`"))
    result.report.findings.sort(key=Finding.rank)
    result.comparison.failure = rebuilder.failure if rebuilder else None
    judge(result)
    return result


def _open_builder(options: Options, resources: ExitStack) -> "Rebuilder | None":
    if options.builder is None:
        return None
    from ..conformance.builders import open_builder
    from .rebuilding import Rebuilder

    return Rebuilder(resources.enter_context(open_builder(options.builder)))


def _replay_alone(
    settings: Settings,
    mode: Mode,
    options: Options,
    rebuilder: "Rebuilder | None",
    group: list[Source],
    progress: Progress | None,
) -> Result:
    return replay_together(settings, mode, options, rebuilder, [group], progress)
