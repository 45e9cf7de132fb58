"""Responses that several files tell of: a rotated or copied log, a resumed session, events beside their spans.

Files are read apart, and on several cores. Each reading notes its ids, and only files that prove to share some are
compared and read again.
"""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from ..errors import InputError
from ..model import Exchange
from .reading import read
from .repeats import Corrections, Mention, Response, corrections_for, digest_of_id, responses_in
from .sources import Overlap, Source


def noting_ids(sources: list[Source]) -> list[Source]:
    """The same sources. Reading one notes its responses' ids in it, unless it can be read only once."""
    return [source if source.is_stream else replace(source, overlap=Overlap(array("Q"), {})) for source in sources]


def without_overlaps(sources: list[Source]) -> dict[str, Source]:
    """After sources from `noting_ids` were read: by name, those to read again, each response now in one file."""
    noted = {file: source.overlap.ids for file, source in enumerate(sources) if source.overlap}
    seen, shared = set[int](), set[int]()
    for ids in noted.values():
        shared |= seen.intersection(ids)
        seen.update(ids)
    mentions: list[Mention] = []
    requests: dict[int, list[int]] = {}
    for file in (file for file, ids in noted.items() if not shared.isdisjoint(ids)):
        found, requests[file] = _shared_in(replace(sources[file], overlap=None), file, shared)
        mentions += found
    responses = responses_in(mentions)
    apart = _with_made_up_ids(responses) | _runs_of_one_script(responses, requests)
    responses = responses_in(it for it in mentions if it.file not in apart) if apart else responses
    # The longer file keeps a response, since it shows more of what came before and after.
    corrections = corrections_for(responses, lambda mention: len(requests[mention.file]))
    _answer_batches(responses, corrections)
    return {sources[at].name: replace(sources[at], overlap=Overlap(array("Q"), it)) for at, it in corrections.items()}


def _shared_in(source: Source, file: int, shared: set[int]) -> tuple[list[Mention], list[int]]:
    """Its mentions of those ids, and the numbers of all its requests in the order of sending."""

    def consume(exchanges: Iterable[Exchange]) -> tuple[list[Mention], list[int]]:
        mentions, requests = [], []
        with suppress(InputError):  # the other readings report it
            for exchange in exchanges:
                requests.append(exchange.request)
                if exchange.identity and not shared.isdisjoint(map(digest_of_id, exchange.identity.all_ids)):
                    mentions.append(Mention.of(exchange, file=file))
        return mentions, requests

    with suppress(InputError):
        return read(source, consume)
    return [], []


def _with_bodies(responses: list[Response]) -> Iterator[list[Mention]]:
    return filter(None, ([it for it in response if it.body is not None] for response in responses))


def _with_made_up_ids(responses: list[Response]) -> set[int]:
    """Files that give one id to different requests. They come from a mock, so their equal entries are no copies."""
    by_id = defaultdict(list)
    for mentions in _with_bodies(responses):
        if mentions[0].reply.id:
            by_id[mentions[0].reply.id].append({it.file for it in mentions})
    return {file for files in by_id.values() if len(files) > 1 for file in set.union(*files)}


def _runs_of_one_script(responses: list[Response], requests: dict[int, list[int]]) -> set[int]:
    """Files that open alike and then part ways. A copy of a log only ends sooner than the log.

    A clock that a test has frozen shows whole seconds.
    """
    repeated = [mentions for mentions in _with_bodies(responses) if len(mentions) > 1]
    repeated = [mentions for mentions in repeated if not (mentions[0].time or 0) % 1]
    repeats = Counter(it.file for mentions in repeated for it in mentions)
    apart = set[int]()
    for mentions in repeated:
        opening = [it.file for it in mentions if it.request == requests[it.file][0]]
        going_on = [file for file in opening if repeats[file] < len(requests[file])]
        apart.update(going_on if len(going_on) > 1 else ())
    return apart


def _answer_batches(responses: list[Response], corrections: defaultdict[int, Corrections]) -> None:
    """A batch's requests and its results are in two files. Each request takes its result's counts."""
    items = [it for response in responses for it in response if it.identity.batch_item]
    results: defaultdict[str, deque[Mention]] = defaultdict(deque)
    for result in items:
        if result.body is None and corrections.get(result.file, {}).get(result.request, True):
            results[result.identity.batch_item].append(result)
    for request in items:
        if request.body is not None and (waiting := results[request.identity.batch_item]):
            result = waiting.popleft()
            corrections[request.file][request.request] = result.reply
            corrections[result.file][result.request] = None
