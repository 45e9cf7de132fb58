"""A request that is handed over in memory, by a test or a builder."""

from typing import Any

from msgspec.structs import replace

from ..errors import InputError
from ..jsonio import slice_text, slice_value
from ..model import Exchange
from .bodies import request_body
from .damage import UNUSABLE, explain
from .layouts import LOG
from .rows import exchange_of, is_envelope


def exchange_from(body: dict[str, Any] | str | bytes, url: str = "", **fields: Any) -> Exchange:
    """Freeze one live request. `fields` are those of Exchange.

    With a `url`, `body` is whatever was sent there, JSON or not. Without one it must be a request
    body or a log entry, and anything else raises InputError.
    """
    try:
        if url and not isinstance(body, dict):
            sliced, unreadable = request_body(body)
            return Exchange(sliced, url, unreadable=unreadable, **fields)
        entry = slice_value(body) if isinstance(body, dict) else slice_text(body)
        return replace(Exchange(entry, url) if url or not is_envelope(entry) else exchange_of(entry, LOG), **fields)
    except (*UNUSABLE, TypeError) as error:
        raise InputError(f"cannot use the request: {explain(error)}") from None
