"""What recorded traffic costs, what it would cost otherwise, and a gate on the difference."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..config import Settings
from ..engine.audit import check_rule_names
from ..engine.file_groups import FileGroup, Progress
from ..engine.files import Reading, for_each_group
from ..engine.spool import Spool
from ..model import Exchange, Finding, Problem, Report
from ..rules import Mode
from .gate import judge
from .options import Options
from .result import NO_VALUE, Result
from .session import Session, UsageMissing

if TYPE_CHECKING:
    from .rebuilding import Rebuilder

__all__ = ["Options", "Reading", "replay"]


def replay(
    paths: Iterable[str | PathLike[str]],
    settings: Settings,
    options: Options | None = None,
    *,
    mode: Mode = Mode(),
    reading: Reading = Reading(),
) -> Result:
    """Replay files, folders and `-`.

    Unusable recordings become problems in the report. A builder that cannot be started raises InputError.
    """
    check_rule_names(settings, mode)
    result = Result(options or Options())
    with ExitStack() as resources:
        rebuilder = _open_builder(settings, result.options, resources)
        # A builder is one process, which may keep state and is not asked again after a failure.
        reading = replace(reading, all_cores=False) if rebuilder else reading
        job = partial(_replay_group, settings, mode, result.options, rebuilder)
        for part in for_each_group(job, paths, settings, reading):
            result.extend(part)
    for position, field in enumerate(result.options.by):
        if result.calls and all(group.split(", ")[position] == NO_VALUE for group in result.by_group):
            result.report.problems.append(Problem(f"--by: no entry has a field `{field}`"))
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


def _replay_group(
    settings: Settings,
    mode: Mode,
    options: Options,
    rebuilder: "Rebuilder | None",
    group: FileGroup,
    progress: Progress | None,
) -> Result:
    def consume(exchanges: Iterable[Exchange]) -> Result:
        with Spool() as spool:
            return Session(group.sources[0].name, settings, mode, options, rebuilder, spool).replay(exchanges)

    files = Report()
    if any(source.is_stream for source in group.sources):  # which cannot be started afresh
        options = replace(options, lists_predictions=True)
    try:
        result = group.read(consume, files, progress) or Result(options)
    except UsageMissing:
        return _replay_group(settings, mode, replace(options, lists_predictions=True), rebuilder, group, None)
    result.report.extend(files)
    return result
