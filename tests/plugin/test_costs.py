"""`max-cost-increase`, through real pytest runs."""

import json

import pytest

from pytest_cachecheck import bundled
from tests.ci.wiring import git

SETTINGS = 'baseline = "known.json"\nmax-cost-increase = 5'
UPDATE = "--cachecheck-update-baseline"
XDIST = ("-p", "xdist", "-n2")
APP = """
    import datetime, os, uuid
    from unittest import mock

    def talk(send=lambda body: client.post(URL, json=body), note=""):
        system = f"Run {uuid.uuid4()} of {datetime.date.today():%A}. {note} " + "Be kind. " * int(os.environ["RULES"])
        for number in (1, 2, 3):
            send(turn(number, system=system))
"""


@pytest.fixture(autouse=True)
def rules(monkeypatch):
    """Call it to make the system prompt this long."""
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.setenv("RULES", "1000")
    return lambda count: monkeypatch.setenv("RULES", str(count))


@pytest.fixture
def gated(run, pytester):
    """Writes the tests and their baseline, and gives the baseline's path."""

    def write(tests, *options):
        assert run(UPDATE, *options, tests=APP + tests, settings=SETTINGS).ret == pytest.ExitCode.OK
        assert bundled.violation("baseline", json.loads((pytester.path / "known.json").read_bytes())) is None
        return pytester.path / "known.json"

    return write


def costs(file):
    return json.loads(file.read_bytes()).get("costs", {})


SENDERS = {
    "transport": "def test_it(tmp_path): talk(note=tmp_path)",
    "mock": "def test_it(): talk(lambda body: mock.MagicMock().messages.create(**body))",
    "server": "def test_it(cache_server): talk(lambda body: support.answer(cache_server.url, body))",
    "server-and-watcher": "def test_it(cache_server): "
    "talk(lambda body: httpx.post(cache_server.url + '/v1/messages', json=body, verify=False))",
}


@pytest.mark.parametrize("test", SENDERS.values(), ids=SENDERS)
def test_a_tenth_more_fails_wherever_requests_are_seen(gated, run, rules, test):
    file = gated(f"\n    from tests.provider import support\n    {test}")
    assert costs(file)["test_it.py::test_it"]["models"][0]["requests"] == 3
    stored = file.read_bytes()
    assert (b"kind" in stored, run(UPDATE).ret, file.read_bytes()) == (False, 0, stored)
    assert "prompt costs" not in run().stdout.str()
    rules(1100)
    result = run()
    result.assert_outcomes(failed=1)
    row = "test_it.py::test_it   $0.0*   $0.0*   +9.?%   system prompt +225 tokens"
    result.stdout.fnmatch_lines(
        ["*= prompt costs =*", row, "*empties warm caches once", f"if this is meant: * {UPDATE}"]
    )
    assert (run(UPDATE).ret, run().ret) == (0, 0)


def test_a_cassette_is_priced_by_todays_requests(gated, run, rules, pytester):
    tests = """
    import contextlib, vcr
    from pytest_cachecheck.provider.server import CacheServer

    def test_it():
        is_recorded = os.path.exists("tape.yaml")
        with contextlib.nullcontext() if is_recorded else CacheServer() as server:
            url = "http://127.0.0.1:9" if is_recorded else server.url
            with vcr.use_cassette("tape.yaml", match_on=["method", "path"]):
                talk(lambda body: httpx.post(url + "/v1/messages", json=body, verify=False))
    """
    gated(tests)
    assert (pytester.path / "tape.yaml").exists()
    assert "prompt costs" not in run().stdout.str()
    rules(1100)
    run().assert_outcomes(failed=1)


@pytest.mark.parametrize(("length", "shown"), [(1020, "+2.0%"), (500, "-49%")])
def test_a_fall_or_a_small_rise_is_shown_and_passes(gated, run, rules, monkeypatch, pytester, length, shown):
    gated("\n    def test_it(): talk()")
    rules(length)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := pytester.path / "summary.md"))
    result = run()
    assert (result.ret, shown in result.stdout.str(), "is meant" in result.stdout.str()) == (0, True, False)
    assert f"| {shown} | system prompt" in summary.read_text(encoding="utf-8")


SUITE = """
    pytestmark = pytest.mark.cachecheck_ignore("prefix-nearly-shared", reason="each talk has its own id")

    @pytest.fixture(scope="module")
    def answer(): talk()
    def test_first(answer): pass
    def test_second(answer, tmp_path): talk(note=tmp_path)

    @pytest.mark.parametrize("note", ["a/b", "c"])
    class TestNotes:
        def test_note(self, note): talk(note=note)
"""
NAMES = ["TestNotes::test_note[a%2Fb]", "TestNotes::test_note[c]", "fixture answer", "test_second"]


