"""The body that a client library would send for a call's keyword arguments. It imports none of them."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from datetime import date
from io import IOBase
from pathlib import Path
from typing import Any

# The anthropic and openai SDKs' stand-ins for an argument that was not given.
_PLACEHOLDERS = ("NotGiven", "Omit")
_FOR_THE_CLIENT = ("extra_body", "extra_headers", "extra_query", "timeout")


def body_for(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Plain JSON data, copied. Raises TypeError for a value that no client could send."""
    given = {name: value for name, value in arguments.items() if name not in _FOR_THE_CLIENT}
    body: dict[str, Any] = _plain(given | dict(arguments.get("extra_body") or {}))
    return body


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict | Mapping):
        return {key: _plain(field) for key, field in value.items() if type(field).__name__ not in _PLACEHOLDERS}
    if hasattr(value, "model_dump"):  # a block of an earlier response, passed back as history
        exclude = getattr(value, "__api_exclude__", None)
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=exclude)
    if isinstance(value, bytes | bytearray):  # boto3 takes media as bytes
        return b64encode(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Path | IOBase):  # anthropic takes media as a file
        return _plain(value.read_bytes() if isinstance(value, Path) else _peek(value))
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def _peek(file: IOBase) -> Any:
    """The rest of a file, which is left for the client to read."""
    position = file.tell()
    content = file.read()
    file.seek(position)
    return content
