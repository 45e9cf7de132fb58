"""What chat and Responses spell alike for OpenAI's models: the marker, the cache's options and the keyed parameters."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ..facts import FACTS
from ..jsonio import Body, Json, dumps, thaw
from ..model import Breakpoint, Flaw, Parameter, Route, Segment, Tier
from ..model.prompt import EVERY_TURN
from .draft import Draft
from .shapes import marker_fault

BREAKPOINT = "prompt_cache_breakpoint"
_OPTIONS, _RETENTION, _KEY = "prompt_cache_options", "prompt_cache_retention", "prompt_cache_key"
_LIFETIMES = FACTS.openai.ttl_seconds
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


def read_breakpoint(part: Json, path: str, draft: Draft) -> None:
    """OpenAI's marker on the latest block, as the route takes it. A lifetime left empty is the request's."""
    marker, pointer, reading = part.get(BREAKPOINT), f"{path}/{BREAKPOINT}", draft.reading
    if marker is None:
        return
    if not reading.for_openai:
        if reading.takes_openai_marker and part.get("cache_control") is None:
            draft.mark(pointer, {"type": "ephemeral"})
    elif reading.refuses_breakpoints != "no":
        what = f"this model does not take `{BREAKPOINT}` here"
        draft.flaw("unsupported", pointer, what, certain=reading.refuses_breakpoints == "yes")
    elif reading.takes_breakpoints:
        if fault := marker_fault("breakpoint", marker):
            draft.flaw("malformed", pointer + fault[0], fault[1], certain=reading.validates == "yes")
        add_breakpoint(pointer, draft, "" if fault else marker.get("ttl") or "")


def add_breakpoint(pointer: str, draft: Draft, ttl: str = "") -> None:
    draft.breakpoints.append(Breakpoint(len(draft.blocks) - 1, ttl, pointer))


def note_stray_breakpoint(holder: Json, path: str, where: str, draft: Draft) -> None:
    if holder.get(BREAKPOINT) is not None:
        draft.flaw("misplaced", f"{path}/{BREAKPOINT}", f"on {where} instead of a content part", certain=False)


def placed(route: Route, body: Body, segments: Sequence[Segment], explicit: list[Breakpoint]) -> list[Breakpoint]:
    """The markers under the request's options, and then the breakpoint that the provider adds."""
    options = _object(body, _OPTIONS) if route.facts.takes_breakpoints else {}
    ttl = options["ttl"] if options.get("ttl") in tuple(_LIFETIMES) else route.cache.short_ttl
    points = [point if point.ttl else replace(point, ttl=ttl) for point in explicit]
    if options.get("mode") != "explicit":
        index = route.cache.implicit_breakpoint(segments, sum([len(segment.blocks) for segment in segments]))
        points.append(Breakpoint(index, ttl, automatic=True))
    return points


def prewarms(body: Body) -> bool:
    return _object(body, _OPTIONS).get("prewarm") is True


def reasoning_turns(body: Body, habit: int | None) -> int | None:
    return _REASONING_KEPT.get(str(_object(body, "reasoning").get("context")), habit)


def keyed_parameters(route: Route, body: Body) -> tuple[Parameter, ...]:
    """`tool_choice` is not among them."""
    parameters = []
    for (key, *inner), (name, defaults) in _PARAMETERS.items():
        if (value := _object(body, key).get(inner[0]) if inner else thaw(body.get(key))) is not None:
            spelled = "" if value in defaults else _spelled(value)
            parameters.append(Parameter(name, Tier.TOOLS, "/".join(("", key, *inner)), spelled))
    # Before there were breakpoints the key only steers a request, as `user` does without one. It hides no other change.
    separates = route.facts.takes_breakpoints
    key = _KEY if separates or body.get(_KEY) else "user"
    if isinstance(body.get(key), str):
        parameters.append(Parameter("cache key", Tier.TOOLS if separates else Tier.MESSAGES, f"/{key}", body[key]))
    return tuple(parameters)


def _spelled(value: Any) -> str:
    """The order of keys counts only inside a schema."""
    holder = value.get("json_schema", value) if isinstance(value, dict) else None
    schema = holder.get("schema") if isinstance(holder, dict) else None
    return (dumps(value, sort_keys=True) + (dumps(schema) if schema else b"")).decode()


def refused_options(route: Route, body: Body) -> Iterator[Flaw]:
    if route.reading.validates == "no":
        return
    certain = route.reading.validates == "yes"
    if isinstance(key := body.get(_KEY), str) and len(key) > FACTS.openai.longest_key:
        yield Flaw("key", f"/{_KEY}", f"`{_KEY}` is over {FACTS.openai.longest_key} characters", certain)
    for pointer, what, is_known in _option_faults(route, body):
        yield Flaw("option", pointer, what, certain and is_known)


def _option_faults(route: Route, body: Body) -> Iterator[tuple[str, str, bool]]:
    """Each with whether the refusal is established. Options on an earlier model are disputed, and pass."""
    options, retention, platform = _object(body, _OPTIONS), body.get(_RETENTION), route.platform
    if not platform.takes_cache_options:
        for key in (key for key in (_OPTIONS, _RETENTION) if body.get(key) is not None):
            yield f"/{key}", f"{platform.name} does not take `{key}`", True
        return
    for key, known in (("ttl", tuple(_LIFETIMES)), ("mode", ("implicit", "explicit"))):
        if options.get(key) not in (None, *known):
            yield f"/{_OPTIONS}/{key}", f'`{key}` must be "{known[0]}" or "{known[1]}"', route.facts.takes_breakpoints
    if retention not in (None, "in_memory", "24h"):
        yield f"/{_RETENTION}", f'`{_RETENTION}` must be "in_memory" or "24h"', True
    elif retention == "in_memory" and not route.facts.takes_in_memory:
        yield f"/{_RETENTION}", 'this model does not take "in_memory"', not platform.renames_models


def _object(body: Body, key: str) -> Json:
    value = thaw(body.get(key))
    return value if isinstance(value, dict) else {}
