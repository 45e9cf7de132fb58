"""Every request of a run, by agent, for serving again. Past a bound they wait in a temporary file."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, cached_property
from heapq import merge
from itertools import chain
from operator import attrgetter
from types import GenericAlias
from typing import IO, Any, NamedTuple
from weakref import finalize

from msgspec import msgpack
from msgspec.structs import astuple, fields

from ..model import Route
from .measuring import measured
from .sent import SentRequest

_MOST_HELD_BLOCKS = 50_000
_FIRST_SERVED_BLOCKS = 150_000
"""Traffic that is being priced is gone through several times, so this much of it stays in memory."""
_BLOCKS_PER_REQUEST = 6
"""A request's own fields take about as much memory as this many blocks."""


class _Batch(NamedTuple):
    offset: int
    size: int
    routes: list[Route]
    """One for each request. A route holds functions, so it stays in memory."""


@cache
def _decoder() -> "msgpack.Decoder[list[tuple[Any, ...]]]":
    """Decodes a batch's requests, each as its fields but for the route."""
    row = GenericAlias(tuple, tuple(field.type for field in fields(SentRequest)[1:]))
    return msgpack.Decoder(GenericAlias(list, row))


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
        for offset, size, routes in self._stored.get(agent, ()):
            self._file.seek(offset)
            rows = _decoder().decode(self._file.read(size))
            yield from (SentRequest(route, *row) for route, row in zip(routes, rows, strict=True))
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
            offset, size = self._file.tell(), self._file.write(msgpack.encode([astuple(it)[1:] for it in requests]))
            self._stored[agent].append(_Batch(offset, size, [request.route for request in requests]))
        self._held.clear()
        self._held_blocks = 0


class Traffic:
    """Requests that can be gone through any number of times."""

    def __init__(self, requests: Iterable[SentRequest]) -> None:
        self._first: list[SentRequest] = []
        self._rest, blocks = Ledger(), 0
        for request in requests:
            blocks += len(request.keys) + _BLOCKS_PER_REQUEST
            if blocks <= _FIRST_SERVED_BLOCKS:
                self._first.append(request)
            else:
                self._rest.add(None, request)

    def __iter__(self) -> Iterator[SentRequest]:
        return chain(self._first, self._rest.requests_of(None))
