"""What a log's entries say beside the call itself: whose it is, and what changed when a fault began."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ..jsonio import dumps, thaw
from ..readers.paths import opened, value_at

Entry: TypeAlias = Mapping[str, Any]

_SERVICE_NAMES = (
    *("gen_ai.agent.name", "agent", "agent_name", "service", "service_name", "service.name", "app", "application"),
    *("user_api_key_alias", "user_api_key_team_alias", "team"),
)
"""The most telling first. LiteLLM knows a caller by the alias of its key."""
_ANY_SERVICE_NAME = frozenset(_SERVICE_NAMES)
_HOLDERS = ("metadata", "attributes", "requestMetadata")
_NOT_SHOWN = re.compile(
    r"(?i)^(?:body|request|response|messages?|input|output|content|system|tools|prompt|headers)$|_(?:request|response)$"
    r"|token|usage|cache|cost|spend(?!_logs_metadata)|time|latency|duration|secret|password|auth|cookie|e_?mail|key(?!.*alias)"
)
"""Names of what quotes the prompt, measures the call, or may be a credential."""
_A_NAME = re.compile(r"[\w.:/@+-]{1,64}")
_DEPTH = 3
_MOSTLY = 0.75


def service_in(entry: Entry | None) -> str:
    """What the entry calls the sender, under any of the usual names; empty if it has none."""
    for holder in (entry, *(opened(entry[key]) for key in _HOLDERS if key in entry)) if entry else ():
        if isinstance(holder, dict) and not _ANY_SERVICE_NAME.isdisjoint(holder):
            for value in map(holder.get, _SERVICE_NAMES):
                if value and isinstance(value, str):
                    return value
    return ""


def values_at(entry: Entry | None, paths: Sequence[str]) -> tuple[str | None, ...]:
    values = (thaw(value_at(entry or {}, path)) for path in paths)
    return tuple([value if value is None or isinstance(value, str) else dumps(value).decode() for value in values])


def only_change(before: Sequence[Entry], after: Sequence[Entry]) -> tuple[str, str] | None:
    """The field that has one value after and mostly had another before, with that value, if there is just one."""
    old, new = ([dict(_short_fields(entry, "", _DEPTH)) for entry in entries] for entries in (before, after))
    changed: dict[tuple[str, str], str] = {}
    for path, value in new[0].items() if old and new else ():
        [(usual, times)] = Counter(fields.get(path) for fields in old).most_common(1)
        if usual != value and times >= _MOSTLY * len(old) and all(fields.get(path) == value for fields in new):
            changed.setdefault((path.rpartition(".")[2], value), path)  # a gateway may copy one field to several places
    return next(((path, value) for (_, value), path in changed.items()), None) if len(changed) == 1 else None


def _short_fields(holder: Entry, base: str, depth: int) -> Iterator[tuple[str, str]]:
    for key, stored in holder.items():
        if not (isinstance(key, str) and _A_NAME.fullmatch(key)) or _NOT_SHOWN.search(key):
            continue
        if isinstance(value := opened(stored), dict) and depth > 1:
            yield from _short_fields(value, f"{base}{key}.", depth - 1)
        elif isinstance(value, str | int) and _A_NAME.fullmatch(str(value)):
            yield base + key, str(value)
