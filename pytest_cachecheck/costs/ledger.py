"""Every request of a run, by agent, for serving again. Past a bound they wait in a temporary file."""

import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from heapq import merge
from operator import attrgetter
from typing import IO, NamedTuple
from weakref import finalize

from msgspec.structs import astuple

from ..model import Route
from .measuring import measured
from .sent import SentRequest

_MOST_HELD_BLOCKS = 100_000
_BLOCKS_PER_REQUEST = 6
"""A request's own fields take about as much memory as this many blocks."""


class _Batch(NamedTuple):
    offset: int
    routes: list[Route]
    """One for each request. A route holds functions, so it stays in memory."""


class Ledger:
    def __init__(self) -> None:
        self._held: defaultdict[Hashable, list[SentRequest]] = defaultdict(list)
        self._held_blocks = 0
        self._stored: defaultdict[Hashable, list[_Batch]] = defaultdict(list)

    def add(self, agent: Hashable, request: SentRequest) -> None:
        self._held[agent].append(request)
        self._held_blocks += len(request.keys) + _BLOCKS_PER_REQUEST
        if self._held_blocks > _MOST_HELD_BLOCKS:
            self._store_held()

    def traffic_of(self, agents: Iterable[Hashable]) -> "Traffic":
        """The requests of these agents in order, with the sizes that their responses show."""
        return Traffic(measured(merge(*map(self.requests_of, agents), key=attrgetter("number"))))

    def requests_of(self, agent: Hashable) -> Iterator[SentRequest]:
        for offset, routes in self._stored.get(agent, ()):
            self._file.seek(offset)
            yield from (SentRequest(route, *row) for route, row in zip(routes, pickle.load(self._file), strict=True))
        yield from self._held.get(agent, ())

    @cached_property
    def _file(self) -> IO[bytes]:
        from tempfile import TemporaryFile

        file = TemporaryFile()  # noqa: SIM115 (it lives as long as the ledger)
        finalize(self, file.close)
        return file

    def _store_held(self) -> None:
        self._file.seek(0, 2)
        for agent, requests in self._held.items():
            self._stored[agent].append(_Batch(self._file.tell(), [request.route for request in requests]))
            pickle.dump([astuple(request)[1:] for request in requests], self._file, pickle.HIGHEST_PROTOCOL)
        self._held.clear()
        self._held_blocks = 0


class Traffic:
    """Requests that can be gone through any number of times."""

    def __init__(self, requests: Iterable[SentRequest]) -> None:
        self._ledger = Ledger()
        for request in requests:
            self._ledger.add(None, request)

    def __iter__(self) -> Iterator[SentRequest]:
        return self._ledger.requests_of(None)
