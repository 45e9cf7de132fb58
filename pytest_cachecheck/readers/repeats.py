"""Which entries tell of the same response, so that it counts once.

An id alone proves nothing, since mocks and scrubbers give many responses the same one. Entries are one response when
they share an id, or are spans that ran at the same time, or are a session's call and a retelling with the same counts,
and nothing else that they say tells them apart.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import inf
from operator import attrgetter
from sys import intern
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ..facts import canonical_id, openai_version
from ..jsonio import dumps, loads
from ..model import Exchange, Reply, Usage
from ..model.exchange import Identity, Span
from .bodies import as_bytes

Corrections: TypeAlias = dict[int, Reply | None]
"""By a request's number: None to leave the entry out, or the fuller reply that another entry gave."""

_MOST_COMPARED = 64
"""How many responses with one id or one time are compared, so that a constant id takes no quadratic time."""
_CLOCKS_DIFFER = 1
"""Seconds by which two logs may disagree on when one request started."""
ROUNDING = 0.002
"""Seconds. JavaScript starts its spans on whole milliseconds."""


class Mention(Struct, eq=False):
    """What is kept of an entry in order to compare it."""

    file: int
    request: int
    identity: Identity
    time: float | None
    time_is_start: bool
    url: str
    model: str
    reply: Reply
    body: Callable[[], int] | int | None
    """The digest of the request, or a way to get it; None for usage alone."""

    @classmethod
    def of(cls, exchange: Exchange, read: Callable[[], Exchange] | None = None, file: int = 0) -> "Mention":
        """With `read`, the body is read again only if it must be compared."""
        body = None if exchange.body is None else (lambda: _digest(read())) if read else _digest(exchange)
        reply = exchange.reply or Reply()
        reply = replace(reply, content=None) if reply.content else reply
        named = reply.model or exchange.model or (exchange.body and exchange.body.get("model"))
        identity, model = exchange.identity or Identity(), _known_model(str(named))
        return cls(
            file,
            exchange.request,
            identity,
            exchange.time,
            exchange.time_is_start,
            intern(exchange.url),
            model,
            reply,
            body,
        )

    @property
    def usage(self) -> Usage:
        return self.reply.usage or Usage()

    def body_digest(self) -> int | None:
        self.body = self.body() if callable(self.body) else self.body
        return self.body


Response: TypeAlias = list[Mention]


def digest_of_id(id: str) -> int:
    """The same in every process."""
    return xxh3_64_intdigest(as_bytes(id))


def responses_in(mentions: Iterable[Mention]) -> list[Response]:
    """The mentions of each response."""
    responses: list[Response] = []
    by_id: defaultdict[str, list[Response]] = defaultdict(list)
    # An entry with two ids comes first, since it joins the entries that have one each.
    mentions = sorted(mentions, key=lambda it: -len(it.identity.ids))
    uses = Counter(id for mention in mentions for id in mention.identity.ids)
    for mention in mentions:
        ids = [id for id in mention.identity.ids if uses[id] > 1]
        candidates = (it for id in ids for it in reversed(by_id[id][-_MOST_COMPARED:]))
        if (response := next((it for it in candidates if _agree(it[0], mention)), None)) is None:
            responses.append(response := [])
        response.append(mention)
        for id in ids:
            if not by_id[id] or by_id[id][-1] is not response:
                by_id[id].append(response)
    _join_nested_spans(responses)
    if any(mention.identity.retold for mention in mentions):
        _join_retold_calls(responses)
    return [response for response in responses if response]


def corrections_for(
    responses: list[Response], preferred: Callable[[Mention], int] = lambda _: 0
) -> defaultdict[int, Corrections]:
    """The corrections, by file. A response keeps one entry, with its body if any has that, and the fullest counts."""

    def rank(it: Mention) -> tuple[bool, bool, bool, int, bool, float]:
        time = inf if it.time is None else it.time
        return it.body is None, not it.model, it.identity.retold, -preferred(it), not it.time_is_start, time

    corrections: defaultdict[int, Corrections] = defaultdict(dict)
    sums = set(map(id, _spans_that_add_up_others(responses)))
    for response in responses:
        if len(response) > 1 or id(response) in sums:
            for mention in response:
                corrections[mention.file][mention.request] = None
            if id(response) not in sums:
                kept = min(response, key=rank)
                corrections[kept.file][kept.request] = _fullest([kept.reply, *(it.reply for it in response)])
    return corrections


def corrected(exchange: Exchange, reply: Reply) -> Exchange:
    return replace(exchange, reply=replace(reply, content=exchange.reply and exchange.reply.content))


def _digest(exchange: Exchange) -> int:
    """The body's digest, which is the same whatever spaces and escapes its logger chose."""
    return xxh3_64_intdigest(dumps(loads(dumps(exchange.body))))


