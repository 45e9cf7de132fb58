"""Cases: the inputs that a builder is given, and how users choose among them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace
from xxhash import xxh32_hexdigest

from ..builders.raw import raw_blocks
from ..bundled import ROOT, violation
from ..config import Settings
from ..drafts import draft_of
from ..errors import InputError, unknown
from ..jsonio import Json, dumps, loads
from ..model import readable
from ..model.pointer import step

VERSION = 1
REQUIRED_FIELDS = {"model": "claude-sonnet-5", "max_tokens": 1024}
_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')
BUNDLED = ROOT / "cassettes" / "cases"
# Plainest first, so that the first failure shown is the easiest to understand.
_TOPICS = ("final", "unmarkable", "malformed", "limit", "content", "turns", "model", "gateway")


class Case(Struct, frozen=True, omit_defaults=True, kw_only=True):
    name: str
    about: str = ""
    strict: bool = False
    gateway: bool = False
    """The case is sent only to a gateway."""
    models: list[str] = []
    """The case is about the model's name. A file may list several, and each is loaded as a case of its own."""
    restart: bool = False
    pause: float = 97
    """Long enough to change a clock that shows minutes, and well within the shortest lifetime of an entry."""
    request: Json
    turns: list[list[Json]] = []
    file: str = ""
    line: int | None = None

    def requests(self) -> Iterator[Json]:
        """One for each turn. They share parts with the case, so they must not be edited."""
        messages = self.request["messages"]
        yield self.request
        for added in self.turns:
            messages = messages + added
            yield self.request | {"messages": messages}

    @property
    def has_raw_blocks(self) -> bool:
        return any(map(raw_blocks, (self.request["messages"], *self.turns)))


def load_suite(settings: Settings, paths: Iterable[str] = ()) -> list[Case]:
    """The bundled cases, then those that the settings and `paths` name. Strict ones are included."""
    places = [*map(settings.resolve, settings.cases), *map(Path, paths)]
    files = {file.resolve(): file for path in places for file in _files_at(path)}
    own = [Case(**fields) for file in files.values() for fields in _read(file)]
    cases: dict[str, Case] = {}
    for case in (*_bundled(), *own):
        if earlier := cases.get(case.name):
            raise InputError(f"a case in {earlier.file} is already named {case.name!r}", case.file, case.line)
        cases[case.name] = case
    return list(cases.values())


def named(patterns: Iterable[str], cases: Sequence[Case]) -> set[str]:
    """The names that match. A pattern that matches none is a mistake."""
    names, found = [case.name for case in cases], set()
    for pattern in patterns:
        matches = {name for name in names if fnmatchcase(name, pattern)}
        if not matches:
            hint = unknown("case", pattern, names)
            raise InputError(hint if "did you mean" in hint else f"no case matches {pattern!r}; see `conform --list`")
        found |= matches
    return found


def select(cases: Sequence[Case], *, strict: bool, only: Sequence[str] = (), gateway: bool = False) -> list[Case]:
    """`only` holds names, globs, or parts of names. A strict case that it names in full runs without `strict`."""
    cases = [case for case in cases if gateway or not case.gateway]
    names = {case.name for case in cases}
    patterns = [word if word in names or not any(word in name for name in names) else f"*{word}*" for word in only]
    chosen = named(patterns, cases) if only else names
    return [case for case in cases if case.name in chosen and (strict or not case.strict or case.name in only)]


def save(case: Case, folder: Path) -> Case:
    """Write a file for the case. Both are named for its content, so that no other case is overwritten."""
    fields = to_builtins(replace(case, name="", file="", line=None))
    name = f"{case.name}-{xxh32_hexdigest(dumps(fields))}"
    path = folder / f"{name}.json"
    document = {"version": VERSION, "cases": [fields | {"name": name}]}
    with draft_of(path) as draft:
        draft.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
    return replace(case, name=name, file=str(path))


@cache
def _bundled() -> list[Case]:
    # The project's tests lint these, which saves every run the time that validation takes.
    files = (BUNDLED / f"{topic}.json" for topic in _TOPICS)
    return [Case(**fields) for file in files for fields in _read(file, validate=False)]


def _files_at(path: Path) -> list[Path]:
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    if not files:
        raise InputError("this folder holds no case file (*.json)", str(path))
    return files


def _read(path: Path, *, validate: bool = True) -> Iterator[Json]:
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
        case = fields | {"request": request, "file": str(path), "line": lines.get(fields["name"])}
        yield from [_for_model(case, model) for model in case.get("models", ())] or [case]


def _for_model(case: Json, model: str) -> Json:
    name = "-".join([case["name"], *re.findall(r"[A-Za-z0-9_.]+", model)])
    return case | {"name": name, "models": [model], "request": case["request"] | {"model": model}}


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
