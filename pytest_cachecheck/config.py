"""`[tool.cachecheck]`: one set of settings for the plugin and the command."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct

from .errors import InputError, unknown
from .facts import MODELS, ModelFacts, Prices, canonical_id
from .paths import shortened


class RuleChoices(Struct, frozen=True, rename="kebab"):
    select: tuple[str, ...] | None = None
    """Apply only these rules."""
    ignore: tuple[str, ...] = ()
    """Leave out these rules. The summary counts what they found."""
    severity: dict[str, Literal["error", "warning"]] = {}
    """`"error"` or `"warning"`, by rule."""

    def __post_init__(self) -> None:
        if self.select == ():
            raise ValueError("an empty `select` would turn every rule off; leave it out to keep them all")

    def then(self, later: "RuleChoices") -> "RuleChoices":
        """These choices, refined by more specific ones."""
        select = self.select if later.select is None else later.select
        ignore = tuple(slug for slug in self.ignore if slug not in (later.select or ()))
        return RuleChoices(select, ignore + later.ignore, self.severity | later.severity)

    def allows(self, slug: str) -> bool:
        return slug not in self.ignore and (self.select is None or slug in self.select)

    def named(self) -> Iterator[str]:
        yield from (*(self.select or ()), *self.ignore, *self.severity)


class LogPaths(Struct, frozen=True):
    """`[tool.cachecheck.log]`: dotted paths into each entry of a log in the user's own layout."""

    body: str = ""
    url: str = ""
    time: str = ""
    responded: str = ""
    status: str = ""
    response: str = ""
    session: str = ""
    headers: str = ""
    model: str = ""
    usage: str = ""
    entries: str = ""
    """Not a path: the top-level key under which a JSON or YAML document lists the entries."""


class Settings(RuleChoices, frozen=True, rename="kebab"):
    strict: bool = False
    """As `--strict`: warnings fail too, and the strict conformance cases run."""
    watch: bool = False
    """Watch every test, as `--cachecheck` does. A run that sends nothing passes."""
    check_minimum_size: bool = False
    """Apply the models' minimum sizes inside pytest too, where prompts are usually tiny."""
    per_path: dict[str, RuleChoices] = {}
    """`select`, `ignore` and `severity` by file, folder or pattern, in which `*` matches `/` too. Each table that
    matches applies, in the order written: `select` replaces, `ignore` adds and `severity` overrides."""
    models: dict[str, dict[str, Any]] = {}
    """Facts about models, by name. One spelling of a model covers its others."""
    cassettes: tuple[str, ...] = ()
    """Recordings and their folders. pytest collects them as tests; `check` and `replay` take them if given no path."""
    baseline: str | None = None
    """The file of known findings and costs."""
    max_cost_increase: Annotated[float, msgspec.Meta(ge=0)] | None = None
    """Fail a test or a `run` command that costs more than this many percent over the baseline."""
    cases: tuple[str, ...] = ()
    """Files and folders of your own conformance cases."""
    known_failing: tuple[str, ...] = ()
    """Names and globs of the conformance cases that are expected to fail."""
    never: tuple[str, ...] = ()
    """Kinds of input that the application never has. The suite skips the cases that need one."""
    providers: tuple[str, ...] | None = None
    """Whose models are judged: `"anthropic"`, `"openai"` or, if unset, both. The rest are other traffic."""
    log: LogPaths | None = None
    """Where a log in your own layout keeps each part of an entry."""
    source: str | None = None
    """The pyproject.toml that these came from. Not a setting itself."""

    def judges(self, vendor: str) -> bool:
        return self.providers is None or vendor in self.providers

    def resolve(self, path: str) -> Path:
        """A path from the settings, which is relative to their file."""
        return Path(self.source).parent / path if self.source else Path(path)

    def choices_for(self, file: str) -> RuleChoices:
        choices = RuleChoices(self.select, self.ignore, self.severity)
        if file and self.per_path:
            relative = shortened(Path(file).resolve(), self.resolve("").resolve()).as_posix()
            for pattern, later in self.per_path.items():
                pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/").removesuffix(".") or "*"
                # `**/` also stands for no folder at all.
                spellings = (pattern, f"{pattern}/*", pattern.replace("**/", ""))
                if any(fnmatchcase(relative, spelling) for spelling in spellings):
                    choices = choices.then(later)
        return choices

    def named(self) -> Iterator[str]:
        for choices in (RuleChoices(self.select, self.ignore, self.severity), *self.per_path.values()):
            yield from choices.named()


def load_settings(start: Path | None = None) -> Settings:
    """The settings of the nearest pyproject.toml at or above `start` that has any, within the repository."""
    folder = (start or Path.cwd()).resolve()
    for candidate in (folder, *folder.parents):
        path = candidate / "pyproject.toml"
        if path.is_file() and (table := _table(path)) is not None:
            return parse_settings(table, str(path))
        if (candidate / ".git").exists():
            break
    return Settings()


def _table(path: Path) -> object:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if "cachecheck" not in _letters(text):
            return None
        import tomllib

        tools = tomllib.loads(text).get("tool", {})
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the settings, which must be UTF-8 TOML: {error}", str(path)) from None
    names = [name for name in tools if "cachecheck" in _letters(name)] if isinstance(tools, dict) else []
    for name in names:
        if name != "cachecheck":
            raise InputError(f"settings belong in [tool.cachecheck], not [tool.{name}]", str(path))
    return tools["cachecheck"] if names else None


def _letters(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")


def parse_settings(table: Any, source: str | None = None) -> Settings:
    """Settings from a `[tool.cachecheck]` table. Rule names are left to `check_rule_names`, which knows them."""
    try:
        _refuse_unknown(table, set(Settings.__struct_encode_fields__) - {"source"})
        settings = msgspec.convert(table, Settings)
        if settings.providers == ():
            raise ValueError("an empty `providers` would leave nothing to check; leave it out to keep them all")
        _refuse_unknown(table.get("log"), LogPaths.__struct_fields__)
        for choices in table.get("per-path", {}).values():
            _refuse_unknown(choices, RuleChoices.__struct_encode_fields__)
        models = {name: _model_overrides(facts) for name, facts in settings.models.items()}
    except (ValueError, msgspec.ValidationError) as error:
        hint = (
            "; a severity is `error` or `warning`, and `ignore` turns a rule off" if "severity[" in str(error) else ""
        )
        raise InputError(f"[tool.cachecheck]: {error}{hint}", source) from None
    return msgspec.structs.replace(settings, models=models, source=source)


def _model_overrides(table: dict[str, Any]) -> dict[str, Any]:
    facts = _snake_case(table, {*ModelFacts.__struct_fields__, "like"} - {"id"})
    for key in facts.keys() & {"prices", "long_prices"}:
        if isinstance(facts[key], dict):
            facts[key] = _snake_case(facts[key], Prices.__struct_fields__)
    if "like" in facts and not (isinstance(facts["like"], str) and canonical_id(facts["like"]) in MODELS):
        raise ValueError(unknown("model", str(facts["like"]), MODELS))
    msgspec.convert({key: value for key, value in facts.items() if key != "like"} | {"id": ""}, ModelFacts)
    return facts


def _snake_case(table: dict[str, Any], fields: Iterable[str]) -> dict[str, Any]:
    _refuse_unknown(table, [name.replace("_", "-") for name in fields])
    return {key.replace("-", "_"): value for key, value in table.items()}


def _refuse_unknown(table: object, known: Collection[str]) -> None:
    for key in table if isinstance(table, dict) else ():
        if key not in known:
            raise ValueError(unknown("key", key, known))
