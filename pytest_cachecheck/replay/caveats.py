"""What the recording itself shows to be doubtful about its bill."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..costs.bill import Bill
from ..facts import ModelFacts
from ..model import Exchange
from ..words import count, dollars

_CLOSE_ENOUGH = 0.05
_MOST_NAMES = 3


class Caveat(NamedTuple):
    """What is doubtful about one billed call."""

    model: str
    untimed: bool
    unknown_count: str = ""
    omits_writes: bool = False
    """A row of usage counts reads alone, though its model charges for writes."""
    omits_lifetime: bool = False
    stated: float = 0.0
    """What the recording says that it cost, if we have a price to hold against that."""
    ours: float = 0.0


def caveat_of(exchange: Exchange, model: ModelFacts, bill: Bill) -> Caveat | None:
    reply, identity = exchange.reply, exchange.identity
    # Nobody expects a time of a run's total, or of a batch.
    untimed = exchange.time is None and not ((reply and reply.summed) or (identity and identity.batch_item))
    if reply is None or not (exchange.body is None or reply.unknown_count or reply.stated_cost):
        return _untimed(model.id) if untimed else None
    pays_for_writes = exchange.body is None and model.prices is not None and model.prices.write_5m > model.prices.input
    return Caveat(
        model.id,
        untimed,
        reply.unknown_count,
        pays_for_writes and reply.omits_writes and not reply.omits_cache,
        pays_for_writes and bill.usage.cache_write > 0 and not reply.splits_writes,
        0 if bill.unpriced_calls or bill.estimated_calls else reply.stated_cost or 0,
        bill.cost + bill.output_cost,
    )


@lru_cache(maxsize=256)
def _untimed(model: str) -> Caveat:
    return Caveat(model, untimed=True)


def unknown_counts(caveats: list[Caveat]) -> str | None:
    """Why there can be no verdict."""
    if not (names := sorted({caveat.unknown_count for caveat in caveats} - {""})):
        return None
    return (
        f"the figures leave out {', '.join(names[:_MOST_NAMES])}, which is no number or counts the cache in a spelling "
        "that is not known; log the usage as the provider gave it"
    )


def caveat_notes(caveats: list[Caveat], bills: Mapping[str, Bill]) -> list[str]:
    """`bills` is by model."""
    notes = []
    if (untimed := sum(caveat.untimed for caveat in caveats)) > 1:
        notes.append(f"{untimed:,} requests have no time that can be read, so nothing expired between them")
    by_model = defaultdict(list)
    for caveat in caveats:
        by_model[caveat.model].append(caveat)
    return notes + [note for model, calls in by_model.items() for note in _of_model(model, calls, bills.get(model))]


def _of_model(model: str, calls: list[Caveat], bill: Bill | None) -> Iterator[str]:
    if bill and not bill.usage.cache_write and any(call.omits_writes for call in calls):
        yield f"no row for {model} counts cache writes, so any that there were are priced as fresh input"
    if unsplit := sum(call.omits_lifetime for call in calls):
        yield f"the writes of {count(unsplit, 'call')} to {model} have no lifetime, so they are priced at the shorter"
    priced = [call for call in calls if call.stated]
    stated, ours = sum(call.stated for call in priced), sum(call.ours for call in priced)
    if abs(ours - stated) > _CLOSE_ENOUGH * stated:
        yield (
            f"the recording states a cost of {dollars(stated)} for {count(len(priced), 'call')} to {model}, and ours "
            f"with output is {dollars(ours)} ({ours / stated - 1:+.0%}): it may use other prices, or leave out a "
            "lifetime or a tier"
        )
