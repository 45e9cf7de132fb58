"""From paths to results: which files met one cache, and each response counted once among them all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..config import Settings
from ..model import Finding, Report
from ..readers.continuations import by_conversation
from ..readers.damage import YAML_SUFFIXES
from ..readers.overlaps import noting_ids, without_overlaps
from ..readers.sources import Source, find_recordings
from ..rules import Mode
from .audit import audit, check_rule_names
from .file_groups import FileGroup, MergedFiles, Progress, TimedLogs
from .workers import Job, run_each

T = TypeVar("T")


class Reading(Struct, frozen=True, kw_only=True):
    """How to go through the files."""

    shared_cache: bool | None = None
    """Whether all files are one traffic, or each stands alone. By default the logs with times are one."""
    skip_unrelated: bool = False
    """Even a named file may prove to be no recording."""
    progress: Progress | None = None
    all_cores: bool = False
    """The job must then pickle, as must its result."""


def check_paths(
    paths: Iterable[str | PathLike[str]], settings: Settings, mode: Mode = Mode(), reading: Reading = Reading()
) -> Report:
    """Check files, folders and `-`."""
    check_rule_names(settings, mode)
    report = Report()
    for found in for_each_group(partial(_check_group, settings, mode), paths, settings, reading):
        report.extend(found)
    report.findings.sort(key=Finding.rank)
    return report


def check_among(file: str, conversation: list[Source], settings: Settings, mode: Mode = Mode()) -> Report:
    """One file's share of the report on its conversation."""
    report = _check_group(settings, mode, FileGroup(conversation))
    if len(conversation) > 1:
        report.files = 1
        report.requests = [record for record in report.requests if record.file == file]
        report.findings = [finding for finding in report.findings if finding.file == file]
    return report


def _check_group(settings: Settings, mode: Mode, group: FileGroup, progress: Progress | None = None) -> Report:
    report, name = Report(), group.sources[0].name
    report.extend(group.read(lambda exchanges: audit(exchanges, settings, mode, name), report, progress) or Report())
    return report


def for_each_group(job: Job[T], paths: Iterable[str | PathLike[str]], settings: Settings, reading: Reading) -> list[T]:
    """Nearly always no two files hold the same response. Groups in which some prove to do so are read again."""
    found = find_recordings(paths, settings.log, skip_unrelated=reading.skip_unrelated)
    sources = list(_apart_from_cassettes(found, settings) if reading.shared_cache is None else found)
    if reading.shared_cache is False:
        sources = [replace(source, given="") for source in sources]
    if len(sources) < 2:
        return [job(FileGroup([source]), reading.progress) for source in sources]
    with ExitStack() as copies:
        sources = noting_ids([source.rereadable(copies) for source in sources])
        done = list(_first_pass(job, sources, reading))
        corrected = without_overlaps([source for _, group in done for source in group.sources])
        again = {
            position: group.with_sources([corrected.get(source.name, source) for source in group.sources])
            for position, (_, group) in enumerate(done)
            if any(source.name in corrected for source in group.sources)
        }
        redone = dict(zip(again, run_each(job, list(again.values()), None, spread=reading.all_cores), strict=True))
    return [redone.get(position, first)[0] for position, first in enumerate(done)]


def _first_pass(job: Job[T], sources: list[Source], reading: Reading) -> Iterator[tuple[T, FileGroup]]:
    if reading.shared_cache:
        merged = MergedFiles(sources)
    else:  # YAML is slow to look into, and only test recorders write it
        merged = TimedLogs([source for source in sources if source.given and source.suffix not in YAML_SUFFIXES])
    if merged.sources:
        yield job(merged, reading.progress), merged
    taken = set(merged.sources)
    alone = by_conversation(source for source in sources if source not in taken)
    yield from run_each(job, list(map(FileGroup, alone)), reading.progress, spread=reading.all_cores)


def _apart_from_cassettes(sources: Iterable[Source], settings: Settings) -> Iterator[Source]:
    """The files of the `cassettes` setting are tests' recordings, whatever they look like."""
    cassettes = [Path(os.path.realpath(settings.resolve(path))) for path in settings.cassettes]
    for source in sources:
        is_cassette = cassettes and any(map(Path(os.path.realpath(source.name)).is_relative_to, cassettes))
        yield replace(source, given="") if is_cassette else source
