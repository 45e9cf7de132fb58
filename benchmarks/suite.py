"""What the conformance suite and the scenarios cost, and how a case's cost grows with its size."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_cachecheck import place_breakpoints
from pytest_cachecheck.builders import open_builder
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import Case, load_suite, select
from pytest_cachecheck.conformance.suite import SuiteOptions, run_case

from .measure import run
from .traffic import requests

GOAL_SECONDS, SCENARIOS_GOAL_SECONDS = 1.0, 5.0
CONFORM = (sys.executable, "-m", "pytest_cachecheck", "conform")
HARNESS = """
import json, sys
from pytest_cachecheck.reference import place_breakpoints
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps({"id": asked["id"], "body": place_breakpoints(asked["request"])}), flush=True)
"""
TESTS = """
import pytest
from pytest_cachecheck import place_breakpoints

def test_builder(cache_case):
    cache_case.assert_conforms(place_breakpoints)

@pytest.mark.parametrize("number", range({count}))
def test_nothing(number):
    pass
"""
SCENARIOS = """
from tests.scenarios.apps import starter

def test_application(cache_scenario):
    cache_scenario.assert_cached(starter("App", 0))
"""


def in_process(cases):
    """CPU seconds of the quickest of three runs."""
    times = []
    for _ in range(3):
        started = time.process_time()
        with open_builder(place_breakpoints) as builder:
            outcomes = {run_case(case, builder, Settings(), SuiteOptions()).outcome for case in cases}
        times.append(time.process_time() - started)
        assert outcomes == {"passed"}
    return min(times)


def main():
    cases = select(load_suite(Settings()), strict=False)
    print(f"{len(cases)} cases, {sum(1 + len(case.turns) for case in cases)} requests; CPU time, children included")
    print(f"{'in process':<20}{in_process(cases):.2f} s")
    function = run([*CONFORM, "--builder", "pytest_cachecheck:place_breakpoints"], repeat=3, accept=(0,)).cpu
    print(f"{'conform --builder':<20}{function:.2f} s  (the goal is under {GOAL_SECONDS:g} s)")
    command = run([*CONFORM, "--", sys.executable, "-c", HARNESS], repeat=3, accept=(0,)).cpu
    print(f"{'conform -- COMMAND':<20}{command:.2f} s")

    with TemporaryDirectory() as folder:
        file = Path(folder, "test_suite.py")
        file.write_text(TESTS.format(count=len(cases)), encoding="utf-8")
        pytest = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
        suite, empty = (
            run([*pytest, f"{file}::{test}"], repeat=3, accept=(0,)).cpu for test in ("test_builder", "test_nothing")
        )
        file.write_text(SCENARIOS, encoding="utf-8")
        scenarios = run([*pytest, file], repeat=3, accept=(0,)).cpu
    print(f"{'cache_case':<20}{suite - empty:.2f} s more than as many empty tests ({suite / empty:.2f}x)")
    print(f"{'cache_scenario':<20}{scenarios:.2f} s in all  (the goal is under {SCENARIOS_GOAL_SECONDS:g} s)")

    for shape in ("long", "media"):
        *_, small = requests(shape, 30)
        *_, large = requests(shape, 300)
        usual, tenfold = (in_process([Case(name=shape, request=request)]) for request in (small, large))
        print(
            f"{f'own case, {shape}':<20}10x the history takes {tenfold / usual:.1f}x the time ({tenfold * 1000:.0f} ms)"
        )
    return int(function > GOAL_SECONDS or scenarios > SCENARIOS_GOAL_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
