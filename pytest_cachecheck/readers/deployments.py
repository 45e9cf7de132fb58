"""On Azure a request names a deployment, and only a response says which model that is."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from ..dialects import deployment_of
from ..facts import is_same_model
from ..model import Exchange


def with_deployments_resolved(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """A request that failed, or whose response does not say, is for the model that its deployment last had."""
    models: dict[tuple[str, str], str] = {}
    for exchange in exchanges:
        may_be_azures = ".azure." in exchange.url or "/deployments/" in exchange.url
        if may_be_azures and exchange.body and (name := deployment_of(exchange.url, exchange.body)):
            if exchange.reply and exchange.reply.model:
                models[exchange.url, name] = exchange.reply.model
            if not is_same_model(name, model := models.get((exchange.url, name), name)):
                exchange = _for_model(exchange, model)
        yield exchange


def _for_model(exchange: Exchange, model: str) -> Exchange:
    reread = exchange.reread and partial(_read_for_model, exchange.reread, model)
    return replace(exchange, body=(exchange.body or {}) | {"model": model}, reread=reread)


def _read_for_model(read: Callable[[], Exchange], model: str) -> Exchange:
    return _for_model(read(), model)
