"""A POST to the Message Batches API, which is one exchange that holds many requests."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Raw
from msgspec.structs import replace

from ..jsonio import Body, slice_text
from ..model import Exchange
from .damage import UNUSABLE

_BATCHES = "/batches"


def is_batch(url: str) -> bool:
    return url.partition("?")[0].endswith(_BATCHES)


def requests_in(batch: Body | None) -> list[Body | None]:
    """The body of each; None for an item that has none."""
    items = (batch or {}).get("requests")
    return list(map(_params, items)) if isinstance(items, list) else []


def _params(item: Raw) -> Body | None:
    with suppress(*UNUSABLE):
        params = slice_text(bytes(item)).get("params")
        return params if isinstance(params, dict) else None
    return None


def with_batches_opened(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """Each request of a batch counts as an exchange, so the later ones' numbers move up."""
    added = 0
    for exchange in exchanges:
        if added:
            exchange = replace(exchange, request=exchange.request + added)
        if _BATCHES in exchange.url and is_batch(exchange.url) and (parts := _parts(exchange)):
            yield from parts
            added += len(parts) - 1
        else:
            yield exchange


def _parts(batch: Exchange) -> list[Exchange]:
    # The response is only a receipt: the provider runs the requests later, at times that it does not tell.
    sent = replace(batch, reply=None, reread=None, time_is_start=False, responded=None)
    # At the endpoint for one request, a body that cannot be read is an error.
    lost = replace(sent, body=None, url=batch.url.partition("?")[0].removesuffix(_BATCHES))
    if batch.unreadable:
        return [lost]
    missing = replace(lost, unreadable="missing from an item of the batch")
    return [
        replace(sent if body else missing, body=body, request=request)
        for request, body in enumerate(requests_in(batch.body), batch.request)
    ]
