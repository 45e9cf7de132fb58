"""A file for each rule. The file's name is the rule's slug, and its docstring is the rule's documentation.

A rule sees Prompts, never a file format or a dialect's spelling, and knows of no other rule. Its module defines:

- `EFFECT`: `"rejected"` or `"miss"`;
- `check(turn)`, which yields a Finding or a `Refusal` for what the provider refuses, and a `Loss` for what costs money;
- `NEEDS`: the situations in which to call it. A healthy request is in none;
- `check_row(row)`, optionally: the same for a call that the log shows only by its usage;
- `TAGS`, optionally: the kinds of rule that it is among, of those in `Tag`;
- `ONCE_A_RUN`, optionally: people see one entry for all of its findings.
"""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct

from ..errors import InputError, unknown
from ..model import Effect, Finding
from ._raised import Grounds, Loss, Refusal
from ._row import Row
from ._situations import Situation, situations_of
from ._turn import Mode, Turn

__all__ = [
    "ROW_RULES",
    "RULES",
    "Grounds",
    "Loss",
    "Mode",
    "Refusal",
    "Row",
    "Rule",
    "Turn",
    "rule_named",
    "rules_for",
    "situations_of",
    "tagged",
]

Tag: TypeAlias = Literal["prefix", "unmarked", "placement", "content"]
"""`prefix`: what was sent before has changed. `unmarked`: the last marker stops short. `placement`: a builder can
avoid it whatever markers its input has. `content`: a refusal that is not about markers."""


class Rule(Struct, frozen=True):
    slug: str
    effect: Effect
    doc: str
    check: Callable[[Turn], Iterable[Finding | Refusal | Loss]] | None
    """None for a rule that only an entry point can apply."""
    check_row: Callable[[Row], Iterable[Loss]] | None
    needs: frozenset[Situation]
    tags: frozenset[Tag]
    once_a_run: bool

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]


def _load(name: str) -> Rule:
    module = vars(import_module(f"{__name__}.{name}"))
    doc = (module["__doc__"] or "").strip()
    needs, tags = (frozenset(module.get(key, ())) for key in ("NEEDS", "TAGS"))
    checks = module.get("check"), module.get("check_row")
    return Rule(name.replace("_", "-"), module["EFFECT"], doc, *checks, needs, tags, "ONCE_A_RUN" in module)


_NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
RULES = {rule.slug: rule for rule in map(_load, _NAMES)}
ROW_RULES = [rule for rule in RULES.values() if rule.check_row]


@cache
def rules_for(situations: tuple[Situation, ...]) -> list[Rule]:
    return [rule for rule in RULES.values() if not rule.needs.isdisjoint(situations)]


@cache
def tagged(tag: Tag) -> tuple[str, ...]:
    return tuple(slug for slug, rule in RULES.items() if tag in rule.tags)


def rule_named(slug: str, source: str | None = None) -> Rule:
    if slug not in RULES:
        raise InputError(unknown("rule", slug, RULES), source)
    return RULES[slug]
