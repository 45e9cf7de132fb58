"""Check recordings on disk."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from typing import TypeVar

from msgspec.structs import replace

from ..config import Settings
from ..errors import InputError
from ..model import Exchange, Finding, Problem, Report
from ..readers import NotARecording, Source, UnknownLayout, by_conversation, find_recordings, read
from ..rules import Mode
from .audit import audit, check_rule_names

T = TypeVar("T")


def check_paths(
    paths: Iterable[str | PathLike[str]], settings: Settings, mode: Mode = Mode(), *, skip_unrelated: bool = False
) -> Report:
    """Check files, folders and `-`. With `skip_unrelated`, even a named file may prove to be no recording."""
    check_rule_names(settings, mode)
    report = Report()
    for sources in by_conversation(find_recordings(paths, settings.log, skip_unrelated=skip_unrelated)):
        report.extend(check_conversation(sources, settings, mode))
    report.findings.sort(key=Finding.rank)
    return report


def check_conversation(sources: list[Source], settings: Settings, mode: Mode = Mode()) -> Report:
    """Check a group from `by_conversation` as one recording. Each request and finding keeps its own file."""
    if len(sources) == 1:
        return check_source(sources[0], settings, mode)
    report, names = Report(), [source.name for source in sources]

    def exchanges() -> Iterator[Exchange]:
        for number, source in enumerate(sources):
            yield from (
                replace(exchange, request=number, reread=None) for exchange in read_counted(source, list, report) or ()
            )

    found = audit(exchanges(), settings, mode, names[0])
    found.requests = [replace(record, file=names[record.request]) for record in found.requests]
    where = tuple(f"request {number + 1} is in {name}" for number, name in enumerate(names))
    found.findings = [
        replace(it, file=names[it.request], details=(*it.details, *where[max(0, it.request - 1) : it.request + 1]))
        for it in found.findings
    ]
    report.extend(found)
    return report


def check_among(file: str, conversation: list[Source], settings: Settings, mode: Mode = Mode()) -> Report:
    """One file's share of the report on its conversation."""
    report = check_conversation(conversation, settings, mode)
    if len(conversation) > 1:
        report.files = 1
        report.requests = [record for record in report.requests if record.file == file]
        report.findings = [finding for finding in report.findings if finding.file == file]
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
    if isinstance(error, UnknownLayout) and not source.named:
        report.not_judged[f"{source.name}, which {error.message}"] += 1
    elif isinstance(error, NotARecording) and not source.named:
        report.passed_over += 1
    else:
        report.problems.append(Problem(error.message, error.file or source.name, error.line))
