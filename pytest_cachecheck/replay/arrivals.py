"""Feeds a session with the requests of all the recordings that share its cache, in the order of their times."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import compress
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING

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
from .spool import Spool, Spooled

if TYPE_CHECKING:
    from . import Options
    from .rebuilding import Rebuilder

_MOST_AUDITS = 1000
"""Past this many recordings under way at once, the short ones give up their audits between requests."""
_SHORT = 16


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
        session, unclaimed = Session(settings, options, rebuilder, spool), iter(streams)
        recordings = [Recording(group, settings, mode, options) for group in groups]
        queues, under_way = [], set[Recording]()
        for recording, stored in zip(recordings, spooled, strict=True):
            if stored:
                recording.report.extend(stored[1])
            exchanges = _sparingly(recording, stored[0], under_way) if stored else recording.salvage(next(unclaimed))
            queues.append(_arrivals(recording, exchanges))
        for _, recording, waiting in merge(*queues, key=itemgetter(0)):
            exchange = waiting() if isinstance(waiting, Spooled) else waiting
            try:
                session.add(recording, exchange)
            except EXHAUSTED as error:
                recording.note(too_much(error, recording.file_of(exchange), exchange.line))
            if progress and waiting is exchange:  # the others were counted as they were read
                progress(1)
        return session.finish(recordings)

    with Spool() as spool:
        spooled = [
            None if streamed else _read_into(spool, group, options, progress)
            for group, streamed in zip(groups, is_streamed, strict=True)
        ]
        return read_together((group[0] for group in compress(groups, is_streamed)), consume)


def _read_into(
    spool: Spool, group: list[Source], options: "Options", progress: Progress | None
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


def _sparingly(recording: Recording, exchanges: list[Spooled], under_way: set[Recording]) -> Iterator[Spooled]:
    for done, exchange in enumerate(exchanges):
        if done and len(under_way) < _MOST_AUDITS:
            under_way.add(recording)
        elif 0 < done < _SHORT and recording not in under_way:
            recording.set_aside(exchanges[:done])
        yield exchange
    under_way.discard(recording)


def _arrivals(
    recording: Recording, exchanges: Iterable[Exchange | Spooled]
) -> Iterator[tuple[float, Recording, Exchange | Spooled]]:
    """An exchange without a time follows the one before it."""
    time = -inf
    for exchange in exchanges:
        time = time if exchange.time is None else exchange.time
        yield time, recording, exchange
    recording.close()
