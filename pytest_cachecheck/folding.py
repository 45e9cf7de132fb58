"""One root cause is one finding, however many requests show it."""

from collections import defaultdict, deque
from collections.abc import Callable

from msgspec.structs import replace

from .model import Finding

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
