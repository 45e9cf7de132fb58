"""What a request for an OpenAI model asks of the cache at its top level."""

from typing import Any

from ...jsonio import Body, dumps, thaw
from ...model import Parameter, Route, Tier
from ...model.prompt import EVERY_TURN, USUAL_THINKING_TURNS
from ...model.vendor import Options
from .fields import KEY, OPTIONS, object_in
from .refusals import refused_options

# Where a parameter is -> its name, and the values that are the same as leaving it out.
_PARAMETERS: dict[tuple[str, ...], tuple[str, tuple[object, ...]]] = {
    ("parallel_tool_calls",): ("parallel_tool_calls", (True,)),
    ("prompt",): ("prompt", ()),
    ("reasoning", "effort"): ("effort", ()),
    ("reasoning_effort",): ("effort", ()),
    ("response_format",): ("format", ({"type": "text"},)),
    ("service_tier",): ("service_tier", ("auto", "default")),
    ("text", "format"): ("format", ({"type": "text"},)),
    ("text", "verbosity"): ("verbosity", ("medium",)),
    ("verbosity",): ("verbosity", ("medium",)),
}
_REASONING_KEPT = {"all_turns": EVERY_TURN, "current_turn": 0}


def read_options(route: Route, body: Body, _: frozenset[str]) -> Options:
    usual_turns = USUAL_THINKING_TURNS[route.facts.keeps_thinking]
    turns = _REASONING_KEPT.get(str(object_in(body, "reasoning").get("context")), usual_turns)
    prewarm = object_in(body, OPTIONS).get("prewarm") is True
    return Options(_keyed_parameters(route, body), turns, prewarm, list(refused_options(route, body)))


def _keyed_parameters(route: Route, body: Body) -> tuple[Parameter, ...]:
    """The parameters that enter the cache key. `tool_choice` is not among them."""
    parameters = []
    for (key, *inner), (name, defaults) in _PARAMETERS.items():
        if (value := object_in(body, key).get(inner[0]) if inner else thaw(body.get(key))) is not None:
            spelled = "" if value in defaults else _spelled(value)
            parameters.append(Parameter(name, Tier.TOOLS, "/".join(("", key, *inner)), spelled))
    # Before there were breakpoints the key only steers a request, as `user` does without one. It hides no other change.
    separates = route.facts.takes_breakpoints
    key = KEY if separates or body.get(KEY) else "user"
    if isinstance(body.get(key), str):
        parameters.append(Parameter("cache key", Tier.TOOLS if separates else Tier.MESSAGES, f"/{key}", body[key]))
    return tuple(parameters)


def _spelled(value: Any) -> str:
    """The order of keys counts only inside a schema."""
    holder = value.get("json_schema", value) if isinstance(value, dict) else None
    schema = holder.get("schema") if isinstance(holder, dict) else None
    return (dumps(value, sort_keys=True) + (dumps(schema) if schema else b"")).decode()
