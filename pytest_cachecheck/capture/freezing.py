"""The body that a mock was asked to send. Tests put mocks inside it too, and each becomes something valid there."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Raw
from msgspec.json import Encoder

from ..jsonio import dumps
from .arguments import dumped, only_given, plain, sent_fields

_PROMPT_FIELDS = ("messages", "input", "system", "tools", "toolConfig", "requests")
_BLOCK_FIELDS = {"text": ("text",), "tool_use": ("id", "name", "input"), "thinking": ("thinking", "signature")}


def frozen_body(arguments: Mapping[str, Any]) -> bytes:
    """JSON text. Raises TypeError if the prompt holds a generator, or an object that no client could send."""
    fields = {}
    for name, value in sent_fields(arguments).items():
        if name == "betas" or (is_mock(value) and name not in ("model", "system")):
            continue
        try:
            fields[name] = _frozen(value, name)
        except TypeError:
            if name in _PROMPT_FIELDS:
                raise
            fields[name] = getattr(value, "__name__", type(value).__name__)  # such as a class to parse the answer into
    return dumps(fields)


def is_mock(value: object) -> bool:
    return hasattr(type(value), "assert_any_call")


def _sdk_object(value: object) -> object:
    if is_mock(value) or not hasattr(value, "model_dump"):
        raise TypeError("it needs a walk in Python")
    return dumped(value)


_encode = Encoder(enc_hook=_sdk_object).encode


def _frozen(value: Any, key: str, listed: bool = False) -> object:
    """`value` is what `key` holds, or an item of that if it is `listed`."""
    with suppress(TypeError, UnicodeError):
        return Raw(_encode(value))
    if fields := _fields_of(value):
        return _frozen(fields, key)
    if is_mock(value):
        return _placeholder(f"mock_{id(value)}", key, listed)
    if isinstance(value, dict):
        return {name: _frozen(field, name) for name, field in only_given(value).items()}
    if isinstance(value, list | tuple):
        return [_frozen(item, key, listed=True) for item in value]
    if isinstance(value, Iterator) and not hasattr(value, "seek"):
        raise TypeError("reading it would use it up")
    if hasattr(value, "to_dict") and not hasattr(value, "model_dump"):  # a tool, as `tool_runner` takes it
        return _frozen(value.to_dict(), key)
    return plain(value)


def _fields_of(made_up: Any) -> dict[str, Any] | None:
    """The fields of a mock or a test's object that stands for a block or a message, and was sent back as history."""
    if hasattr(type(made_up), "model_dump"):
        return None
    attributes = getattr(made_up, "__dict__", {})
    given = {name: value for name, value in attributes.items() if name[0] != "_" and name != "method_calls"}
    if isinstance(kind := given.get("type"), str):
        names = _BLOCK_FIELDS.get(kind, ())
    elif isinstance(given.get("role"), str):
        names = ("content",)
    else:
        return None
    return {name: getattr(made_up, name, _placeholder("mock", name, False)) for name in names} | given


def _placeholder(name: str, key: str, listed: bool) -> object:
    """`name` is the same for as long as the mock is, so a history that holds it stays the same."""
    if key in ("input", "input_schema"):
        return {"type": "object", "title": name}
    if not listed:
        return "assistant" if key == "role" else name
    if key == "messages":
        return {"role": "assistant", "content": name}
    return {"name": name, "input_schema": {"type": "object"}} if key == "tools" else {"type": "text", "text": name}
