"""Unmarked calls that may be finished requests pass only if they would pass either way."""

import pytest

TESTS = """
from unittest import mock

def talk(send, turns=4, system="A rule. " * 1500):
    for number in range(1, turns + 1):
        send(**turn(number, system=system, head=False, final=False))

def test_it(request):
    {body}
"""
HEALTHY = "\ndef test_healthy(): client.post(URL, json=turn())\n"
WRAPPER = "talk(mock.Mock(name='call_model'))"
GATEWAY = "talk(lambda **body: client.post('http://gateway/llm', json=body))"
ONE_SMALL_CALL = "talk(mock.Mock(name='call_model'), 1, 'Be brief.')"
IGNORED = 'ignore = ["markers-unseen"]'


@pytest.mark.parametrize("body", [WRAPPER, GATEWAY])
def test_calls_that_may_have_lost_every_marker_do_not_pass(run, body):
    result = run("--cachecheck", tests=TESTS.format(body=body) + HEALTHY)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["error[[]markers-unseen[]]: no verdict*", "*test_it.py:*sent from here", "*fix:*"])
    assert IGNORED in result.stdout.str()
    assert run("--cachecheck", settings=IGNORED).ret == 0


def test_a_spy_says_that_they_are_finished(run):
    result = run("--cachecheck", tests=TESTS.format(body="talk(request.getfixturevalue('cachecheck').spy())") + HEALTHY)
    result.assert_outcomes(passed=1, failed=1)
    assert "markers-unseen" not in result.stdout.str()


@pytest.mark.parametrize(
    "body",
    [
        ONE_SMALL_CALL,
        f"{WRAPPER}; client.post(URL, json=turn())",
        "client.post('http://app/chat', json=turn(head=False) | {'messages': [{'role': 'user', 'parts': []}]})",
    ],
    ids=["would pass anyway", "markers are seen below it", "the application's own shape"],
)
def test_where_it_makes_no_difference_the_test_passes(run, body):
    assert run("--cachecheck", tests=TESTS.format(body=body) + HEALTHY).ret == 0


def test_a_run_that_sees_no_marker_at_all_has_no_verdict(run):
    result = run(tests=TESTS.format(body=ONE_SMALL_CALL), settings="watch = true")
    assert (result.ret, "no verdict: `watch = true` saw only calls" in result.stdout.str()) == (1, True)
    assert run(settings=f"watch = true\n{IGNORED}").ret == 0


def test_a_baseline_admits_it(run):
    run("--cachecheck-update-baseline", tests=TESTS.format(body=WRAPPER), settings='watch = true\nbaseline = "known"')
    result = run()
    assert (result.ret, "admitted by the baseline: 1" in result.stdout.str()) == (0, True)