@lru_cache(maxsize=256)
def _known_model(spelling: str) -> str:
    """Empty for an alias, which may stand for any model."""
    name = canonical_id(spelling)
    return name if name.startswith("claude-") or openai_version(name) else ""


def _agree(one: Mention, other: Mention) -> bool:
    if one.model and other.model and one.model != other.model:
        return False
    # A gateway gives a response an id of its own, but two ids of one kind are two responses.
    first, second = one.reply.id, other.reply.id
    if first and second and first != second and first[:4] == second[:4]:
        return False
    # Some writers count only what was not cached.
    if one.usage.prompt not in (other.usage.prompt, other.usage.input) and one.usage.input != other.usage.prompt:
        return False
    if one.usage.cache_read != other.usage.cache_read and not (one.reply.omits_cache or other.reply.omits_cache):
        return False
    if one.body is None or other.body is None:
        return True
    if one.time is None or other.time is None or abs(one.time - other.time) >= _CLOCKS_DIFFER:
        return False
    is_relayed = one.file != other.file and one.url != other.url  # a gateway rewrites what its client logged
    return is_relayed or one.body_digest() == other.body_digest()


def _fullest(replies: list[Reply]) -> Reply:
    def fullness(it: Reply) -> tuple[int, ...]:
        usage = it.usage or Usage()
        return len(it.iterations), usage.prompt, usage.cached, not it.omits_cache, it.splits_writes, usage.output

    fullest = max(replies, key=fullness)
    unsaid = (field for field in ("stated_cost", "service_tier", "fast") if getattr(fullest, field) is None)
    said = {field: value for field in unsaid for it in replies if (value := getattr(it, field)) is not None}
    return replace(fullest, **said, miss_reason=max(it.miss_reason for it in replies))


def _join_retold_calls(responses: list[Response]) -> None:
    """A retelling may have no id in common with the session's own log. Each is paired with one call of its counts."""
    own: defaultdict[tuple[str, int, int], list[Response]] = defaultdict(list)
    retold: list[tuple[tuple[str, int, int], Response]] = []
    for response in responses:
        mentions = [it for it in response if it.identity.session and not it.reply.summed]
        if len({it.identity.retold for it in mentions}) == 1:  # or else its ids have paired it already
            first = mentions[0]
            key = first.identity.session, first.usage.prompt, first.usage.output
            if first.identity.retold:
                retold.append((key, response))
            else:
                own[key].append(response)
    for key, response in retold:
        if call := next((it for it in own[key][:_MOST_COMPARED] if _agree(it[0], response[0])), None):
            own[key].remove(call)
            call.extend(response)
            response.clear()


class _Traced(Struct, eq=False):
    """A response that has spans."""

    response: Response
    span: Span
    names: set[str]


def _traced(responses: list[Response]) -> list[_Traced]:
    """The responses with spans, by start. Empty if all spans have one name, since none can then hold another."""
    if len({it.identity.span.name for response in responses for it in response if it.identity.span}) < 2:
        return []
    found = ((response, [it.identity.span for it in response if it.identity.span]) for response in responses)
    traced = (_Traced(response, spans[0], {it.name for it in spans}) for response, spans in found if spans)
    return sorted(traced, key=attrgetter("span.start"))


def _join_nested_spans(responses: list[Response]) -> None:
    """Each instrumentation around a call writes a span, often with no id and even in a trace of its own.

    Calls that run side by side can have the same counts too, but then their spans have the same name.
    """
    running: defaultdict[int, list[_Traced]] = defaultdict(list)
    for inner in _traced(responses):
        mention = inner.response[0]
        around = running[mention.usage.output]
        around[:] = [it for it in around[-_MOST_COMPARED:] if inner.span.start < it.span.end]
        for outer in around:
            if outer.names.isdisjoint(inner.names) and all(_agree(it, mention) for it in outer.response):
                outer.names |= inner.names
                outer.response += inner.response
                inner.response.clear()
                break
        else:
            around.append(inner)


def _spans_that_add_up_others(responses: list[Response]) -> Iterator[Response]:
    """A span around several calls may carry their sum, without saying that it is no call itself."""
    traces: defaultdict[str, list[_Traced]] = defaultdict(list)
    for traced in _traced(responses):
        traces[traced.span.trace].append(traced)
    for trace in (trace for trace in traces.values() if len(trace) > 1):
        starts, sums = [it.span.start for it in trace], set[_Traced]()
        for outer in sorted(trace, key=lambda it: it.span.end - it.span.start):
            start, end = outer.span.start - ROUNDING, outer.span.end + ROUNDING
            during = trace[bisect_left(starts, start) : bisect_right(starts, end)]
            inside = [it for it in during if it.names.isdisjoint(outer.names) and it.span.end <= end and it not in sums]
            if inside and sum(it.response[0].usage.prompt for it in inside) == outer.response[0].usage.prompt:
                sums.add(outer)
                yield outer.response
