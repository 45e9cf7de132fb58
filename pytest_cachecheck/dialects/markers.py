"""Take the markers out of a body, wherever its dialect found them."""

from functools import lru_cache
from typing import Any

from msgspec import Raw

from ..jsonio import loads, slice_value
from ..model import Prompt
from ..model.pointer import keys
from .assembly import parse
from .routing import route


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
def _last_first(*pointers: str) -> list[list[str]]:
    """Their paths, in an order in which removing a cache point shifts none that is still to come."""
    paths = map(keys, set(pointers) - {""})
    return sorted(paths, key=lambda path: [(len(key), key) for key in path], reverse=True)


def _remove(body: dict[str, Any], path: list[str]) -> None:
    """Only `body` itself is edited. What it holds along the path is copied first."""
    node: Any = body
    holder, place = node, None
    for key in path[:-1]:
        holder, place = node, int(key) if isinstance(node, list) else key
        node = holder[place]
        node = holder[place] = loads(node) if type(node) is Raw else node.copy()
    del node[int(path[-1]) if isinstance(node, list) else path[-1]]
    if not node and place is not None and path[-1] == "cachePoint":
        del holder[place]