def test_workers_and_partial_runs_measure_the_same(gated, run, rules):
    file = gated(SUITE)
    stored = file.read_bytes()
    assert list(costs(file)) == [f"test_it.py::{name}" for name in NAMES]
    for options in (("-k", "second"), ("test_it.py::TestNotes",), (*XDIST, "-k", "not first")):
        assert "prompt costs" not in run(*options, apart="-n2" in options).stdout.str()
        assert (run(UPDATE, *options, apart="-n2" in options).ret, file.read_bytes()) == (0, stored)
    rules(1100)
    result = run(*XDIST, apart=True)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["*= prompt costs =*", "*rewrites the start of a prompt in 4 tests*"])


@pytest.mark.parametrize("workers", [(), XDIST], ids=["alone", "xdist"])
def test_an_update_removes_only_what_is_gone(gated, run, pytester, workers):
    other = pytester.makepyfile(test_other="from test_it import talk\ndef test_other(): talk()")
    file = gated("".join(f"\n    def test_{name}(): talk()" for name in ("deleted", "fails", "skips", "silent")))
    other.unlink()
    later = "\n    def test_fails(): assert False\n    def test_skips(): pytest.skip()\n    def test_silent(): pass"
    run(UPDATE, *workers, tests=APP + later, apart=bool(workers))
    assert list(costs(file)) == ["test_it.py::test_fails", "test_it.py::test_skips"]


def test_a_finding_names_the_line_that_wrote_the_text(run, pytester):
    tests = """
    import uuid
    def system(): return f"You sort the post of {uuid.uuid4()} today. " + "Be kind. " * 1000
    def test_watched():
        for number in (1, 2, 3): client.post(URL, json=turn(number, system=system()))
    def test_asserted(): assert_cacheable([turn(number, system=system()) for number in (1, 2, 3)])
    """
    run("--collect-only", tests=tests)
    git("init", "-q", cwd=pytester.path)
    git("add", ".", cwd=pytester.path)
    result = run("--cachecheck")
    result.stdout.fnmatch_lines(
        ["*_ test_watched _*", "*--> test_it.py:7  written here", "*_ test_asserted _*", "*written here"]
    )


def test_a_unittest_that_fails_keeps_its_entry(gated, run):
    case = "\n    import unittest\n    class TestIt(unittest.TestCase):\n        def test_it(self): "
    file = gated(case + "talk()")
    stored = file.read_bytes()
    run(UPDATE, tests=APP + case + "self.fail()").assert_outcomes(failed=1)
    assert file.read_bytes() == stored


def test_selecting_rules_leaves_the_gate_on(gated, run, rules):
    gated("\n    def test_it(): talk()")
    rules(1100)
    run(settings=f'{SETTINGS}\nselect = ["ttl-order"]').assert_outcomes(failed=1)


def test_a_new_test_passes_with_a_note(gated, run):
    gated("\n    def test_it(): pass")
    result = run(tests=APP + "\n    def test_it(): talk()")
    assert (result.ret, "no cost yet for 1 test" in result.stdout.str()) == (0, True)


def test_what_differs_in_every_run_is_not_priced(gated):
    tests = """
    from hypothesis import given, settings, strategies

    @settings(max_examples=3, deadline=None, database=None)
    @given(strategies.text())
    def test_examples(note): talk(note=note)

    @pytest.mark.cachecheck_ignore("cost-increase", reason="the model is live")
    def test_live(): talk()
    """
    assert json.loads(gated(tests).read_bytes()) == {"version": 2, "findings": []}


def test_a_request_that_is_tried_again_counts_once(gated):
    tests = """
    def test_it():
        statuses = iter([529, 200, 200, 200])
        flaky = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(next(statuses))))
        talk(lambda body: flaky.post(URL, json=body).is_success or flaky.post(URL, json=body))
    """
    assert costs(gated(tests))["test_it.py::test_it"]["models"][0]["requests"] == 3


def test_costs_outlive_an_update_without_the_setting(gated, run):
    file = gated("\n    def test_it(): talk()")
    stored = file.read_bytes()
    assert (run(UPDATE, settings='baseline = "known.json"').ret, file.read_bytes()) == (0, stored)


@pytest.mark.parametrize("settings", ["max-cost-increase = 5", SETTINGS, SETTINGS.replace("5", "-5")])
def test_a_gate_that_cannot_work_stops_the_run(run, settings):
    assert run(tests="def test_it(): pass", settings=settings).ret == pytest.ExitCode.USAGE_ERROR
