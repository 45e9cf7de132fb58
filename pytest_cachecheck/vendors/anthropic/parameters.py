"""The request parameters that enter the cache key, in every dialect's spelling."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from ...facts import Binding, ModelFacts
from ...jsonio import Body, count_at, dumps, loads, object_at, objects_in, thaw
from ...model import Flaw, Parameter, Route, Tier
from ...model.prompt import EVERY_TURN

_KEYS = frozenset(
    {
        *("speed", "tool_choice", "toolChoice", "parallel_tool_calls", "thinking", "reasoning", "reasoning_effort"),
        *("output_config", "outputConfig", "output_format", "response_format", "context_management"),
        *("anthropic_beta", "betas", "container", "text"),
    }
)
# Objects that only group other parameters, with those that count.
_GROUPS = {
    "output_config": ("effort", "format", "task_budget"),
    "outputConfig": ("effort", "textFormat"),
    "container": ("skills",),
    "text": ("format",),
}
# Spelling these out is the same as leaving the parameter out.
_DEFAULTS: dict[str, tuple[object, ...]] = {
    "speed": ("standard",),
    "tool_choice": ("auto", {"type": "auto"}, {"auto": {}}),
    "parallel_tool_calls": (True,),
    "format": ({"type": "text"},),
}
_NO_THINKING = ({"type": "disabled"}, {"enabled": False}, {"effort": "none"}, "none")
_NAMES = {
    "anthropic_beta": "betas",
    "toolChoice": "tool_choice",
    "reasoning": "thinking",
    "reasoning_effort": "thinking",
    "output_format": "format",
    "response_format": "format",
    "textFormat": "format",
}
# The first tier that a change loses, if it is not the messages. For speed that is disputed; this is the safest reading.
_TIERS = {"speed": Tier.TOOLS, "skills": Tier.SYSTEM}
# These shape the response, or what happens to a stale block; the prompt is the same.
_INERT_THINKING_KEYS = ("display", "block_binding", "exclude", "summary")
_REFUSED_IN_PREWARMING = (
    ("thinking", "a thinking budget", ('"type":"enabled"',)),
    ("format", "an output format", ("{",)),
    ("tool_choice", "a forced tool call", ('"type":"any"', '"type":"tool"', '"type":"function"', '"required"')),
)


def read_parameters(holders: tuple[tuple[str, Body], ...], facts: ModelFacts) -> tuple[Parameter, ...]:
    parameters: list[Parameter] = []
    for base, holder in holders:
        if not _KEYS.isdisjoint(holder):
            for key in _KEYS.intersection(holder):
                parameters += _parameters(key, thaw(holder[key]), f"{base}/{key}", facts)
    return tuple(sorted(parameters, key=attrgetter("pointer"))) if parameters else ()


def refused_in_prewarming(route: Route, body: Body, parameters: tuple[Parameter, ...]) -> Iterator[Flaw]:
    """What a request for no output cannot be combined with."""
    if body.get("stream"):
        yield Flaw("prewarm", "/stream", "`stream`")
    elif route.streams:
        yield Flaw("prewarm", "/max_tokens", "a streaming endpoint")
    if route.tariff.batch:
        yield Flaw("prewarm", "/max_tokens", "a batch")
    if body.get("compaction") is not None:
        yield Flaw("prewarm", "/compaction", "`compaction`")
    for name, what, signs in _REFUSED_IN_PREWARMING:
        for parameter in parameters:
            if parameter.name == name and any(sign in parameter.value for sign in signs):
                yield Flaw("prewarm", parameter.pointer, what)


def thinking_binding(holders: tuple[tuple[str, Body], ...], facts: ModelFacts) -> Binding:
    """The model's binding, unless the request chooses what an edit ahead of thinking does."""
    for _, holder in holders if facts.thinking_binding != "never" else ():
        match thaw(holder.get("thinking")):
            case {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}:
                return "never"
            case {"block_binding": {"prefix_mismatch_behavior": "error"}}:
                return "always"
    return facts.thinking_binding


def thinking_turns(parameters: tuple[Parameter, ...], usual_turns: int | None) -> int | None:
    """A `clear_thinking` edit overrides how many turns the model usually keeps."""
    for parameter in parameters:
        if parameter.name == "context_management" and "clear_thinking" in parameter.value:
            settings = loads(parameter.value)
            for edit in objects_in(settings.get("edits") if isinstance(settings, dict) else None):
                if str(edit.get("type")).startswith("clear_thinking"):
                    keeps_all = edit.get("keep") in ("all", {"type": "all"})
                    return EVERY_TURN if keeps_all else count_at(object_at(edit, "keep"), "value") or usual_turns
    return usual_turns


def _parameters(key: str, value: Any, pointer: str, facts: ModelFacts) -> Iterator[Parameter]:
    name = _NAMES.get(key, key)
    if key in _GROUPS:
        for part in value.keys() & _GROUPS[key] if isinstance(value, dict) else ():
            yield from _parameters(part, value[part], f"{pointer}/{part}", facts)
        return
    if isinstance(value, dict):
        inert = _INERT_THINKING_KEYS if name == "thinking" else ()
        value = {field: item for field, item in value.items() if item is not None and field not in inert}
        if value.get("disable_parallel_tool_use") is False:
            del value["disable_parallel_tool_use"]
    elif isinstance(value, list):
        value = sorted({dumps(item, sort_keys=True).decode() for item in value})
    if value not in (None, {}, []):
        spelled = "" if value in _defaults(name, facts) else dumps(value, sort_keys=True).decode()
        yield Parameter(name, _TIERS.get(name, Tier.MESSAGES), pointer, spelled)


def _defaults(name: str, facts: ModelFacts) -> tuple[object, ...]:
    effort = facts.default_effort or "high"
    if name != "thinking":
        return (effort,) if name == "effort" else _DEFAULTS.get(name, ())
    if not facts.thinks_by_default:
        return _NO_THINKING
    # Chat gateways ask for adaptive thinking by naming an effort.
    return {"type": "adaptive"}, {"enabled": True}, {"effort": effort}, {"enabled": True, "effort": effort}, effort
