"""Responses that several files tell of: a rotated or copied log, a resumed session, events beside their spans.

Files are read apart, and on several cores. Each reading notes its ids, and only files that prove to share some are
compared and read again.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import InputError
from ..model import Exchange, Usage
from ..model.exchange import Identity
from .reading import read
from .repeats import Corrections, Mention, Response, corrections_for, digest_of_id, responses_in
from .sessions.claude_code import rest_of_total
from .sources import Overlap, Source


class _Shared(NamedTuple):
    """What more than one file tells of."""

    ids: set[int]
    sessions: set[str]
    """The sessions whose own log is here beside a retelling."""

    @classmethod
    def among(cls, overlaps: Iterable[Overlap]) -> "_Shared":
        seen, ids, own, retold = set[int](), set[int](), set[str](), set[str]()
        for overlap in overlaps:
            ids |= seen.intersection(overlap.ids)
            seen.update(overlap.ids)
            own |= overlap.own_sessions
            retold |= overlap.retold_sessions
        return cls(ids, own & retold)

    def is_in_file(self, overlap: Overlap) -> bool:
        sessions = overlap.own_sessions | overlap.retold_sessions
        return not (self.ids.isdisjoint(overlap.ids) and self.sessions.isdisjoint(sessions))

    def is_in_entry(self, identity: Identity) -> bool:
        return identity.session in self.sessions or not self.ids.isdisjoint(map(digest_of_id, identity.all_ids))


def noting_ids(sources: list[Source]) -> list[Source]:
    """The same sources. Reading one notes its responses' ids in it, unless it can be read only once."""
    return [source if source.is_stream else replace(source, overlap=Overlap()) for source in sources]


def without_overlaps(sources: list[Source]) -> dict[str, Source]:
    """After sources from `noting_ids` were read: by name, those to read again, each response now in one file."""
    shared = _Shared.among(source.overlap for source in sources if source.overlap)
    mentions: list[Mention] = []
    requests: dict[int, list[int]] = {}
    for file, source in enumerate(sources):
        if source.overlap and shared.is_in_file(source.overlap):
            found, requests[file] = _shared_in(replace(source, overlap=None), file, shared)
            mentions += found
    responses = responses_in(mentions)
    apart = _with_made_up_ids(responses) | _runs_of_one_script(responses, requests)
    responses = responses_in(it for it in mentions if it.file not in apart) if apart else responses
    # The longer file keeps a response, since it shows more of what came before and after.
    corrections = corrections_for(responses, lambda mention: len(requests[mention.file]))
    _answer_batches(responses, corrections)
    _cut_down_totals(responses, corrections)
    return {sources[at].name: replace(sources[at], overlap=Overlap(it)) for at, it in corrections.items()}


def _shared_in(source: Source, file: int, shared: _Shared) -> tuple[list[Mention], list[int]]:
    """The file's mentions of what is shared, and the numbers of all its requests in the order of sending."""

    def consume(exchanges: Iterable[Exchange]) -> tuple[list[Mention], list[int]]:
        mentions, requests = [], []
        with suppress(InputError):  # the other readings report it
            for exchange in exchanges:
                requests.append(exchange.request)
                if exchange.identity and shared.is_in_entry(exchange.identity):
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
    """Files that begin with the same entries and then differ. A copy of a log only ends sooner than the log.

    They are runs of a test, whose frozen clock shows whole seconds.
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


def _cut_down_totals(responses: list[Response], corrections: defaultdict[int, Corrections]) -> None:
    """A run's total stands for the tokens that its stream left out. Those that its transcripts hold are taken off."""
    totals = [it for response in responses for it in response if it.identity.retold and it.reply.summed]
    with_totals = {it.file for it in totals}  # the calls in these files were taken off as they were read
    only_in_transcripts: defaultdict[tuple[str, str], Usage] = defaultdict(Usage)
    for response in responses:
        if own := next((it for it in response if it.identity.session and not it.identity.retold), None):
            streamed = next((it.usage for it in response if it.identity.retold or it.file in with_totals), Usage())
            only_in_transcripts[own.identity.session, own.model] += own.usage.beyond(streamed)
    for total in totals:
        key = total.identity.session, total.model
        if key in only_in_transcripts and corrections.get(total.file, {}).get(total.request, True):
            corrections[total.file][total.request] = rest_of_total(total.reply, only_in_transcripts[key])
            only_in_transcripts[key] = only_in_transcripts[key].beyond(total.usage)
