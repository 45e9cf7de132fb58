"""A file for each rule. The file's name is the rule's slug, and its docstring is the rule's documentation.

A rule sees Prompts, never a file format or a dialect's spelling. Its module defines:

- `EFFECT`: `"rejected"` or `"miss"`;
- `check(turn)`, which yields Findings, or PendingFindings for those that later requests can overturn;
- `NEEDS`: the situations, of those in `Situation`, in which to call it. A healthy request is in none;
- `TAGS`, optionally: the kinds of rule that it is among, of those in `Tag`;
- `YIELDS_TO`, optionally: the rules that name the root cause when they fire on the same request;
- `PART_OF`, optionally: the rules whose fix mends this too. Its loss joins theirs if they fire for the same agent;
- `ONCE_A_RUN`, optionally: people see one entry for all of its findings.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct

from ..errors import InputError, unknown
from ..model import Effect, Finding
from ._turn import Mode, PendingFinding, Turn

__all__ = ["RULES", "Mode", "PendingFinding", "Rule", "Situation", "Turn", "rule_named", "tagged"]

Situation: TypeAlias = Literal[
    "flaws", "markers", "change", "unread", "opening", "evidence", "short", "answer", "trailing", "any_size"
]
"""`markers`: one is unusual. `unread`: it pays for something that was sent before. `opening`: it has no parent, and
large new blocks. `evidence`: its response or route casts doubt on a hit. `short`: a marker may be under the minimum.
`answer`: it replays thinking, or a response for which the provider ran tools. `trailing`: a part of
it is placed behind every breakpoint."""

Tag: TypeAlias = Literal["prefix", "unmarked", "placement", "content"]
"""`prefix`: what was sent before has changed. `unmarked`: the last marker stops short. `placement`: a builder can
avoid it whatever markers its input has. `content`: a refusal that is not about markers."""


class Rule(Struct, frozen=True):
    slug: str
    effect: Effect
    doc: str
    check: Callable[[Turn], Iterable[Finding | PendingFinding]] | None
    """None for a rule that only an entry point can apply."""
    needs: frozenset[Situation]
    tags: frozenset[Tag]
    yields_to: frozenset[str]
    part_of: tuple[str, ...]
    once_a_run: bool

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]


def _load(name: str) -> Rule:
    module = vars(import_module(f"{__name__}.{name}"))
    doc = (module["__doc__"] or "").strip()
    needs, tags, yields_to = (frozenset(module.get(key, ())) for key in ("NEEDS", "TAGS", "YIELDS_TO"))
    slug, check = name.replace("_", "-"), module.get("check")
    return Rule(
        slug, module["EFFECT"], doc, check, needs, tags, yields_to, module.get("PART_OF", ()), "ONCE_A_RUN" in module
    )


_NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
RULES = {rule.slug: rule for rule in map(_load, _NAMES)}


def tagged(tag: Tag) -> tuple[str, ...]:
    return tuple(slug for slug, rule in RULES.items() if tag in rule.tags)


def rule_named(slug: str, source: str | None = None) -> Rule:
    if slug not in RULES:
        raise InputError(unknown("rule", slug, RULES), source)
    return RULES[slug]
