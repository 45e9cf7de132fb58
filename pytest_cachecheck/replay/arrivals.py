"""Feeds a session with the requests of all the recordings that share its cache, in the order of their times."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import compress
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias

from ..config import Settings
from ..engine.files import count_unread, read_group
from ..engine.lookahead import in_runs
from ..engine.workers import Progress
from ..errors import InputError
from ..model import Exchange, Prompt, Report
from ..readers import Source, read_together
from ..readers.limits import MB
from ..rules import Mode
from .options import Options
from .recording import Recording
from .result import Result
from .session import Arrival, Session
from .spool import Spool, Spooled

if TYPE_CHECKING:
    from .rebuilding import Rebuilder

_Waiting: TypeAlias = tuple[Exchange | Spooled, Prompt | None]
_Timed: TypeAlias = tuple[float, Recording, Exchange | Spooled | None, Prompt | None]


def replay_together(
    settings: Settings,
    mode: Mode,
    options: Options,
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
        session, unclaimed = Session(settings, options, rebuilder, spool), iter(streams)
        recordings = [Recording(group, settings, mode, options) for group in groups]
        queues = []
        for recording, stored in zip(recordings, spooled, strict=True):
            if stored:
                recording.report.extend(stored[1])
            waiting = ((it, None) for it in stored[0]) if stored else recording.salvage(next(unclaimed))
            queues.append(_timed(recording, waiting))
        for run in in_runs(_judged(merge(*queues, key=itemgetter(0)), progress)):
            session.add(run)
        return session.finish(recordings)

    with Spool() as spool:
        spooled = [
            None if streamed else _read_into(spool, group, options, progress)
            for group, streamed in zip(groups, is_streamed, strict=True)
        ]
        return read_together((group[0] for group in compress(groups, is_streamed)), consume)


def _read_into(
    spool: Spool, group: list[Source], options: Options, progress: Progress | None
) -> tuple[list[Spooled], Report]:
    """Its good exchanges, and how the reading went."""
    report = Report()

    def store(exchanges: Iterable[Exchange]) -> list[Spooled]:
        stored = []
        try:
            for exchange in exchanges:
                stored.append(spool.add(exchange, with_entry=options.by is not None))
                if progress:
                    progress(1)
        except InputError as error:
            count_unread(group[0], error, report)
        return stored

    return read_group(group, store, report) or [], report


def _timed(recording: Recording, queue: Iterable[_Waiting]) -> Iterator[_Timed]:
    """An exchange without a time follows the one before it."""
    time = -inf
    for exchange, prompt in queue:
        time = time if exchange.time is None else exchange.time
        yield time, recording, exchange, prompt
    yield time, recording, None, None


def _judged(merged: Iterable[_Timed], progress: Progress | None) -> Iterator[Arrival]:
    for _, recording, exchange, prompt in merged:
        if exchange is None:
            yield Arrival(recording)
            continue
        if isinstance(exchange, Spooled):
            exchange = exchange()
        elif progress:  # the others were counted as they were read
            progress(1)
        yield Arrival(recording, exchange, recording.judge(recording.audits.recorded, exchange, prompt), exchange.size)
