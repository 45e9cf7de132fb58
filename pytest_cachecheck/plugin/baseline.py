"""The baseline, for tests. An entry's `file` is a test's, with `::` and the test's name after it."""

from collections.abc import Iterable
from pathlib import Path

import pytest
from msgspec import Struct
from msgspec.structs import replace

from ..config import RuleChoices, Settings
from ..engine.baseline import Baseline
from ..errors import InputError
from ..model import Finding, Report, RequestRecord
from ..rules import RULES
from .settings import settings_of

_BASELINE = pytest.StashKey[Baseline]()


class Observed(Struct):
    """What the baseline needs to know of one test. It quotes no prompt, so it can leave an xdist worker."""

    name: str
    findings: list[Finding]
    looked_for: list[str]
    """The rules whose silence shows that a fault is gone. A test that was cut short has none."""


def baseline_of(config: pytest.Config) -> Baseline | None:
    """Loaded on first use. One that cannot be used is a usage error."""
    settings, updating = settings_of(config), config.option.cachecheck_update_baseline
    if not settings.baseline:
        if updating:
            raise pytest.UsageError('--cachecheck-update-baseline needs `baseline = "FILE"` in [tool.cachecheck]')
        return None
    if _BASELINE not in config.stash:
        path = settings.resolve(settings.baseline)
        if not (updating or path.exists()):
            raise pytest.UsageError(f"{path}: no such baseline; `pytest --cachecheck-update-baseline` creates it")
        try:
            config.stash[_BASELINE] = Baseline.load(path, missing_ok=updating)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
    return config.stash[_BASELINE]


def name_of(node: pytest.Item | pytest.Collector) -> str:
    """The node's path, classes and own name. Its id would not do, since xdist may add a group's name to that."""
    names = (it.name for it in node.listchain() if isinstance(it, pytest.Class | pytest.Item))
    # A parameter may hold slashes, which would be taken for folders.
    escaped = [name.replace("/", "%2F").replace("\\", "%5C") for name in names]
    return "::".join([str(node.path) if escaped or node.path.is_file() else f"{node.path}/.", *escaped])


class Admissions:
    """What the baseline admits of one test's findings, and what it should remember of them."""

    def __init__(self, item: pytest.Item, part: str = "") -> None:
        """`part` names a verdict within the test that is kept apart from the watcher's. Raises pytest.UsageError."""
        self._baseline = baseline_of(item.config)
        self._is_updating = item.config.option.cachecheck_update_baseline
        self._name = "::".join(filter(None, (name_of(item), part)))
        self._found: dict[tuple[str, str, str], Finding] = {}
        self.count = 0
        """How many findings of the latest report it admitted."""

    def without_admitted(self, report: Report) -> Report:
        """An update admits every finding."""
        if self._baseline is None:
            return report
        named = [replace(finding, file=self._name, quotes=(), details=(), clue=None) for finding in report.findings]
        for finding in named:
            # A test may be judged more than once, and each of those verdicts has to pass.
            key = finding.rule, finding.fault, finding.agent
            self._found[key] = min(finding, self._found.get(key, finding), key=Finding.rank)
        new = [] if self._is_updating else self._baseline.admit(Report(findings=named)).findings
        self.count = len(named) - len(new)
        return replace(report, findings=[it for it, alias in zip(report.findings, named, strict=True) if alias in new])

    def observed(self, settings: Settings, *, whole: bool) -> Observed | None:
        """`whole`: the test sent requests and ran to its end."""
        if self._baseline is None:
            return None
        choices = settings.then(RuleChoices(ignore=() if settings.check_minimum_size else ("too-short-to-cache",)))
        return Observed(self._name, list(self._found.values()), list(filter(choices.allows, RULES)) if whole else [])


def settle(config: pytest.Config, tests: Iterable[Observed]) -> list[str]:
    """Update the baseline if that was asked for, and give the notes for the summary. Raises InputError."""
    if (baseline := baseline_of(config)) is None:
        return []
    report, looked_for, file = Report(), {}, settings_of(config).baseline
    for test in tests:
        report.findings += test.findings
        report.requests.append(RequestRecord(test.name, 0, None, "", 0, None))
        looked_for[Path(test.name).resolve()] = test.looked_for
    stale = baseline.stale(report, [], lambda name, rule: rule in looked_for.get(Path(name).resolve(), ()))
    if not config.option.cachecheck_update_baseline:
        return [f"{entry.as_stale_in(file)}; --cachecheck-update-baseline removes it" for entry in stale]
    added = len(baseline.admit(report).findings)
    baseline.updated(report, stale).save()
    return [f"updated {file}: {added:,} added, {len(stale):,} removed"]
