"""Every fault is one failure, in the plainest scenario that shows it, and a healthy application raises nothing."""

import os
import re

import pytest

from tests.scenarios.apps import FAULTY, HEALTHY

SEEDS = range(int(os.environ.get("CACHECHECK_SEEDS", 1)))
RESTARTED = ("App", "DateInPrompt", "SortedSet", "UserBehindSharedPrompt", "SessionIdFirst", "SecondsClock")


def play(run, name, seed, *, restart):
    test = f"def test_app(cache_scenario): cache_scenario.assert_cached(starter({name!r}, {seed}))"
    return run(test, *(() if restart or name in RESTARTED else ("-k", "not restart")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_application(run, name, seed):
    result = play(run, name, seed, restart=False)
    assert result.ret == 0
    assert result.parseoutcomes()["passed"] >= 5
    # A fallback and a summary under a prompt of its own do cost something.
    assert "warning[" not in result.stdout.str() or name.startswith(("FallsBack", "SummarisesApart", "TrimsIn"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_application(run, name, seed):
    _, scenario, rule = FAULTY[name]
    output = play(run, name, seed, restart=scenario == "restart").stdout.str()
    assert re.findall(r"(?m)^FAILED test_it.py::test_app\[(.*?)\]", output) == [scenario]
    assert set(re.findall(r"(?m)^E .*?error\[(.*?)\]", output)) == {rule}
