"""Check recordings on disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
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
from .workers import Progress, run_each

T = TypeVar("T")


def check_paths(
    paths: Iterable[str | PathLike[str]],
    settings: Settings,
    mode: Mode = Mode(),
    *,
    skip_unrelated: bool = False,
    progress: Progress | None = None,
    all_cores: bool = False,
) -> Report:
    """Check files, folders and `-`. With `skip_unrelated`, even a named file may prove to be no recording."""
    check_rule_names(settings, mode)
    report = Report()
    groups = by_conversation(find_recordings(paths, settings.log, skip_unrelated=skip_unrelated))
    with closing(run_each(partial(_check_group, settings, mode), groups, progress, spread=all_cores)) as reports:
        for found in reports:
            report.extend(found)
    report.findings.sort(key=Finding.rank)
    return report


def _check_group(settings: Settings, mode: Mode, sources: list[Source], progress: Progress | None = None) -> Report:
    """Check a group from `by_conversation` as one recording, with an empty cache of its own."""

    def consume(exchanges: Iterable[Exchange]) -> Report:
        return audit(_counted(exchanges, progress) if progress else exchanges, settings, mode, sources[0].name)

    report = Report()
    if found := read_group(sources, consume, report):
        found.findings = in_own_files(found.findings, sources)
        if len(sources) > 1:
            found.requests = [replace(record, file=sources[record.request].name) for record in found.requests]
        report.extend(found)
    return report


def _counted(exchanges: Iterable[Exchange], progress: Progress) -> Iterator[Exchange]:
    for exchange in exchanges:
        progress(1)
        yield exchange


def read_group(sources: list[Source], consume: Callable[[Iterable[Exchange]], T], report: Report) -> T | None:
    """`read_counted` for a group from `by_conversation`. Of several files, each request has its file's number."""
    if len(sources) == 1:
        return read_counted(sources[0], consume, report)
    return consume(
        replace(exchange, request=number, reread=None)
        for number, source in enumerate(sources)
        for exchange in read_counted(source, list, report) or ()
    )


def in_own_files(findings: list[Finding], sources: list[Source]) -> list[Finding]:
    """The findings about a group, each in the file that holds its request."""
    if len(sources) == 1:
        return findings
    where = tuple(f"request {number} is in {source.name}" for number, source in enumerate(sources, 1))
    return [
        replace(
            it, file=sources[it.request].name, details=(*it.details, *where[max(0, it.request - 1) : it.request + 1])
        )
        for it in findings
    ]


def check_among(file: str, conversation: list[Source], settings: Settings, mode: Mode = Mode()) -> Report:
    """One file's share of the report on its conversation."""
    report = _check_group(settings, mode, conversation)
    if len(conversation) > 1:
        report.files = 1
        report.requests = [record for record in report.requests if record.file == file]
        report.findings = [finding for finding in report.findings if finding.file == file]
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
        report.problems.append(Problem.of(error, source.name))
