"""Files that met one cache, read as one stream of exchanges."""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge, nlargest
from itertools import chain, islice
from math import inf
from operator import attrgetter, itemgetter
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from ..errors import InputError
from ..model import Exchange, Problem, Report
from ..readers.damage import NotARecording, UnknownLayout
from ..readers.layouts import is_timed_log
from ..readers.limits import MB
from ..readers.reading import read, read_together
from ..readers.sources import Source
from .spool import Spool, Spooled

T = TypeVar("T")
Consumer: TypeAlias = Callable[[Iterable[Exchange]], T]
Progress: TypeAlias = Callable[[int], None]
"""Is told how many more requests have been read."""

_MOST_OPEN_FILES = 32
_Waiting: TypeAlias = tuple[tuple[float, int], str, Exchange | Spooled]
"""Where an exchange comes in the merged order, and its file."""


class FileGroup:
    """One file; or, in order, the files of a conversation whose recorder keeps each exchange in a file."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources

    def with_sources(self, sources: list[Source]) -> "FileGroup":
        """The same files, to be read again."""
        return FileGroup(sources)

    def read(self, consume: Consumer[T], report: Report, progress: Progress | None = None) -> T | None:
        """None if no file had an entry. Each file is counted in `report` as read, passed over or unusable.

        Where there are several files, requests are numbered through all of them, and each names its file.
        """
        if len(self.sources) == 1:
            return _read_one(self.sources[0], consume, report, progress)
        found = ((source, it) for source in self.sources for it in _read_one(source, list, report, progress) or ())
        return consume(replace(it, request=n, file=source.name, reread=None) for n, (source, it) in enumerate(found))


class MergedFiles(FileGroup):
    """Files that are merged by time, so that it makes no difference how their traffic was split among them.

    Merging needs every file at hand at once, and an open reader is larger than a small file. So only the largest
    files stay open. The others are read first, one after another, into a spool.
    """

    def __init__(self, sources: list[Source]) -> None:
        super().__init__(sources)
        self.left_out: list[Source] = []
        """After `read`, the files that proved not to belong here. They are no longer among its sources."""

    def with_sources(self, sources: list[Source]) -> FileGroup:
        """All of them stay, although a file may open with another exchange once its repeats are left out."""
        return MergedFiles(sources)

    def takes(self, first: Exchange) -> bool:
        """Whether the file that opens with this exchange belongs here."""
        return True

    def read(self, consume: Consumer[T], report: Report, progress: Progress | None = None) -> T | None:
        largest = nlargest(_MOST_OPEN_FILES, self.sources, key=attrgetter("size"))
        streamed = [source for source in largest if source.size >= MB]

        def attempt(streams: list[Iterable[Exchange]]) -> tuple[T | None, Report, dict[Source, object]]:
            counts, queues = Report(), dict(spooled)
            for source, stream in zip(streamed, streams, strict=True):
                queues[source] = self._if_taken(source, stream, counts, progress)
            waiting = [_in_line(source.name, queue) for source in self.sources if (queue := queues[source])]
            return consume(_merged(waiting)) if waiting else None, counts, dict(queues)

        with Spool() as spool:
            spooled: dict[Source, Iterable[Exchange | Spooled] | None] = {
                source: self._read_into(spool, source, report, progress)
                for source in self.sources
                if source not in streamed
            }
            result, counts, queues = read_together(streamed, attempt)
        report.extend(counts)
        self.left_out = [source for source in self.sources if queues[source] is None]
        self.sources = [source for source in self.sources if queues[source] is not None]
        return result

    def _read_into(
        self, spool: Spool, source: Source, report: Report, progress: Progress | None
    ) -> list[Spooled] | None:
        def attempt(streams: list[Iterable[Exchange]]) -> tuple[list[Spooled] | None, Report]:
            counts = Report()
            exchanges = self._if_taken(source, streams[0], counts, progress)
            return None if exchanges is None else list(map(spool.add, exchanges)), counts

        stored, counts = read_together([source], attempt)
        report.extend(counts)
        return stored

    def _if_taken(
        self, source: Source, stream: Iterable[Exchange], report: Report, progress: Progress | None
    ) -> Iterable[Exchange] | None:
        """The file's good exchanges. What is wrong with the rest goes into the report."""
        exchanges = iter(stream)
        try:
            first = list(islice(exchanges, 1))
        except InputError as error:
            count_unread(source, error, report)
            return []
        if first and not self.takes(first[0]):
            return None
        report.files += 1
        return _until_damage(source, _noted(source, chain(first, exchanges), report, progress), report) if first else []


class TimedLogs(MergedFiles):
    """Logs with times went to one provider. Any other recording stands alone."""

    def takes(self, first: Exchange) -> bool:
        return is_timed_log(first)


def count_unread(source: Source, error: InputError, report: Report) -> None:
    if isinstance(error, UnknownLayout) and not source.named:
        report.not_judged[f"{source.name}, which {error.message}"] += 1
    elif isinstance(error, NotARecording) and not source.named:
        report.passed_over += 1
    else:
        report.problems.append(Problem.of(error, source.name))


def _read_one(source: Source, consume: Consumer[T], report: Report, progress: Progress | None) -> T | None:
    try:
        result = read(source, lambda exchanges: consume(_noted(source, exchanges, report, progress)))
    except InputError as error:
        count_unread(source, error, report)
        return None
    report.files += 1
    return result


def _noted(source: Source, stream: Iterable[Exchange], report: Report, progress: Progress | None) -> Iterator[Exchange]:
    for number, exchange in enumerate(stream):
        if not number and source.given and is_timed_log(exchange):
            report.log_paths[source.name] = source.given
        if progress:
            progress(1)
        yield exchange


def _until_damage(source: Source, exchanges: Iterable[Exchange], report: Report) -> Iterator[Exchange]:
    try:
        yield from exchanges
    except InputError as error:
        count_unread(source, error, report)


def _in_line(file: str, queue: Iterable[Exchange | Spooled]) -> Iterator[_Waiting]:
    """An exchange without a time follows the one before it. At the same time, the longer history comes later."""
    place = -inf, 0
    for exchange in queue:
        place = place if exchange.time is None else (exchange.time, exchange.size)
        yield place, file, exchange


def _merged(queues: list[Iterator[_Waiting]]) -> Iterator[Exchange]:
    for number, (_, file, waiting) in enumerate(merge(*queues, key=itemgetter(0))):
        exchange = waiting() if isinstance(waiting, Spooled) else waiting
        yield replace(exchange, file=file, request=number if len(queues) > 1 else exchange.request)
