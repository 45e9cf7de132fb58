"""Reads a run of requests and parses them all before any is judged.

The work is the same, but a processor does it a sixth faster: the code of one stage fits its caches, and that of all
the stages does not.
"""

from collections.abc import Iterable, Iterator

from .. import dialects
from ..config import Settings
from ..errors import InputError
from ..model import Exchange, Prompt
from ..readers.damage import UNUSABLE

_RUN_BYTES = 4 << 20
_RUN_LENGTH = 192


def parsed_ahead(exchanges: Iterable[Exchange], settings: Settings) -> Iterator[tuple[Exchange, Prompt | None]]:
    for run in in_runs(exchanges):
        yield from zip(run, [parsed_alone(exchange, settings) for exchange in run], strict=True)


def in_runs(items: Iterable[Exchange]) -> Iterator[list[Exchange]]:
    """In lists of a bounded size. One whose size is unknown ends its list."""
    run: list[Exchange] = []
    size = 0
    try:
        for item in items:
            run.append(item)
            size += item.size or _RUN_BYTES
            if size >= _RUN_BYTES or len(run) == _RUN_LENGTH:
                yield run
                run, size = [], 0
    except InputError:  # the good entries come first
        yield run
        raise
    yield run


def parsed_alone(exchange: Exchange, settings: Settings) -> Prompt | None:
    """The exchange's prompt, unless that depends on earlier requests or there is something else to say of it."""
    body = exchange.body
    if body is None or "thread" in body:
        return None
    try:
        route = dialects.route(exchange.url, body, settings)
        return None if route is None or route.dialect.continues else dialects.parse(route, body)
    except UNUSABLE:
        return None
