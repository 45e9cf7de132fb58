"""A price is the fall in the bill when the fault is gone, however many faults meet in one agent."""

import json
import random
from collections import Counter
from itertools import combinations

import pytest

from pytest_cachecheck.cli import main
from tests.faults.services import PLATFORMS, RULE_OF, Service

# Each pair edits the same place in two ways, so that no traffic has one of them mended and the other as it was.
_ALTERNATIVES = [
    {"window", "restamped history"},
    {"reminder marked", "history unmarked"},
    {"name first", "system unmarked"},
    {"name first", "clock"},
]


def _services():
    for name, platform in PLATFORMS.items():
        sets = [
            [it for it in combinations(platform.faults, size) if not any(pair <= set(it) for pair in _ALTERNATIVES)]
            for size in (1, 2, 3)
        ]
        rng = random.Random(name)
        chosen = [
            it for same_size in sets for it in rng.sample(same_size, min(len(same_size), 24 if name == "api" else 5))
        ]
        for seed, faults in enumerate(chosen):
            for with_usage in (False, True):
                service = Service(platform, seed, frozenset(faults), with_usage)
                yield pytest.param(service, id="-".join([name, *faults, "usage" * with_usage]).rstrip("-"))


every_service = pytest.mark.parametrize("service", list(_services()))


@pytest.fixture
def replayed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(service, faults):
        main(["replay", "--format", "json", service.save(faults)])
        return json.loads(capsys.readouterr().out)

    return run


def _in_rows(result, *kinds):
    return sum(row["dollars"] for row in result["account"] if row["kind"] in kinds)


@every_service
def test_each_price_is_the_fall_in_the_bill(service, replayed):
    left = [fault for fault in RULE_OF if fault in service.designed]
    result, whole = replayed(service, left), service.bill(left)
    prices = Counter()
    for row in result["account"]:
        prices[row["rule"]] += row["dollars"] * (row["kind"] == "fix")
    bill = whole
    while left:
        mended = [left.pop(0)]
        if bill - service.bill(left) < 0.01 * whole:  # it saves nothing until a later fix, and they share one price
            mended, left = mended + left, []
        fall = bill - service.bill(left)
        promised = sum(prices[RULE_OF[fault]] for fault in mended)
        assert promised == pytest.approx(max(fall, 0), rel=0.05, abs=0.005 * whole), prices
        bill -= fall
    assert _in_rows(result, "necessary", "one-off") == pytest.approx(bill, abs=0.03 * whole)
    assert abs(_in_rows(result, "unexplained")) < 0.02 * whole


@every_service
def test_the_repaired_traffic_has_no_finding(service, replayed):
    result = replayed(service, ())
    assert result["findings"] == []
    assert _in_rows(result, "necessary", "one-off") == pytest.approx(service.bill(()), rel=0.03)
