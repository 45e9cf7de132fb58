"""Feeds a session with the requests of all the recordings that share its cache, in the order of their times."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from heapq import merge
from io import SEEK_END
from math import inf
from operator import itemgetter
from typing import IO, TYPE_CHECKING, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ..config import Settings
from ..engine.files import count_unread, read_group
from ..engine.workers import Progress
from ..errors import InputError
from ..model import Exchange, Report
from ..readers import Source, read_together
from ..readers.damage import EXHAUSTED, too_much
from ..readers.limits import MB
from ..rules import Mode
from .recording import Recording
from .result import Result
from .session import Session

if TYPE_CHECKING:
    from . import Options
    from .rebuilding import Rebuilder

_MOST_AUDITS = 1000
"""Past this many recordings under way at once, the short ones give up their audits between requests."""
_SHORT = 16


class _Spooled(Struct, frozen=True, gc=False):
    """An exchange that waits for its turn in a temporary file. Calling it reads it back."""

    file: IO[bytes]
    offset: int
    time: float | None

    def __call__(self) -> Exchange:
        self.file.seek(self.offset)
        exchange: Exchange = pickle.load(self.file)
        return replace(exchange, reread=self)


_Waiting: TypeAlias = Iterable[Exchange | _Spooled]


def replay_together(
    settings: Settings,
    mode: Mode,
    options: "Options",
    rebuilder: "Rebuilder | None",
    groups: list[list[Source]],
    progress: Progress | None,
) -> Result:
    """Replay groups from `by_conversation` under one cache.

    Merging needs every recording open at once, and an open reader is larger than a small file. So small ones are
    read first, one after another, into a spool.
    """
    is_streamed = [len(group) == 1 and (len(groups) == 1 or group[0].size >= MB) for group in groups]

    def consume(streams: list[Iterable[Exchange]]) -> Result:
        session, unclaimed = Session(settings, options, rebuilder), iter(streams)
        recordings = [Recording(group, settings, mode, options) for group in groups]
        queues, under_way = [], set[Recording]()
        for recording, stored in zip(recordings, spooled, strict=True):
            if stored:
                recording.report.extend(stored[1])
            exchanges = _sparingly(recording, stored[0], under_way) if stored else recording.salvage(next(unclaimed))
            queues.append(_arrivals(recording, exchanges))
        for _, recording, waiting in merge(*queues, key=itemgetter(0)):
            exchange = waiting() if isinstance(waiting, _Spooled) else waiting
            try:
                session.add(recording, exchange)
            except EXHAUSTED as error:
                recording.note(too_much(error, recording.file_of(exchange), exchange.line))
            if progress and waiting is exchange:  # the others were counted as they were read
                progress(1)
        return session.finish(recordings)

    with ExitStack() as resources:
        spool = (
            None if all(is_streamed) else _open_spool(resources, keep_entries=options.by is not None, progress=progress)
        )
        spooled = [
            spool(group) if spool and not streamed else None
            for group, streamed in zip(groups, is_streamed, strict=True)
        ]
        return read_together((group[0] for group, stored in zip(groups, spooled, strict=True) if not stored), consume)


def _open_spool(
    resources: ExitStack, *, keep_entries: bool, progress: Progress | None
) -> Callable[[list[Source]], tuple[list[_Spooled], Report]]:
    from tempfile import SpooledTemporaryFile

    file = resources.enter_context(SpooledTemporaryFile(MB))  # noqa: SIM115

    def spool(group: list[Source]) -> tuple[list[_Spooled], Report]:
        """Its good exchanges, and how the reading went."""
        report = Report()

        def store(exchanges: Iterable[Exchange]) -> list[_Spooled]:
            stored = []
            try:
                for exchange in exchanges:
                    stored.append(_Spooled(file, file.seek(0, SEEK_END), exchange.time))
                    pickle.dump(replace(exchange, reread=None, entry=exchange.entry if keep_entries else None), file)
                    if progress:
                        progress(1)
            except InputError as error:
                count_unread(group[0], error, report)
            return stored

        return read_group(group, store, report) or [], report

    return spool


def _sparingly(recording: Recording, exchanges: list[_Spooled], under_way: set[Recording]) -> Iterator[_Spooled]:
    for done, exchange in enumerate(exchanges):
        if done and len(under_way) < _MOST_AUDITS:
            under_way.add(recording)
        elif 0 < done < _SHORT and recording not in under_way:
            recording.set_aside(exchanges[:done])
        yield exchange
    under_way.discard(recording)


def _arrivals(recording: Recording, exchanges: _Waiting) -> Iterator[tuple[float, Recording, Exchange | _Spooled]]:
    """An exchange without a time follows the one before it."""
    time = -inf
    for exchange in exchanges:
        time = time if exchange.time is None else exchange.time
        yield time, recording, exchange
    recording.close()
