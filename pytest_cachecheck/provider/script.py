"""What the fake model says. It keeps no state: a conversation's place in the script is read from its history."""

import math
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from itertools import cycle, groupby, islice
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..errors import InputError
from ..model import Prompt
from .apis.common import dig, json_text
from .terms import RequestOptions, Speech, Thought, ToolCall

LATENCY = 0.05
"""Seconds for which a cold request waits, so that others that started with it can arrive."""

_MAX_STEPS = 2000
"""For one example. It ends schemas that require themselves, or a billion items."""
_MAX_DEPTH = 40
_MAX_LENGTH = 10_000
_FORMATS = {
    "date": "2027-01-01",
    "date-time": "2027-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "duration": "PT1S",
    "email": "user@example.invalid",
    "hostname": "example.invalid",
    "uri": "https://example.invalid/",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(schema: object, serial: int) -> Any:
    """The required fields alone. Free strings carry `serial`, since agents take repeated calls for a stuck model.

    `pattern` is not followed, and what cannot be understood gives null.
    """
    return _Maker(schema, serial).make(schema, 0)


class _Maker:
    def __init__(self, root: object, serial: int) -> None:
        self._root = root
        self._serial = serial
        self._steps_left = _MAX_STEPS

    def make(self, schema: object, depth: int) -> Any:
        try:
            return self._satisfy(self._flatten(schema, depth), depth + 1)
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return None  # the user's schema is not ours to judge

    def _satisfy(self, schema: dict[str, Any], depth: int) -> Any:
        if "const" in schema:
            return schema["const"]
        if schema.get("default") is not None:
            return schema["default"]
        if listed := schema.get("enum") or schema.get("examples"):
            return listed[0]
        match _type(schema):
            case "object":
                names = [name for name in schema.get("required", ()) if isinstance(name, str)]
                return {name: self.make(dig(schema, "properties", name), depth) for name in names}
            case "array":
                leading = schema.get("prefixItems", [])
                more = min(schema.get("minItems", 0), self._steps_left) - len(leading)
                return [self.make(item, depth) for item in leading + [schema.get("items")] * more]
            case "integer" | "number" as kind:
                return _number(schema, whole=kind == "integer")
            case "boolean":
                return False
            case "null":
                return None
        text = _FORMATS.get(schema.get("format", ""), f"example{self._serial}")
        return text.ljust(min(schema.get("minLength", 0), _MAX_LENGTH), "x")[: schema.get("maxLength")]

    def _flatten(self, schema: Any, depth: int) -> dict[str, Any]:
        """One schema in place of references and combinations."""
        self._steps_left -= 1
        if self._steps_left < 0 or depth > _MAX_DEPTH:
            raise ValueError("no small value satisfies the schema")
        if not isinstance(schema, dict):
            return {}
        parts = list(schema.get("allOf", ()))
        if "$ref" in schema:
            parts.append(dig(self._root, *schema["$ref"].split("/")[1:]))
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            # Null, where it is on offer, is what ends a recursive type.
            parts.append(min(choices, key=lambda choice: dig(choice, "type") != "null"))
        for part in parts:
            flat = self._flatten(part, depth + 1)
            properties = flat.get("properties", {}) | schema.get("properties", {})
            required = [*flat.get("required", ()), *schema.get("required", ())]
            schema = flat | schema | {"properties": properties, "required": required}
        return dict(schema)


def _type(schema: dict[str, Any]) -> object:
    kind = schema.get("type") or ("object" if schema.get("properties") or schema.get("required") else "string")
    return min(kind, key=lambda name: name != "null") if isinstance(kind, list) else kind


def _number(schema: dict[str, Any], *, whole: bool) -> float:
    """The permitted number nearest to 1."""
    above, below = schema.get("exclusiveMinimum", -math.inf), schema.get("exclusiveMaximum", math.inf)
    low, high = max(schema.get("minimum", above), above), min(schema.get("maximum", below), below)
    step = schema.get("multipleOf", 1)
    nearest = math.floor(min(max(1, low), high) / step)
    candidates = [multiple * step for multiple in (nearest, nearest + 1, nearest - 1)]
    permitted = [number for number in candidates if low <= number <= high and above < number < below]
    number: float = permitted[0] if permitted else (low + high) / 2
    return int(number) if whole else number


# A call's id holds its turn, so that an agent that trims its history still reaches the end of the script.
_CALL_ID = re.compile(r"toolu_turn(\d{1,9})_")


class Script(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tool_turns: Annotated[int, Meta(ge=0)] = 0
    parallel_calls: Annotated[int, Meta(ge=1, le=1000)] = 1
    thinking: bool = False
    tools: list[str] | dict[str, dict[str, Any] | None] = []
    text: Annotated[str, Meta(pattern=r"\S")] = "Done."
    latency: Annotated[float, Meta(ge=0, le=60)] = LATENCY

    @classmethod
    def parse(cls, fields: object) -> "Script":
        try:
            return msgspec.convert(msgspec.to_builtins(fields), cls)
        except (msgspec.ValidationError, TypeError) as error:
            raise InputError(f"cannot use the script: {error}") from None

    def play(
        self, prompt: Prompt | None, options: RequestOptions, schema_of: Callable[[Any], object], serial: int
    ) -> Speech:
        """The answer to the provider's `serial`th request. `prompt` is None for a model that is not judged."""
        if prompt and prompt.prewarm:
            return Speech()
        if options.compacts:
            return Speech(summary=Thought(f"A summary of the conversation up to request {serial}.", _signature(serial)))
        thought = _thought(serial) if self.thinking else None
        if prompt and (calls := self._calls(prompt, options, schema_of, serial)):
            return Speech(thought, calls=calls)
        return Speech(
            thought, json_text(example(options.output_schema, serial)) if options.output_schema else self.text
        )

    def _calls(
        self, prompt: Prompt, options: RequestOptions, schema_of: Callable[[Any], object], serial: int
    ) -> tuple[ToolCall, ...]:
        played = _turns_played(prompt)
        scripted = played < self.tool_turns
        if options.tool_use == "none" or (options.tool_use == "auto" and not scripted):
            return ()
        schemas = {tool.ref: schema_of(tool.value) for tool in prompt.blocks[: prompt.system_start] if tool.ref}
        callable_tools = [name for name, schema in schemas.items() if schema is not None]
        chosen = [name for name in self.tools if name in schemas] if self.tools else callable_tools[:1]
        names: Sequence[str]
        if options.forced_tool:
            names = [options.forced_tool]
        elif scripted and chosen:
            count = self.parallel_calls if options.parallel else 1
            start = played * count % len(chosen)
            names = list(islice(cycle(chosen), start, start + count))
        else:
            # Frameworks that insist on a call list the tool that takes the final answer last.
            names = callable_tools[-1:] if options.tool_use == "any" else []
        turn = played + 1 if scripted else 0
        return tuple(
            ToolCall(f"toolu_turn{turn}_{serial}_{n}", name, self._arguments(name, schemas.get(name), serial + n))
            for n, name in enumerate(names)
        )

    def _arguments(self, name: str, schema: object, serial: int) -> dict[str, Any]:
        given = self.tools.get(name) if isinstance(self.tools, dict) else None
        arguments = example(schema, serial) if given is None else given
        return arguments if isinstance(arguments, dict) else {}


def _turns_played(prompt: Prompt) -> int:
    """Tool turns since the model last answered in words."""
    turns = 0
    for role, segments in groupby(reversed(prompt.segments), key=lambda segment: segment.role):
        if role != "assistant":
            continue
        ids = [block.ref or "" for segment in segments for block in segment.blocks if block.kind == "tool_use"]
        if not ids:
            break
        if ours := _CALL_ID.match(ids[0]):
            return turns + int(ours[1])
        turns += 1
    return turns


def _thought(serial: int) -> Thought:
    return Thought(f"Considering what to do for request {serial}.", _signature(serial))


def _signature(serial: int) -> str:
    return b64encode(f"signed by the fake provider, answer {serial}".encode()).decode()
