"""Compares today's breakpoints with those of the recorded requests that a cassette played in answer."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from .. import dialects
from ..config import Settings
from ..facts import FACTS
from ..model import Exchange, Finding, Prompt, Severity, Tier, readable
from ..readers.live import exchange_from
from .watcher import Traffic

RULE = "cassette-drift"

_LIFETIMES = FACTS.ttl_seconds | FACTS.openai.ttl_seconds


class _Marker(NamedTuple):
    """Where a breakpoint is, in terms that survive a reworded prompt and one more tool or block."""

    tier: Tier
    from_start: tuple[int, int]
    from_end: tuple[int, int]
    ttl: str
    pointer: str

    def same_as(self, other: "_Marker") -> bool:
        return self.tier == other.tier and (self.from_start == other.from_start or self.from_end == other.from_end)

    def __str__(self) -> str:
        return f"{readable(self.pointer)} {self.ttl}"


class _Replayed(NamedTuple):
    exchange: Exchange
    cassette: str
    today: list[_Marker]
    recorded: list[_Marker]


def drift(traffic: Traffic, settings: Settings) -> list[Finding]:
    """One finding for each kind of drift. Whether the rule is turned off is for the caller to apply."""
    by_fault: defaultdict[str, list[Finding]] = defaultdict(list)
    for replayed in _unexplained(list(_replayed(traffic, settings))):
        for finding in _findings(replayed):
            by_fault[finding.fault].append(finding)
    return [
        replace(first, also=tuple(sorted({it.request for it in later} - {first.request})))
        for first, *later in by_fault.values()
    ]


def _replayed(traffic: Traffic, settings: Settings) -> Iterator[_Replayed]:
    for sent in traffic.sent():
        call = sent.call
        if not (call.played and isinstance(call.played.body, bytes | dict)) or call.played.body == call.body:
            continue
        exchange = traffic.exchange(sent)
        recorded = exchange_from(call.played.body, exchange.url).body
        # Routed by the recorded body: behind a gateway's alias, only markers show that a request is for Claude.
        if exchange.body and recorded and (route := dialects.route(exchange.url, recorded, settings)):
            today, then = (dialects.parse(route, body) for body in (exchange.body, recorded))
            if then.tokens >= route.cache.sure_minimum:
                yield _Replayed(exchange, traffic.shortened(call.played.cassette), _markers(today), _markers(then))


def _markers(prompt: Prompt) -> list[_Marker]:
    # An automatic marker on a block that has its own adds nothing.
    ttls = {point.index: point.ttl for point in prompt.breakpoints if point.index >= 0 and point.pointer}
    return [_marker(prompt, index, ttl) for index, ttl in ttls.items()]


def _marker(prompt: Prompt, index: int, ttl: str) -> _Marker:
    segment, before = prompt.locate(index)
    after = len(prompt.segments[segment].blocks) - 1 - before
    tier = prompt.tier(index)
    later_messages = len(prompt.segments) - 1 - segment if tier == Tier.MESSAGES else 0
    return _Marker(tier, (segment, before), (later_messages, after), ttl, prompt.pointer(index))


def _unexplained(replayed: list[_Replayed]) -> list[_Replayed]:
    """Concurrent requests are answered in any order, so each may account for any recorded one, once."""
    suspects = [each for each in replayed if each.today != each.recorded]
    # Those with the most breakpoints are the hardest to account for, so they are offered first.
    unmatched = sorted((each.recorded for each in suspects), key=len, reverse=True)
    unexplained = []
    for each in suspects:
        intact = (recorded for recorded in unmatched if not any(_changes(recorded, each.today)))
        match = each.today if each.today in unmatched else next(intact, None)
        if match is None:
            unexplained.append(each)
        else:
            unmatched.remove(match)
    return [each if each.recorded in unmatched else each._replace(recorded=unmatched[0]) for each in unexplained]


def _changes(recorded: list[_Marker], today: list[_Marker]) -> Iterator[tuple[_Marker, str, Severity]]:
    unclaimed = list(today)
    missing = []
    # Those that are exactly where they were claim their match first, so that a neighbour cannot take it.
    for old in sorted(recorded, key=lambda old: old not in today):
        new = old if old in unclaimed else next(filter(old.same_as, unclaimed), None)
        if new is None:
            missing.append(old)
            continue
        unclaimed.remove(new)
        if new.ttl != old.ttl:
            shorter = _LIFETIMES[new.ttl] < _LIFETIMES[old.ttl]
            yield old, f"now lasts {new.ttl}, not {old.ttl}", "error" if shorter else "warning"
    for old in missing:
        yield old, "has moved" if any(new.tier == old.tier for new in unclaimed) else "is gone", "error"


def _findings(replayed: _Replayed) -> Iterator[Finding]:
    for old, change, severity in _changes(replayed.recorded, replayed.today):
        yield Finding(
            rule=RULE,
            severity=severity,
            effect="miss",
            file=replayed.cassette,
            request=replayed.exchange.request,
            pointer=old.pointer,
            message=f"a breakpoint that the cassette recorded in the {old.tier.name.lower()} {change}",
            fix="put the marker back; if the change is meant, record the cassette again",
            fault=f"{old.tier.name.lower()} {change}",
            details=(
                f"recorded | {', '.join(map(str, replayed.recorded))}",
                f"today    | {', '.join(map(str, replayed.today)) or 'no breakpoints'}",
            ),
            origin=replayed.exchange.origin,
        )
