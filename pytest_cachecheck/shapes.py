"""Markers and blocks against their JSON Schemas, once for each distinct marker and block shape.

The schemas' own examples are taken as valid (a test holds them to it), so healthy traffic never loads jsonschema.
"""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from .bundled import schema, violation
from .facts import FACTS
from .jsonio import dumps, loads
from .model import Flaw
from .model.pointer import step

if TYPE_CHECKING:
    from jsonschema import ValidationError

_ABSENT = ...


def marker_fault(schema_name: str, marker: object) -> tuple[str, str] | None:
    """(pointer from the marker, what is wrong), if anything is."""
    return None if marker in schema(schema_name)["examples"] else _marker_fault(schema_name, dumps(marker))


def ttl_of(marker: object) -> str:
    """The lifetime that one of Claude's markers asks for."""
    asked = marker.get("ttl") if isinstance(marker, dict) else None
    return asked if isinstance(asked, str) and asked in FACTS.ttl_seconds else "5m"


def marker_flaws(schema_name: str, marker: object, pointer: str) -> list[Flaw]:
    """What a route may refuse in one of Claude's markers."""
    if fault := marker_fault(schema_name, marker):
        return [Flaw("malformed", pointer + fault[0], fault[1])]
    has_scope = isinstance(marker, dict) and "scope" in marker
    return [Flaw("scope", f"{pointer}/scope", "a marker's `scope`")] if has_scope else []


@lru_cache(maxsize=256)
def _marker_fault(schema_name: str, encoded: bytes) -> tuple[str, str] | None:
    error = violation(schema_name, loads(encoded))
    return _describe(error, "the marker") if error else None


def block_fault(block: dict[str, Any]) -> tuple[str, str] | None:
    """(pointer from the block, what is wrong), if anything is."""
    kind = block.get("type")
    if not isinstance(kind, str):
        return "", "the block has no `type`"
    if kind not in _constrained_fields():
        return None
    shape, verdicts = _shape(block), _verdicts()
    if shape not in verdicts:
        error = violation("block", block)
        verdicts[shape] = _describe(error, f"the {kind} block") if error else None
    return verdicts[shape]


@cache
def _constrained_fields() -> dict[str, list[str]]:
    branches = schema("block")["allOf"]
    return {branch["if"]["properties"]["type"]["const"]: list(branch["then"]["properties"]) for branch in branches}


def _shape(block: dict[str, Any]) -> tuple[object, ...]:
    kind = block["type"]
    return (kind, *[type(block.get(name, _ABSENT)) for name in _constrained_fields()[kind]])


@cache
def _verdicts() -> dict[tuple[object, ...], tuple[str, str] | None]:
    return {_shape(example): None for example in schema("block")["examples"]}


def _describe(error: "ValidationError", subject: str) -> tuple[str, str]:
    """In our words, because jsonschema's quote the value, which may be a prompt."""
    pointer = "".join(map(step, error.absolute_path))
    if pointer:
        subject = f"`{error.absolute_path[-1]}` of {subject}"
    expected: Any = error.validator_value
    instance: Any = error.instance
    if error.validator == "required":
        return pointer, f"{subject} has no `{next(name for name in expected if name not in instance)}`"
    if error.validator == "additionalProperties":
        return pointer, f"{subject} has a field that the provider does not know"
    choices = expected if isinstance(expected, list) else [expected]
    spelled = (f"a JSON {choice}" if error.validator == "type" else f'"{choice}"' for choice in choices)
    return pointer, f"{subject} must be {' or '.join(spelled)}"
