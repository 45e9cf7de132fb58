"""Files in the format of schemas/case.schema.json."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..bundled import violation
from ..errors import InputError
from ..jsonio import loads
from ..model import readable
from ..model.pointer import step
from .builder import Json

VERSION = 1
REQUIRED_FIELDS = {"model": "claude-sonnet-5", "max_tokens": 1024}
_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')


def files_at(path: Path) -> list[Path]:
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    if not files:
        raise InputError("this folder holds no case file (*.json)", str(path))
    return files


def read(path: Path, *, validate: bool = True) -> Iterator[Json]:
    """The fields of each case, with the defaults filled in, and its `file` and `line`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = loads(text)
    except OSError as error:
        raise InputError(f"cannot read the cases: {error.strerror}", str(path)) from None
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", type(error).__name__)
        raise InputError(f"a case file must be UTF-8 JSON: {why}", str(path), getattr(error, "lineno", None)) from None
    lines = _lines_by_name(text)
    if validate:
        _validate(document, str(path), lines)
    for fields in document["cases"]:
        request = REQUIRED_FIELDS | document.get("defaults", {}) | fields["request"]
        request = {key: value for key, value in request.items() if value is not None}
        yield fields | {"request": request, "file": str(path), "line": lines.get(fields["name"])}


def write(path: Path, case: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": VERSION, "cases": [case]}, indent=2) + "\n", encoding="utf-8")


def _lines_by_name(text: str) -> dict[str, int]:
    numbered = enumerate(text.split("\n"), 1)
    return {name: number for number, line in numbered if '"name"' in line for name in _NAME.findall(line)}


def _validate(document: Any, file: str, lines: dict[str, int]) -> None:
    if isinstance(document, dict) and document.get("version", VERSION) != VERSION:
        raise InputError(f"this release reads only version {VERSION} of the case format", file)
    error = violation("case", document)
    if error is None:
        return
    path = list(error.absolute_path)
    case = document["cases"][path[1]] if len(path) > 1 and path[0] == "cases" else None
    line = lines.get(str(case.get("name"))) if isinstance(case, dict) else None
    # These two messages name only keys. The others quote the value, which may be a prompt.
    names_keys = error.validator in ("required", "additionalProperties")
    what = error.message if names_keys else f"expected {error.validator} {error.validator_value!r}"
    raise InputError(f"not a valid case file: {readable(''.join(map(step, path))) or 'top level'}: {what}", file, line)
