"""Watching by steps: the setting, the baseline and an excuse. And what is said when something is in the way."""

import json

import pytest

from pytest_cachecheck.cli import main

BAD = "client.post(URL, json=five_markers())"
UNMARKED = "client.post(URL, json=turn(final=False))"
BASELINE = 'watch = true\nbaseline = "known.json"'
UPDATE = "--cachecheck-update-baseline"


def test_the_setting_watches_and_says_nothing_of_a_run_that_sends_nothing(run):
    result = run(tests="def test_it(): pass", settings="watch = true")
    assert result.ret == pytest.ExitCode.OK
    result.stdout.no_fnmatch_line("*= cachecheck =*")
    run(tests=f"def test_it(): {BAD}").assert_outcomes(failed=1)
    run(settings="watch = false").assert_outcomes(passed=1)


def test_the_setting_asks_for_a_breakpoint_only_of_the_whole_suite(run):
    result = run(tests="def test_it(): client.post(URL, json=turn(head=False, final=False))", settings="watch = true")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert run("test_it.py").ret == run("-k", "test_it").ret == pytest.ExitCode.OK


def test_a_mock_and_a_spy_are_watched(run):
    tests = """
    from unittest import mock

    def test_mock():
        mock.MagicMock().messages.create(**five_markers())

    def test_spy(cachecheck):
        assert cachecheck.spy(lambda **_: "reply")(**turn()) == "reply"
        assert cachecheck.requests == [turn()]
    """
    result = run("--cachecheck", tests=tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["error[[]too-many-breakpoints*", "*--> test_it.py:9  sent from here"])


@pytest.mark.parametrize(("stand_in", "why"), [("mock.DEFAULT", "no verdict"), ("cachecheck.spy()", "no breakpoint")])
def test_only_a_spy_says_that_the_applications_function_adds_no_markers(run, stand_in, why):
    tests = f"""
    from unittest import mock

    def send(**request): ...

    def test_it(cachecheck):
        with mock.patch(__name__ + ".send", {stand_in}):
            send(**turn(head=False, final=False))
    """
    result = run(tests=tests, settings="watch = true")
    assert (result.ret, why in result.stdout.str()) == (1, True)


def test_an_excuse_tightens_nothing_and_excuses_nothing_else(run):
    tests = f"""
    pytestmark = pytest.mark.cachecheck_ignore("too-many-breakpoints", reason="tests the 400")
    def test_excused(): {BAD}
    def test_one_shot(): {UNMARKED}
    def test_silent(): pass
    def test_other_fault(): client.post(URL, json=turn(ttl="2h"))
    """
    run(tests=tests).assert_outcomes(passed=4)
    run("--cachecheck").assert_outcomes(passed=3, failed=1)


@pytest.mark.parametrize("arguments", ["'ttl-order'", "reason='x'", "'ttl', reason='x'", "'ttl-order', why='x'"])
def test_a_bad_excuse_is_an_error(run, arguments):
    result = run("--cachecheck", tests=f"@pytest.mark.cachecheck_ignore({arguments})\ndef test_it(): pass")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["@pytest.mark.cachecheck_ignore: *"])


def entries(pytester):
    return [entry["file"] for entry in json.loads((pytester.path / "known.json").read_bytes())["findings"]]


@pytest.mark.parametrize("workers", [(), ("-p", "xdist", "-n2")], ids=["alone", "xdist"])
def test_a_baseline_admits_what_a_test_had_and_no_more(run, pytester, workers):
    old = f"@pytest.mark.parametrize('path', ['../a//b'])\ndef test_old(path): {BAD}\n"
    assert run(UPDATE, *workers, tests=old, settings=BASELINE, apart=bool(workers)).ret == pytest.ExitCode.OK
    assert entries(pytester) == ["test_it.py::test_old[..%2Fa%2F%2Fb]"]
    result = run(tests=f"{old}def test_new(): {BAD}")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*_ test_new _*", "  admitted by the baseline: 1 finding"])


def test_an_entry_goes_only_when_its_test_has_run_whole_without_the_fault(run, pytester, capsys):
    run(UPDATE, tests=f"def test_a(): {BAD}\ndef test_b(): {BAD}\ndef test_c(): {BAD}", settings=BASELINE)
    mended = f"def test_a(): {UNMARKED}\ndef test_b(): {UNMARKED}; assert False\ndef test_c(): {UNMARKED}"
    run("-k", "not test_c", tests=mended).stdout.fnmatch_lines(["note: stale entry in known.json: *::test_a no *"])
    run(UPDATE, "-k", "not test_c")
    assert entries(pytester) == ["test_it.py::test_b", "test_it.py::test_c"]

    pytester.makefile(".jsonl", log='{"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content": "Hi"}]}')
    assert main(["check", ".", "--update-baseline"]) == 0
    assert len(entries(pytester)) == 2


@pytest.mark.parametrize(
    ("options", "settings", "content"),
    [((), BASELINE, None), ((UPDATE,), "watch = true", None), ((UPDATE,), BASELINE, "{")],
)
def test_a_baseline_that_cannot_be_used_stops_the_run(run, pytester, options, settings, content):
    if content:
        pytester.makefile(".json", known=content)
    assert run(*options, tests="def test_it(): pass", settings=settings).ret == pytest.ExitCode.USAGE_ERROR
    assert [path.read_text(encoding="utf-8") for path in pytester.path.glob("*.json")] == [content] * bool(content)


def test_a_hook_with_no_place_fails_the_run_once(run, monkeypatch):
    monkeypatch.delattr("httpx.AsyncClient.send")
    result = run("--cachecheck", tests=f"def test_a(): {UNMARKED}\ndef test_b(): pass")
    assert (result.ret, result.stdout.str().count("has no httpx.AsyncClient.send")) == (1, 1)
    run(tests="def test_it(cachecheck): cachecheck.requests").assert_outcomes(failed=1)


def test_a_cassette_that_cannot_be_bypassed_is_an_error(run, monkeypatch):
    monkeypatch.delattr("vcr.cassette.Cassette.filter_request")
    run(tests="def test_it(cache_server): pass").assert_outcomes(passed=1, errors=1)


@pytest.mark.parametrize("options", [(), ("--cachecheck",)])
def test_the_finding_stands_once_beside_the_traceback_of_a_400(run, options):
    tests = """
    def test_it(cache_server):
        httpx.post(cache_server.url + "/v1/messages", json=five_markers(), verify=False).raise_for_status()
    """
    result = run(*options, tests=tests)
    result.stdout.fnmatch_lines(["E *HTTPStatusError*", "*cachecheck call*", "error[[]too-many-breakpoints*", "*fix:*"])
    assert result.stdout.str().count("error[too-many-breakpoints]") == 1
