"""Makes up what the model says: words, or a small value that fits a tool's or an answer's JSON Schema."""

import math
from random import Random
from typing import Any

from .apis.common import dig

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
_WORDS = """
    account address basket branch carrier crate delivery deposit depot estimate garden harbour invoice journey ledger
    listing market meadow notice order packet parcel payment receipt record return season shelf station ticket
""".split()


def sentence(serial: int, length: int = 9) -> str:
    """Another for each `serial`: answers that are all alike make one turn of a conversation look like another."""
    return f"Number {serial} concerns the {' '.join(Random(serial).choices(_WORDS, k=length))}."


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
