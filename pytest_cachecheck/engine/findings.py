"""Runs the rules on a request, keeps what the settings allow, and folds one root cause into one finding."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ..config import RuleChoices
from ..conversations.changes import Change
from ..model import Finding
from ..model.pointer import keys, readable, split_at_user_data
from ..rules import RULES, PendingFinding, Rule, Turn

_MOST_PROVISIONAL = 1024


class _Fold:
    def __init__(self) -> None:
        self.first: Finding | None = None
        self.requests: set[int] = set()
        self.is_error = False
        self.provisional: deque[tuple[Finding, Callable[[], bool]]] = deque()

    def add(self, finding: Finding) -> None:
        if self.first is None or finding.request < self.first.request:
            self.first = finding
        self.requests.add(finding.request)
        self.is_error |= finding.severity == "error"

    def add_provisional(self, finding: Finding, unless: Callable[[], bool]) -> None:
        self.provisional.append((finding, unless))
        if len(self.provisional) > _MOST_PROVISIONAL:  # the oldest has had its chance to be overturned
            oldest, is_overturned = self.provisional.popleft()
            if not is_overturned():
                self.add(oldest)

    def folded(self) -> Finding | None:
        """The first occurrence, with the severity of the worst."""
        standing = [finding for finding, unless in self.provisional if not unless()]
        first = min(filter(None, [self.first, *standing]), key=lambda finding: finding.request, default=None)
        if first is None:
            return None
        later = self.requests.union(finding.request for finding in standing) - {first.request}
        is_error = self.is_error or any(finding.severity == "error" for finding in standing)
        return replace(first, also=tuple(sorted(later)), severity="error" if is_error else "warning")


class Folds:
    def __init__(self) -> None:
        self._folds: defaultdict[tuple[str, str], _Fold] = defaultdict(_Fold)

    def add(self, finding: Finding, unless: Callable[[], bool] | None = None) -> None:
        fold = self._folds[finding.rule, finding.fault]
        if unless:
            fold.add_provisional(finding, unless)
        else:
            fold.add(finding)

    def findings(self) -> list[Finding]:
        """In request order."""
        folded = filter(None, (fold.folded() for fold in self._folds.values()))
        return sorted(folded, key=lambda finding: finding.request)


_CHECKS = [(rule, rule.check) for rule in RULES.values() if rule.check]
# Keyed by (has flaws, has a change). Most requests have neither, and meet fewer rules.
_CHECKS_FOR = {
    (flaws, change): [it for it in _CHECKS if {None: True, "flaws": flaws, "change": change}[it[0].needs]]
    for flaws in (False, True)
    for change in (False, True)
}


def choose(choices: RuleChoices, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Apply `select`, `ignore` and `severity`: the findings to report, and those to count as ignored."""
    allowed = (finding for finding in findings if choices.allows(finding.rule))
    chosen = [replace(it, severity=choices.severity[it.rule]) if it.rule in choices.severity else it for it in allowed]
    return chosen, [finding for finding in findings if finding.rule in choices.ignore]


class RuleRunner:
    def __init__(self, choices: RuleChoices, file: str) -> None:
        self._choices = choices
        self._file = file
        self.found = Folds()
        self.ignored = Folds()

    def run(self, turn: Turn, changes: list[Change]) -> None:
        """Fill in the turn's findings and rejections. `changes` starts with the turn's own."""
        checks = _CHECKS_FOR[bool(turn.prompt.flaws), bool(changes)]
        raised = [(rule, pending) for rule, check in checks for pending in check(turn)]
        if len(changes) > 1:
            raised += self._behind_the_first(turn, changes)
        if raised:
            self._keep(turn, [self._placed(turn, rule, pending) for rule, pending in raised])

    def _behind_the_first(self, turn: Turn, changes: list[Change]) -> Iterator[tuple[Rule, Finding | PendingFinding]]:
        """Changes that begin together have one cause, which the first names. An old or meant one must hide nothing."""
        old = turn.parent.changed if turn.parent else {}
        first, *later = changes
        # A new model brings other changes with it, so those are meant too.
        is_meant = first.part != "model" and not self._choices.allows(f"{first.part}-changed")
        new = next((change for change in later if change.part not in old), None)
        if new and (is_meant or first.part in old):
            behind = replace(turn, change=new)
            yield from (
                (rule, pending) for rule, check in _CHECKS if rule.needs == "change" for pending in check(behind)
            )

    def _placed(self, turn: Turn, rule: Rule, raised: Finding | PendingFinding) -> PendingFinding:
        pending = raised if isinstance(raised, PendingFinding) else PendingFinding(raised)
        place = pending.about or turn.exchange
        finding = replace(
            _publishable(pending.finding),
            rule=rule.slug,
            effect=pending.effect or rule.effect,
            file=self._file,
            request=place.request,
            line=place.line,
            origin=place.origin,
        )
        return replace(pending, finding=finding)

    def _keep(self, turn: Turn, raised: list[PendingFinding]) -> None:
        distinct: dict[tuple[str, str], PendingFinding] = {}
        for pending in raised:
            distinct.setdefault((pending.finding.rule, pending.finding.fault), pending)
        allowed = [pending.finding for pending in distinct.values() if self._choices.allows(pending.finding.rule)]
        for pending in distinct.values():
            finding = pending.finding
            if (finding.effect, finding.severity) == ("rejected", "error") and not (
                pending.unless and pending.unless()
            ):
                turn.rejections += (finding,)
            if any(_explains(cause, finding) for cause in (pending.about.findings if pending.about else allowed)):
                continue
            chosen, ignored = choose(self._choices, [finding])
            turn.findings += tuple(chosen)
            for it in chosen:
                self.found.add(it, pending.unless)
            for it in ignored:
                self.ignored.add(it, pending.unless)


def _publishable(finding: Finding) -> Finding:
    """What its pointer says of the user's data moves to the quotes, which only terminals show."""
    public, private = split_at_user_data(finding.pointer)
    if not private:
        return finding
    return replace(finding, pointer=public, character=None, quotes=(("within", readable(private)), *finding.quotes))


def _explains(cause: Finding, symptom: Finding) -> bool:
    """Whether one finding can stand in for another about the same request, without a failure being lost."""
    if cause.rule not in RULES[symptom.rule].yields_to or (cause.severity, symptom.severity) == ("warning", "error"):
        return False
    # A refused marker explains a missing one only where it was meant to be.
    is_refused_marker = cause.effect == "rejected" and symptom.effect == "miss" and cause.reason is None
    return not is_refused_marker or keys(cause.pointer)[:2] == keys(symptom.pointer)[:2]
