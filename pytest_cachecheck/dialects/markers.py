"""Take the markers out of a body, wherever its dialect found them."""

from functools import lru_cache
from typing import Any

from msgspec import Raw
from xxhash import xxh3_64_intdigest

from ..bounded import keep
from ..jsonio import dumps, loads, slice_value
from ..model import Prompt
from ..model.pointer import keys
from .assembly import parse
from .routing import route

_EMPTY = Raw(b"{}")
_MOST_STRIPPED, _LARGEST_STRIPPED = 16, 1 << 18
_stripped: dict[tuple[int, tuple[str, ...]], Raw] = {}
"""The latest sliced items without a marker. Every request brings the same system prompt and last tool."""


def strip_markers(body: dict[str, Any], url: str = "") -> dict[str, Any]:
    """A copy of a plain body without its markers. Parts that had none are shared with the original."""
    sliced = slice_value(body)
    destination = route(url, sliced)
    if destination is None:
        return dict(body)
    return without_markers_of(parse(destination, sliced), body)


def without_markers_of(prompt: Prompt, body: dict[str, Any]) -> dict[str, Any]:
    """As `strip_markers`, for a body that has been parsed already. It may be sliced."""
    pointers = [point.pointer for point in prompt.breakpoints]
    if prompt.flaws:
        pointers += [flaw.pointer for flaw in prompt.flaws if flaw.kind in ("misplaced", "dropped", "unsupported")]
    stripped = dict(body)
    for path in _last_first(*pointers):
        _remove(stripped, path)
    return stripped


@lru_cache(maxsize=256)
def _last_first(*pointers: str) -> list[tuple[str, ...]]:
    """The pointers' paths, in an order in which removing a cache point shifts none that is still to come."""
    paths = (tuple(keys(pointer)) for pointer in set(pointers) - {""})
    return sorted(paths, key=lambda path: [(len(key), key) for key in path], reverse=True)


def _remove(node: Any, path: tuple[str, ...]) -> None:
    """Only `node` itself is edited. What it holds along the path is copied first."""
    key = int(path[0]) if isinstance(node, list) else path[0]
    if len(path) > 1:
        node[key] = _without(node[key], path[1:])
    if len(path) == 1 or (path[1:] == ("cachePoint",) and node[key] in ({}, _EMPTY)):
        del node[key]


def _without(node: Any, path: tuple[str, ...]) -> Any:
    if type(node) is not Raw:
        _remove(node := node.copy(), path)
        return node
    key = xxh3_64_intdigest(node), path
    if (stripped := _stripped.get(key)) is None:
        _remove(plain := loads(node), path)
        stripped = Raw(dumps(plain))
    if len(stripped) <= _LARGEST_STRIPPED:
        keep(_stripped, key, stripped, _MOST_STRIPPED)
    return stripped
