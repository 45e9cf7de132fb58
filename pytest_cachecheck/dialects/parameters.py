"""The request parameters that enter the cache key, in every dialect's spelling."""

from collections.abc import Iterator
from typing import Any

from ..jsonio import Body, dumps, thaw
from ..model import Flaw, Parameter, Tier

_KEYS = frozenset(
    {
        *("speed", "tool_choice", "toolChoice", "parallel_tool_calls", "thinking", "reasoning", "reasoning_effort"),
        *("output_config", "outputConfig", "output_format", "response_format", "context_management"),
        *("anthropic_beta", "betas"),
    }
)
# Saying these outright is the same as leaving the parameter out.
_DEFAULTS: dict[str, tuple[object, ...]] = {
    "speed": ("standard",),
    "tool_choice": ("auto", {"type": "auto"}, {"auto": {}}),
    "parallel_tool_calls": (True,),
    "thinking": ({"type": "disabled"}, {"enabled": False}, {"effort": "none"}, "none"),
    "effort": ("high",),
    "format": ({"type": "text"},),
}
_NAMES = {
    "anthropic_beta": "betas",
    "toolChoice": "tool_choice",
    "reasoning": "thinking",
    "reasoning_effort": "thinking",
    "output_format": "format",
    "response_format": "format",
}
# These shape the response, or what happens to a stale block; the prompt is the same.
_INERT_THINKING_KEYS = ("display", "block_binding", "exclude")
_REFUSED_IN_PREWARMING = (
    ("thinking", "a thinking budget", ('"type":"enabled"',)),
    ("format", "an output format", ("{",)),
    ("tool_choice", "a forced tool call", ('"type":"any"', '"type":"tool"', '"type":"function"', '"required"')),
)


def read_parameters(holders: tuple[tuple[str, Body], ...]) -> tuple[Parameter, ...]:
    parameters: list[Parameter] = []
    for base, holder in holders:
        if not _KEYS.isdisjoint(holder):
            for key in _KEYS.intersection(holder):
                parameters += _parameters(key, thaw(holder[key]), f"{base}/{key}")
    return tuple(sorted(parameters, key=lambda parameter: parameter.pointer)) if parameters else ()


def refused_in_prewarming(body: Body, parameters: tuple[Parameter, ...]) -> Iterator[Flaw]:
    """What a request for no output cannot be combined with."""
    for key in ("stream", "compaction"):
        if thaw(body.get(key)) not in (None, False):
            yield Flaw("prewarm", f"/{key}", f"`{key}`")
    for name, what, signs in _REFUSED_IN_PREWARMING:
        for parameter in parameters:
            if parameter.name == name and any(sign in parameter.value for sign in signs):
                yield Flaw("prewarm", parameter.pointer, what)


def binds_thinking(holders: tuple[tuple[str, Body], ...]) -> bool:
    return not any(b'"drop_block"' in dumps(holder.get("thinking")) for _, holder in holders)


def _parameters(key: str, value: Any, pointer: str) -> Iterator[Parameter]:
    name = _NAMES.get(key, key)
    if isinstance(value, dict):
        if key in ("output_config", "outputConfig"):
            for part in value.keys() & {"effort", "format", "textFormat", "task_budget"}:
                yield from _parameters("format" if part == "textFormat" else part, value[part], f"{pointer}/{part}")
            return
        inert = _INERT_THINKING_KEYS if name == "thinking" else ()
        value = {field: item for field, item in value.items() if item is not None and field not in inert}
        if value.get("disable_parallel_tool_use") is False:
            del value["disable_parallel_tool_use"]
    elif isinstance(value, list):
        value = sorted(set(map(str, value)))
    if value not in (None, {}, []):
        # Which tiers survive a change of speed is disputed; the safest reading is none.
        tier = Tier.TOOLS if name == "speed" else Tier.MESSAGES
        is_default = value in _DEFAULTS.get(name, ())
        yield Parameter(name, tier, pointer, "" if is_default else dumps(value, sort_keys=True).decode())
