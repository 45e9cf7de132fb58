"""From paths to a judged Result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from heapq import merge
from math import inf
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from ..audit import Mode, check_rule_names
from ..config import Settings
from ..model import Exchange
from ..readers import Source, find_recordings, read_together
from ..readers.damage import EXHAUSTED, too_much
from .gate import judge
from .options import Options
from .recording import Recording
from .result import Result
from .session import Session

if TYPE_CHECKING:
    from .rebuilding import Rebuilder


class _Arrival(NamedTuple):
    time: float
    recording: Recording
    exchange: Exchange


def replay(
    paths: Iterable[str | PathLike[str]],
    settings: Settings,
    options: Options | None = None,
    *,
    mode: Mode = Mode(),
    progress: Callable[[], None] | None = None,
) -> Result:
    """Replay files, folders and `-`. `progress` is called for each exchange.

    Unusable recordings become problems in the report. A builder that cannot be started raises InputError.
    """
    check_rule_names(settings, mode)
    result = Result(options or Options())
    sources = list(find_recordings(paths))
    with ExitStack() as resources:
        rebuilder = _open_builder(result.options, resources)

        def consume(group: list[Source], streams: list[Iterable[Exchange]]) -> Result:
            session = Session(settings, result.options, rebuilder)
            recordings = [Recording(source, settings, mode) for source in group]
            for _, recording, exchange in merge(*map(_arrivals, recordings, streams), key=lambda it: it.time):
                try:
                    session.add(recording, exchange)
                except EXHAUSTED as error:
                    recording.note(too_much(error, recording.name, exchange.line))
                if progress:
                    progress()
            return session.finish(recordings)

        for group in [sources] if result.options.shared_cache else [[source] for source in sources]:
            result.extend(read_together(group, partial(consume, group)))
    result.comparison.failure = rebuilder.failure if rebuilder else None
    judge(result)
    return result


def _open_builder(options: Options, resources: ExitStack) -> "Rebuilder | None":
    if options.builder is None:
        return None
    from ..conformance.builders import open_builder
    from .rebuilding import Rebuilder

    return Rebuilder(resources.enter_context(open_builder(options.builder)))


def _arrivals(recording: Recording, exchanges: Iterable[Exchange]) -> Iterator[_Arrival]:
    """An exchange without a time follows the one before it."""
    time = -inf
    for exchange in recording.salvage(exchanges):
        time = time if exchange.time is None else exchange.time
        yield _Arrival(time, recording, exchange)
