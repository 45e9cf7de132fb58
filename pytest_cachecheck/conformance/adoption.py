"""From a run's failures to the settings that would let it pass, and to the settings that it has outgrown."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import filter as matching

from msgspec import Struct

from ..words import count


class CaseOutcome(Struct, frozen=True):
    """How one case went, as plain data that can leave an xdist worker."""

    name: str
    outcome: str
    """As the summary counts it: `known-failing` is one."""
    unusual: list[str] = []
    """The unusual input that the case needs."""
    cause: str = ""
    """Equal for the failures that one change to the builder is likely to mend."""

    @property
    def failed(self) -> bool:
        return self.outcome in ("wrong", "errored")


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def now_passes(pattern: str) -> str:
    if is_glob(pattern):
        return f"{pattern} is listed as known-failing, but all its cases pass now: take it off the list"
    return f"case {pattern} is listed as known-failing, but passes now: take it off the list"


def is_outgrown(pattern: str, outcomes: Iterable[CaseOutcome], names: Iterable[str]) -> bool:
    """Whether all the pattern's cases among `names`, those of a full run, have run, and none has failed."""
    ran = [it for it in outcomes if matching([it.name], pattern)]
    is_complete = set(matching(names, pattern)) <= {it.name for it in ran}
    return is_complete and {it.outcome for it in ran} - {"skipped"} == {"passed"}


def advice(
    outcomes: Sequence[CaseOutcome], never: Collection[str], known_failing: Collection[str], *, is_full_run: bool
) -> list[str]:
    """Lines for `[tool.cachecheck]` that keep the present settings and cover every failure."""
    if is_full_run and not any(it.outcome == "passed" for it in outcomes):
        return []  # there would be nothing left to check
    failed = [it for it in outcomes if it.failed]
    # Ruling input out would only hide a fault that ordinary input shows too.
    ordinary_causes = {it.cause for it in failed if not it.unusual}
    kinds = _fewest_kinds([it for it in failed if it.cause not in ordinary_causes])
    left = [it for it in outcomes if it.outcome != "skipped" and set(kinds).isdisjoint(it.unusual)]
    rest = [it.name for it in left if it.failed]
    lines = []
    if kinds:
        covered = count(len(failed) - len(rest), "failing case")
        lines.append(f"never = {json.dumps([*never, *kinds])}  # {covered}, if your application has no such input")
    if rest:
        passing = [it.name for it in left if it.outcome == "passed"]
        patterns = [*known_failing, *(_patterns(rest, passing) if is_full_run else rest)]
        lines.append(f"known-failing = {json.dumps(patterns)}  # {count(len(rest), 'case')}, until you mend them")
    return ["to adopt the suite as things stand, put in [tool.cachecheck]:", *lines] if lines else []


def _fewest_kinds(failures: list[CaseOutcome]) -> list[str]:
    kinds: list[str] = []
    while failures:
        # A case that needs only one kind leaves no choice.
        fewest = min(len(it.unusual) for it in failures)
        needed = Counter(kind for it in failures if len(it.unusual) == fewest for kind in it.unusual)
        kinds.append(needed.most_common(1)[0][0])
        failures = [it for it in failures if kinds[-1] not in it.unusual]
    return kinds


def _patterns(failing: list[str], passing: list[str]) -> list[str]:
    """A glob stands for several names only where it would hide no case that passes today."""

    def widest(name: str) -> str:
        safe = (glob for glob in _globs_for(name) if not matching(passing, glob) and len(matching(failing, glob)) > 1)
        return next(safe, name)

    return list(dict.fromkeys(map(widest, failing)))


def _globs_for(name: str) -> Iterator[str]:
    return (f"{name[: position + 1]}*" for position, letter in enumerate(name) if letter == "-")
