"""`max-cost-increase`: measures what each test sends, and fails the test if that costs more than in the baseline."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import msgspec
import pytest
from msgspec import Struct

from ..capture.calls import WatchedCall
from ..capture.judging import billed_prompts
from ..costs.comparison import CostChange, cost_change
from ..costs.footprint import Footprint
from ..engine.meter import Meter
from ..render.costs import cost_extras
from .baseline import baseline_of, name_of
from .markers import read_markers
from .settings import settings_of
from .verdict import fail_with
from .watching import watch_test

if TYPE_CHECKING:
    from ..provider.server import CacheServer

UPDATE = "pytest --cachecheck-update-baseline"
SHARED_FIXTURE = "::fixture "
COLLECTED = "cachecheck_collected"
_TEST = pytest.StashKey["_MeteredTest"]()


class Priced(Struct):
    """One test or shared fixture. It rides on the test's last report, which is how it leaves an xdist worker."""

    name: str
    footprint: Footprint | None
    """None if it was cut short, and so says nothing about what the baseline should hold."""
    change: CostChange | None
    is_random: bool = False
    """The test sends Hypothesis's examples, which are others in each run, and so it has no cost."""

    def cut_short(self) -> "Priced":
        """A fall may be only the cut."""
        return Priced(self.name, None, self.change if self.change and self.change.exceeds(0) else None)


def meter_server(item: pytest.Item, server: "CacheServer") -> None:
    """Take this server's requests from the server, which also sees subprocesses and knows how the test moved time."""
    if test := item.stash.get(_TEST, None):
        test.servers.append(server)
        server.request_log.meter = test.meter


class _MeteredTest:
    def __init__(self, item: pytest.Item) -> None:
        self.traffic = watch_test(item).traffic
        self.meter = Meter()
        self.servers: list[CacheServer] = []
        self.shared_fixtures: dict[str, set[WatchedCall]] = {}
        """What each sent while it was set up. The test that happens to come first must not pay for that."""
        self.priced: list[Priced] = []

    def own_calls(self) -> set[WatchedCall]:
        ports = [f":{server.port}/" for server in self.servers]
        unserved = {call for call in self.traffic.calls.copy() if not any(port in call.url for port in ports)}
        return unserved.difference(*self.shared_fixtures.values())


class Metering:
    """The hooks of the process that runs the tests."""

    def __init__(self, config: pytest.Config) -> None:
        if (baseline := baseline_of(config)) is None:
            raise pytest.UsageError('`max-cost-increase` needs `baseline = "FILE"` in [tool.cachecheck]')
        self.baseline = baseline
        self._settings = settings_of(config)
        is_updating = config.option.cachecheck_update_baseline
        self.limit = None if is_updating else self._settings.max_cost_increase
        self.collected: set[str] = set()
        """For an update: every test in the files that were collected, deselected or not."""
        collects_whole_files = not (config.getoption("lf", False) or any("::" in arg for arg in config.args))
        self._notes_collected = is_updating and collects_whole_files
        self._test: _MeteredTest | None = None

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if self._notes_collected:
            self.collected.add(self.baseline.spell(name_of(item)))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        getattr(session.config, "workeroutput", {})[COLLECTED] = sorted(self.collected)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if hasattr(item, "fixturenames"):
            self._test = item.stash[_TEST] = _MeteredTest(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, request: Any) -> Generator[None, object, object]:
        if request.scope == "function" or (test := self._test) is None:
            return (yield)
        earlier = set(test.traffic.calls)
        value = yield
        if calls := set(test.traffic.calls).difference(earlier, *test.shared_fixtures.values()):
            parameter = f"[{request.param_index}]" if hasattr(request, "param") else ""
            name = f"{name_of(request.node)}{SHARED_FIXTURE}{request.fixturename}{parameter}"
            test.shared_fixtures[self.baseline.spell(name)] = calls
        return value

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if (test := item.stash.get(_TEST, None)) is None:
            return (yield)
        try:
            result = yield
        finally:
            test.priced = self._price(item, test)
        if over := [it.change for it in test.priced if it.change and it.change.exceeds(self.limit)]:
            extras = cost_extras(over, self.limit, noun="test", update=UPDATE)
            if scenario := getattr(item, "funcargs", {}).get("cache_scenario"):
                scenario.notes.grew_dearer()
            fail_with("\n".join((*extras.failures, "", extras.text)))
        return result

    def _price(self, item: pytest.Item, test: _MeteredTest) -> list[Priced]:
        calls, name = test.traffic.calls.copy(), self.baseline.spell(name_of(item))
        is_ignored = "cost-increase" in (*self._settings.choices_for(str(item.path)).ignore, *read_markers(item).ignore)
        is_random = hasattr(getattr(item, "obj", None), "hypothesis") or any(call.example for call in calls)
        if is_ignored or is_random:
            return [Priced(name, Footprint(), None, is_random=bool(calls or test.servers) and not is_ignored)]
        minimums = self._settings.check_minimum_size

        def priced(name: str, meter: Meter, calls: set[WatchedCall], minimums: bool) -> Priced:
            for prompt in billed_prompts(test.traffic, calls, self._settings):
                meter.add(prompt)
            known = self.baseline.costs.get(name)
            footprint = meter.footprint(known, minimum_sizes=minimums)
            return Priced(name, footprint, cost_change(name, known, footprint, self._settings) if known else None)

        return [
            priced(name, test.meter, test.own_calls(), minimums or any(it.minimum_sizes for it in test.servers)),
            *(priced(name, Meter(), calls, minimums) for name, calls in test.shared_fixtures.items()),
        ]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if test := item.stash.get(_TEST, None):
            if report.when == "call" and not report.passed:
                test.priced = [priced.cut_short() for priced in test.priced]
            elif report.when == "teardown":
                self._test = None
                del item.stash[_TEST]
                vars(report)["cachecheck_costs"] = msgspec.to_builtins(test.priced)
        return report
