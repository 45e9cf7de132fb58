"""One root cause is one finding, however many requests show it."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from .model import Finding


class _Fold(Struct):
    first: Finding | None
    """The first that nothing can overturn."""
    requests: set[int]
    is_error: bool
    provisional: list[tuple[Finding, Callable[[], bool]]]


class Folds:
    def __init__(self) -> None:
        self._folds: dict[tuple[str, str], _Fold] = {}

    def add(self, finding: Finding, unless: Callable[[], bool] | None = None) -> None:
        fold = self._folds.setdefault((finding.rule, finding.fault), _Fold(None, set(), False, []))
        if unless:
            fold.provisional.append((finding, unless))
        else:
            fold.first = fold.first or finding
            fold.requests.add(finding.request)
            fold.is_error |= finding.severity == "error"

    def findings(self) -> list[Finding]:
        """In request order. Each is its fault's first occurrence, with the severity of its worst."""
        folded = []
        for fold in self._folds.values():
            standing = [finding for finding, unless in fold.provisional if not unless()]
            standing += [fold.first] if fold.first else []
            if standing:
                first = min(standing, key=lambda finding: finding.request)
                later = fold.requests.union(finding.request for finding in standing) - {first.request}
                is_error = fold.is_error or any(finding.severity == "error" for finding in standing)
                folded.append(replace(first, also=tuple(sorted(later)), severity="error" if is_error else "warning"))
        return sorted(folded, key=lambda finding: finding.request)
