"""JSON in and out. msgspec does the work; the standard library rules on whatever msgspec refuses.

A request repeats its whole history, so bodies travel *sliced*: objects are opened, while the items of
arrays stay undecoded bytes. Whoever reads an item can then recognise one that it has seen before.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, TypeAlias

import msgspec
from msgspec import Raw

Json: TypeAlias = dict[str, Any]
"""A plain JSON object."""

Body: TypeAlias = dict[str, Any]
"""A sliced JSON object. Pass any of its values through `thaw` before reading it."""

# msgspec takes no recursive alias, so the levels are spelled out: entry, body, toolConfig.
_Leaf: TypeAlias = list[Raw] | str | int | float | bool | None
_slice = msgspec.json.Decoder(dict[str, _Leaf | dict[str, _Leaf | dict[str, _Leaf | dict[str, Raw]]]]).decode
MAX_DEPTH = 256
"""Well within what every Python can parse, walk and compare, so that none gives a verdict of its own."""
_STEPS = {**dict.fromkeys(b"[{", 1), **dict.fromkeys(b"]}", -1)}
_NOT_SYNTAX = bytes(set(range(256)) - set(b'[]{}"'))
_ONE_CLOSER = bytes.maketrans(b"}", b"]")
_LARGEST_COUNT = 1 << 40
_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def loads(text: bytes | str | Raw) -> Any:
    """Decode JSON text, lone surrogates included. Raises ValueError, and RecursionError past MAX_DEPTH."""
    if len(text) > 2 * MAX_DEPTH:
        _check_depth(text.encode("utf-8", "surrogatepass") if isinstance(text, str) else bytes(text))
    return loads_own(text)


def loads_own(text: bytes | str | Raw) -> Any:
    """As `loads`, for text that this package wrote from data whose depth it had checked."""
    try:
        return _decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return json.loads(bytes(text) if isinstance(text, Raw) else text)


def _check_depth(text: bytes) -> None:
    # `replace` leaps from match to match, where `count` would look at every byte.
    if len(text) - len(text.replace(b"{", b"").replace(b"[", b"")) <= MAX_DEPTH:
        return
    syntax = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_SYNTAX).replace(b'""', b"")
    brackets = b"".join(syntax.split(b'"')[::2])
    if max(accumulate(map(_STEPS.__getitem__, brackets)), default=0) > MAX_DEPTH:
        raise RecursionError(f"JSON is nested deeper than the limit of {MAX_DEPTH} levels")


def dumps(value: object, *, sort_keys: bool = False) -> bytes:
    """Encode plain data compactly, lone surrogates included. Raises TypeError."""
    try:
        return _encode_sorted(value) if sort_keys else _encode(value)
    except UnicodeError:
        return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys, default=_unsliced).encode()


def _unsliced(value: object) -> Any:
    if not isinstance(value, Raw):
        raise TypeError(f"Encoding objects of type {type(value).__name__} is unsupported")
    return loads(value)


def slice_text(text: bytes | str) -> Body:
    """Slice the text of a JSON object in one pass. Raises ValueError for anything else."""
    # `loads` measures each item that is read. To refuse the rest alike, a sample finds a long run of closing brackets.
    if len(text) > 2 * MAX_DEPTH:
        encoded = text.encode("utf-8", "surrogatepass") if isinstance(text, str) else text
        if b"]]]]]]" in encoded[:: MAX_DEPTH // 6].translate(_ONE_CLOSER):
            _check_depth(encoded)
    try:
        return _slice(text)
    except (msgspec.DecodeError, UnicodeError):
        value = loads(text)
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return slice_value(value)


def slice_value(value: dict[str, Any]) -> Body:
    """Slice decoded data. The result is a frozen copy: later edits to `value` do not reach it."""
    return {key: field if type(field) is str else _slice_field(field) for key, field in value.items()}


def _slice_field(value: object) -> object:
    if isinstance(value, dict):
        return slice_value(value)
    if isinstance(value, list | tuple):
        return [item if type(item) is Raw else Raw(dumps(item)) for item in value]
    return value if isinstance(value, str | int | float | None) else Raw(dumps(value))


def thaw(value: object) -> Any:
    """Plain data from a sliced body, or from any part of one."""
    if isinstance(value, Raw):
        return loads(value)
    if isinstance(value, dict):
        return {key: thaw(field) for key, field in value.items()}
    if isinstance(value, list):
        return [thaw(item) for item in value]
    return value


def object_at(parent: Json, key: str) -> Json:
    """The object under `key`; an empty one if there is anything else."""
    child = parent.get(key)
    return child if isinstance(child, dict) else {}


def first_at(parent: Json, keys: Iterable[str]) -> Any:
    """The value under the first of these keys that has one which is not empty; or None."""
    return next(filter(None, map(parent.get, keys)), None)


def objects_in(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def parts_of(value: object) -> Iterator[object]:
    """`value`, and everything inside it at any depth."""
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(part)


def count_at(parent: Json, key: str) -> int:
    """The count under `key`; 0 if there is anything else."""
    count = parent.get(key, 0)
    if type(count) is int:
        return count if 0 < count < _LARGEST_COUNT else 0
    if isinstance(count, str) and count.isdecimal():  # some loggers write every number as text
        count = float(count)
    return int(count) if isinstance(count, float) and 0 < count < _LARGEST_COUNT else 0
