"""From token counts in any of the known spellings to `Usage`."""

import re
from functools import lru_cache
from itertools import chain
from math import isfinite

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..jsonio import Json, count_at, objects_in
from ..model import Reply, Usage
from ..model.exchange import service_tier_of
from .spellings import ANTHROPIC, COUNT_NAMES, SPELLINGS, Spelling

_CACHE_ROLES = ("read", "write", "short", "long")
_ROLES = ("input", *_CACHE_ROLES, "output", "reasoning", "total", "calls")
_ROLES_OF_THE_PROMPT = _ROLES.index("output")
_LONG_PROMPTS = (">", "200k-")
"""How Anthropic's reports begin the `context_window` of a row that adds up only long prompts."""
_NO_CACHE_COUNT = (
    r"miss|uncached|non?_?cache|audio|image|video|text|cost|usd|price|sav(?:ed|ings)|(?<![a-z])rat(?:io|e)|percent|pct"
    r"|hit$|ttl$|key|_id$|_ms$|seconds"
)
"""Names with `cache` in them that count something else: what was not cached, one medium's share, money or time."""
_NUMBER_OF_CALLS = ("requests", "num_model_requests")
_LANGCHAIN_TIERS = {f"input_token_details.{tier}": tier for tier in ("priority", "flex")}


class _Names(Struct, frozen=True):
    """How to read one set of names. A log has few such sets, so this is worked out once for each."""

    spelling: Spelling
    """The spelling, with only the names that the row has."""
    roles: tuple[tuple[int, str], ...]
    """Each of those names, after the position of its role. Of several for one role, the first that is not 0 counts."""
    unknown: tuple[str, ...]
    """The names that may be a missing cache count, in a spelling that is not known."""
    tier: str | None


def read_counts(counts: Json) -> Reply:
    """All that the counts say of the bill. Its `usage` is None if there are none."""
    flat = _flattened(counts)
    if (names := _names_in(tuple(flat))) is None:
        return Reply()
    spelling = names.spelling
    values = [0] * len(_ROLES)
    unknown = []
    for role, name in names.roles:
        if count := count_at(flat, name):
            values[role] = values[role] or count
        elif role < _ROLES_OF_THE_PROMPT and flat[name] not in (0, "0", ""):
            unknown.append(name)
    given, read, written, short, long, output, reasoning, total, calls = values
    # LangChain zeroes the sum of the writes once it has their parts. In a provider's stream, a zero is the last word.
    if not written and not (spelling.is_providers and spelling.write):
        written = short + long
    cached = read + written
    by_convention = spelling.includes_cache and not spelling.is_providers
    breaks_convention = (
        by_convention and cached > 0 and not unknown and (given < cached or total == given + cached + output)
    )
    fresh = max(given - cached, 0) if spelling.includes_cache and not breaks_convention else given
    for name in names.unknown:
        unknown += [name] if count_at(flat, name) not in (0, read, written, cached) else []
    speed, tier = flat.get("speed"), service_tier_of(flat["service_tier"]) if "service_tier" in flat else None
    return Reply(
        Usage(fresh, read, written, min(long, written), output + reasoning),
        fast=None if speed is None else speed == "fast",
        service_tier=names.tier if tier is None else tier,
        splits_writes=bool(written and (short or long or (spelling.long and not spelling.short))),
        omits_cache=not (spelling.read or spelling.write or written),
        omits_writes=not (spelling.write or spelling.short or spelling.long),
        unknown_count=unknown[0][:100] if unknown else "",
        summed=(spelling.is_summed or calls > 1) and not str(flat.get("context_window")).startswith(_LONG_PROMPTS),
        stated_cost=dollars(flat["cost"]) if "cost" in flat else None,
        convention=spelling.writer if by_convention else "",
        breaks_convention=breaks_convention,
    )


def against_convention(reply: Reply) -> Reply:
    """The reply of a writer whose input is now known to leave out the cache."""
    if reply.usage is None or reply.breaks_convention:
        return reply
    return replace(reply, usage=replace(reply.usage, input=reply.usage.prompt), breaks_convention=True)


def dollars(value: object) -> float | None:
    """A stated cost. Libraries write a zero where they know no price."""
    try:
        amount = float(value) if isinstance(value, int | float | str) and not isinstance(value, bool) else 0
    except (ValueError, OverflowError):
        return None
    return amount if amount > 0 and isfinite(amount) else None


def _flattened(counts: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in counts.items():
        if type(value) is dict:
            flat |= _flattened(value, f"{prefix}{key}.")
        elif key == "cacheDetails":
            for write in objects_in(value):
                name = f"{prefix}{key}.{write.get('ttl')}"
                flat[name] = flat.get(name, 0) + count_at(write, "inputTokens")
        elif value is not None:
            flat[f"{prefix}{key}" if prefix else key] = value
    return flat


@lru_cache(maxsize=256)
def _names_in(keys: tuple[str, ...]) -> _Names | None:
    present = set(keys)

    def own_cache_names(spelling: Spelling) -> int:
        return sum(not present.isdisjoint(names) for names in (spelling.read, spelling.write + spelling.long))

    candidates = [it for it in SPELLINGS if not present.isdisjoint(it.input)] or [ANTHROPIC]
    chosen = max(candidates, key=own_cache_names)
    # Gateways mix spellings. Another writer's cache counts are taken only once it is clear what the input includes.
    is_clear = own_cache_names(chosen) or (len(candidates) == 1 and not present.isdisjoint(chosen.input))

    def found(role: str, *, from_any_writer: bool = False) -> tuple[str, ...]:
        writers = (chosen, *SPELLINGS) if from_any_writer else (chosen,)
        return tuple(dict.fromkeys(name for it in writers for name in getattr(it, role) if name in present))

    cache = {role: found(role, from_any_writer=bool(is_clear)) for role in _CACHE_ROLES}
    rest = {role: found(role) for role in ("input", "reasoning", "total")}
    spelling = replace(chosen, **cache, **rest, output=found("output", from_any_writer=True))
    taken = set(chain(*cache.values(), COUNT_NAMES if is_clear else ()))
    # Beside a count of reads and one of writes, whatever else names the cache only breaks those down.
    others = () if spelling.read and (spelling.write or spelling.long) else (key for key in keys if key not in taken)
    unknown = tuple(key for key in others if "cach" in key.lower() and not re.search(_NO_CACHE_COUNT, key.lower()))
    if not (spelling.input or spelling.read or spelling.write or unknown):
        return None
    tier = next((tier for name, tier in _LANGCHAIN_TIERS.items() if name in present), None)
    by_role = asdict(spelling) | {"calls": present.intersection(_NUMBER_OF_CALLS)}
    roles = tuple((position, name) for position, role in enumerate(_ROLES) for name in by_role[role])
    return _Names(spelling, roles, unknown, tier)
