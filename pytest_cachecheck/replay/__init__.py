"""What recorded traffic costs, what it would cost otherwise, and a gate on the difference."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from ..config import Settings
from ..engine.audit import check_rule_names
from ..engine.workers import Progress, run_each
from ..model import Finding, Problem
from ..readers import Source, by_conversation, find_recordings, noting_ids, without_overlaps
from ..rules import Mode
from .arrivals import replay_together
from .gate import judge
from .options import Options
from .result import NO_VALUE, Result

if TYPE_CHECKING:
    from .rebuilding import Rebuilder

__all__ = ["Options", "replay"]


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
        rebuilder = _open_builder(settings, result.options, resources)
        if result.options.shared_cache:
            together = partial(replay_together, settings, mode, result.options, rebuilder)
            part = together(groups := list(map(noting_ids, groups)), progress)
            if again := without_overlaps(groups):
                part = together([again.get(position, group) for position, group in enumerate(groups)], None)
            result.extend(part)
        else:
            # A builder is one process, which may keep state and is not asked again after a failure.
            job, spread = partial(_replay_alone, settings, mode, result.options, rebuilder), all_cores and not rebuilder
            for part in resources.enter_context(closing(run_each(job, groups, progress, spread=spread))):
                result.extend(part)
    result.report.requests = [call.record for call in result.calls]
    if result.options.by and set(result.by_group) == {NO_VALUE}:
        result.report.problems.append(Problem(f"--by: no entry has a field `{result.options.by}`"))
    result.report.findings.sort(key=Finding.rank)
    result.comparison.failure = rebuilder.failure if rebuilder else None
    judge(result)
    return result


def _open_builder(settings: Settings, options: Options, resources: ExitStack) -> "Rebuilder | None":
    if options.builder is None:
        return None
    from ..builders import open_builder
    from .rebuilding import Rebuilder

    return Rebuilder(resources.enter_context(open_builder(options.builder)), settings, options)


def _replay_alone(
    settings: Settings,
    mode: Mode,
    options: Options,
    rebuilder: "Rebuilder | None",
    group: list[Source],
    progress: Progress | None,
) -> Result:
    return replay_together(settings, mode, options, rebuilder, [group], progress)
