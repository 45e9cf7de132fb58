"""Take the markers out of a body, wherever its dialect found them."""

from copy import copy
from typing import Any

from ..jsonio import slice_value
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
    """As `strip_markers`, for a body that has been parsed already."""
    pointers = {point.pointer for point in prompt.breakpoints if point.pointer}
    pointers.update(flaw.pointer for flaw in prompt.flaws if flaw.kind in ("misplaced", "dropped", "unsupported"))
    stripped = dict(body)
    # Last first, because removing a cache point shifts the elements after it.
    for path in sorted(map(keys, pointers), key=lambda path: [(len(key), key) for key in path], reverse=True):
        stripped = _without(stripped, path)
    return stripped


def _without(node: Any, path: list[str]) -> Any:
    node = copy(node)
    key: Any = int(path[0]) if isinstance(node, list) else path[0]
    if len(path) > 1:
        node[key] = _without(node[key], path[1:])
    if len(path) == 1 or (path[1:] == ["cachePoint"] and not node[key]):
        del node[key]
    return node
