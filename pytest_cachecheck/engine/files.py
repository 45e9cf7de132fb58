"""Check recordings on disk."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from typing import TypeVar

from ..config import Settings
from ..errors import InputError
from ..model import Exchange, Problem, Report
from ..readers import NotARecording, Source, find_recordings, read
from ..rules import Mode
from .audit import audit, check_rule_names

T = TypeVar("T")


def check_paths(
    paths: Iterable[str | PathLike[str]], settings: Settings, mode: Mode = Mode(), *, skip_unrelated: bool = False
) -> Report:
    """Check files, folders and `-`. With `skip_unrelated`, even a named file may prove to be no recording."""
    check_rule_names(settings, mode)
    report = Report()
    for source in find_recordings(paths, skip_unrelated=skip_unrelated):
        report.extend(check_source(source, settings, mode))
    return report


def check_source(source: Source, settings: Settings, mode: Mode = Mode()) -> Report:
    """Check one file, with an empty cache of its own."""
    report = Report()
    consume = partial(audit, settings=settings, mode=mode, file=source.name)
    if found := read_counted(source, consume, report):
        report.extend(found)
    return report


def read_counted(source: Source, consume: Callable[[Iterable[Exchange]], T], report: Report) -> T | None:
    """`readers.read`, with the file counted in `report` as read, passed over or unusable."""
    try:
        result = read(source, consume)
    except InputError as error:
        count_unread(source, error, report)
        return None
    report.files += 1
    return result


def count_unread(source: Source, error: InputError, report: Report) -> None:
    if isinstance(error, NotARecording) and not source.named:
        report.passed_over += 1
    else:
        report.problems.append(Problem(error.message, error.file or source.name, error.line))
