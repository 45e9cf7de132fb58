"""The schemas and cases that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_PACKAGE = Path(__file__).parent
# The wheel holds them under _bundled; a checkout has them at its root.
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


@cache
def schema(name: str) -> dict[str, Any]:
    """`schemas/<name>.schema.json`."""
    loaded: dict[str, Any] = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes())
    return loaded


@cache
def _validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator  # takes longer to import than a small check takes to run

    return Draft202012Validator(schema(name))


def violation(name: str, instance: object) -> "ValidationError | None":
    """The most telling way in which `instance` breaks the named schema, if it does."""
    from jsonschema.exceptions import best_match

    error: ValidationError | None = best_match(_validator(name).iter_errors(instance))
    return error
