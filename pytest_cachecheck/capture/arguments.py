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
    body: dict[str, Any] = plain(sent_fields(arguments))
    return body


def sent_fields(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that go into the body, as they are."""
    given = {name: value for name, value in arguments.items() if name not in _FOR_THE_CLIENT}
    return only_given(given | dict(arguments.get("extra_body") or {}))


def only_given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if type(value).__name__ not in _PLACEHOLDERS}


def invoke_url(arguments: Mapping[str, Any]) -> str | None:
    """Where `body` goes, if these are the arguments of boto3's `invoke_model`."""
    return f"/model/{arguments['modelId']}/invoke" if "modelId" in arguments and "body" in arguments else None


def plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, dict | Mapping):
        return {key: plain(field) for key, field in only_given(value).items()}
    if hasattr(value, "model_dump"):
        return dumped(value)
    if isinstance(value, bytes | bytearray):  # boto3 takes media as bytes
        return b64encode(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Path | IOBase):  # anthropic takes media as a file
        return plain(value.read_bytes() if isinstance(value, Path) else peek(value))
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def dumped(block: Any) -> Any:
    """A block of an earlier response, passed back as history."""
    exclude = getattr(type(block), "__api_exclude__", None)  # pydantic is slow to say that an instance lacks a name
    return block.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=exclude)


def peek(file: IOBase) -> Any:
    """The rest of a file, which is left for the client to read."""
    position = file.tell()
    content = file.read()
    file.seek(position)
    return content
