"""A request that was really sent, as a test is handed it."""

from typing import Any

from ..jsonio import thaw
from ..model import Exchange


class SentBody(dict[str, Any]):
    """A body that keeps its exchange: some platforms name the model only in the URL, and threads need replies."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(thaw(exchange.body))
        self.exchange = exchange

    @property
    def url(self) -> str:
        return self.exchange.url

    @property
    def origin(self) -> str | None:
        """`file:line` of the code that sent it."""
        return self.exchange.origin
