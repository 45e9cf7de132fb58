"""What a builder adds, such as a reminder or a tool. A recording of that builder's requests has it already."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from ..jsonio import Json, object_at, objects_in, thaw

_HOLDERS = ("system", "messages", "content", "text")


def _texts_of(value: object) -> Iterator[str]:
    """The texts of the system prompt and the messages, in any dialect that a builder may answer in."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts_of(item)
    elif isinstance(value, dict):
        for key in _HOLDERS:
            if key in value:
                yield from _texts_of(value[key])


def without_repeats(request: Json, built: Json, holding: Sequence[str]) -> Json | None:
    """The request without what the builder added to it for a second time; None if there is no such text.

    Only an addition that holds one of the phrases in `holding` is taken out.
    """

    def is_named(addition: str) -> bool:
        return bool(addition) and any(phrase in addition for phrase in holding)

    given, sent = Counter(_texts_of(request)), Counter(_texts_of(built))
    added = sent - given
    if not added:
        return None
    repeated = Counter({text: count for text, count in added.items() if text in given and is_named(text)})
    extended = zip(given - sent, (text for text in added if text not in given), strict=False)
    shortened = {old: short for old, new in extended if (short := _without_affixes(old, new, is_named)) != old}
    return _undone(request, repeated, shortened) if repeated or shortened else None


def without_tools(request: Json, names: Collection[str]) -> Json:
    """The request, as Messages or as chat, without the tools of these names."""
    if "tools" not in request:
        return request
    tools = objects_in(thaw(request["tools"]))
    return request | {"tools": [it for it in tools if (object_at(it, "function") or it).get("name") not in names]}


def restores(request: Json, plain: Json, built: Json) -> bool:
    """Whether what was built from `plain` has all the text that was taken out of `request`."""
    return Counter(_texts_of(request)) - Counter(_texts_of(plain)) <= Counter(_texts_of(built))


def _without_affixes(old: str, new: str, is_named: Callable[[str], bool]) -> str:
    prefix, found, suffix = new.partition(old) if old else ("", "", "")
    if not found:
        return old
    return old.removeprefix(prefix if is_named(prefix) else "").removesuffix(suffix if is_named(suffix) else "")


def _undone(value: Any, repeated: Counter[str], shortened: dict[str, str]) -> Any:
    """From the end, where the latest addition is. None for a text that goes, and for whatever held only that."""
    if isinstance(value, str):
        if repeated[value] > 0:
            repeated[value] -= 1
            return None
        return shortened.get(value, value)
    if isinstance(value, list) and value:
        kept = [left for item in reversed(value) if (left := _undone(item, repeated, shortened)) is not None]
        return kept[::-1] or None
    if not isinstance(value, dict):
        return value
    held = {key: _undone(value[key], repeated, shortened) for key in reversed(_HOLDERS) if value.get(key)}
    if "system" in held and held["system"] is None:
        held["system"] = type(value["system"])()  # a builder may count on having one
    return None if None in held.values() else value | held
