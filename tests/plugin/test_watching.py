import sys

import httpx
import pytest

from tests.capture.senders import serving

GOOD_AND_BAD = """
def test_good():
    client.post(URL, json=turn(1))
    client.post(URL, json=turn(2))

def test_bad():
    client.post(URL, json=five_markers())

def test_unrelated():
    pass
"""


def test_unasked_it_does_nothing(run):
    result = run(tests=GOOD_AND_BAD + "    assert not hasattr(httpx.Client.send, '__wrapped__')")
    result.assert_outcomes(passed=3)
    result.stdout.no_fnmatch_line("*= cachecheck =*")


def test_idle_it_imports_next_to_nothing(run, pytester):
    pytester.makepyfile("""
        import sys
        def test_modules():
            assert not {"vcr", "yaml", "jsonschema", "msgspec", "rich", "syrupy", "httpx"} & sys.modules.keys()
    """)
    run(settings="strict = true", apart=True).assert_outcomes(passed=1)


def test_pytest_does_not_compile_our_modules_anew(run, pytester):
    pytester.makepyfile("""
        from importlib.machinery import SourceFileLoader
        from pytest_cachecheck.plugin import snapshot
        def test_loader():
            assert type(snapshot.__loader__) is SourceFileLoader
    """)
    run(apart=True).assert_outcomes(passed=1)


def test_a_run_leaves_the_import_system_as_it_was(run):
    finders = sys.meta_path.copy()
    run(tests="def test_nothing(): pass").assert_outcomes(passed=1)
    assert sys.meta_path == finders


def test_the_option_fails_the_test_that_sent_it_and_names_the_line(run):
    send = httpx.Client.send
    result = run("--cachecheck", "-p", "no:cacheprovider", tests=GOOD_AND_BAD)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        [
            "*_ test_bad _*",
            "error[[]too-many-breakpoints[]]: 5 breakpoints*",
            "*--> test_it.py:11  sent from here",
            "checked 3 requests with 9 breakpoints in 2 tests: 1 error, 0 warnings",
        ]
    )
    result.stdout.no_fnmatch_line("*traceback*")
    assert httpx.Client.send is send


def test_totals_under_xdist_in_random_order(run):
    result = run("--cachecheck", "-p", "xdist", "-p", "randomly", "-n2", tests=GOOD_AND_BAD, apart=True)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["checked 3 requests with 9 breakpoints in 2 tests: 1 error, 0 warnings"])


def test_a_run_that_saw_nothing_fails_under_xdist_too(run):
    result = run("--cachecheck", "-p", "xdist", "-n1", "-k", "unrelated", tests=GOOD_AND_BAD, apart=True)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["error: --cachecheck checked nothing*"])


@pytest.mark.parametrize(
    ("statement", "why"),
    [
        ("pass", "*checked nothing*subprocess*"),
        ("pytest.skip()", "*checked nothing*"),
        ("client.post(URL, json=turn(head=False, final=False))", "*saw no breakpoint*"),
    ],
)
def test_a_run_with_no_request_or_no_breakpoint_fails(run, statement, why):
    result = run("--cachecheck", tests=f"def test_it(): {statement}")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines([why])


def test_a_run_whose_tests_are_all_skipped_by_marks_fails(run):
    assert run("--cachecheck", tests="@pytest.mark.skip\ndef test_it(): pass").ret == pytest.ExitCode.TESTS_FAILED


@pytest.mark.parametrize("option", ["--collect-only", "--setup-plan", "--fixtures", "--help"])
def test_a_run_that_runs_no_test_is_not_blamed(run, option):
    assert run("--cachecheck", option, tests=GOOD_AND_BAD).ret == pytest.ExitCode.OK


@pytest.mark.parametrize(
    ("setup", "call", "teardown", "outcomes"),
    [
        ("bad()", "pass", "pass", {"failed": 1}),
        ("bad()", "bad()", "bad()", {"failed": 1}),
        ("pass", "bad(); assert False", "bad()", {"failed": 1}),
        ("pass", "pass", "bad()", {"passed": 1, "errors": 1}),
        ("bad(); raise KeyError", "pass", "pass", {"errors": 1}),
        ("pass", "bad(); pytest.skip()", "pass", {"skipped": 1}),
    ],
)
def test_a_test_fails_once_wherever_the_request_came_from(run, setup, call, teardown, outcomes):
    tests = f"""
    def bad():
        client.post(URL, json=five_markers())

    @pytest.fixture(scope="module")
    def agent():
        {setup}
        yield
        {teardown}

    def test_it(agent):
        {call}
    """
    run("--cachecheck", tests=tests).assert_outcomes(**outcomes)


def test_a_test_that_fails_by_itself_keeps_its_failure_and_gains_the_findings(run):
    result = run("--cachecheck", tests="def test_it(): client.post(URL, json=five_markers()); raise KeyError")
    result.stdout.fnmatch_lines(["E *KeyError", "*cachecheck call*", "error[[]too-many-breakpoints*"])


def test_xfail_and_unittest(run):
    tests = """
    import unittest

    @pytest.mark.xfail(strict=True)
    def test_known():
        client.post(URL, json=five_markers())

    class TestOld(unittest.TestCase):
        def test_bad(self):
            client.post(URL, json=five_markers())

        def test_bad_and_failing(self):
            client.post(URL, json=five_markers())
            self.fail()
    """
    run("--cachecheck", tests=tests).assert_outcomes(failed=2, xfailed=1)


def test_each_hypothesis_example_has_a_cache_of_its_own(run):
    tests = """
    from hypothesis import given, settings, strategies

    examples = settings(database=None, deadline=None, derandomize=True)

    @examples
    @given(strategies.integers(1, 4), strategies.sampled_from(["Rule 1", "Rule 2"]))
    def test_healthy(number, system):
        client.post(URL, json=turn(number, system=system))

    @examples
    @given(strategies.integers(1, 4))
    def test_faulty(number):
        for each in (number, number + 1):
            client.post(URL, json=turn(each, system=f"It is 10:04:0{each}"))
    """
    result = run("--cachecheck", tests=tests, apart=True)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*_ test_faulty _*", "error[[]system-changed*", "checked 8 requests: 1 error"])


def test_an_interrupted_run_restores_the_clients(run, pytester):
    send = httpx.Client.send
    assert run("--cachecheck", tests="def test_it(): pytest.exit('stop')").ret == pytest.ExitCode.INTERRUPTED
    assert httpx.Client.send is send


def test_the_marker_judges_at_any_size_where_the_option_lets_a_one_shot_pass(run):
    tests = """
    def test_plain():
        client.post(URL, json=turn(final=False))

    @pytest.mark.cachecheck
    def test_marked():
        client.post(URL, json=turn(final=False))
    """
    for args in ((), ("--cachecheck",)):
        result = run(*args, tests=tests)
        result.assert_outcomes(passed=1, failed=1)
        result.stdout.fnmatch_lines(["*_ test_marked _*", "error[[]final-message-unmarked*"])


def test_a_marked_test_that_sends_nothing_fails(run):
    result = run(tests="@pytest.mark.cachecheck\ndef test_it(): pass")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no request to Claude or GPT was seen*"])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("ignore='too-many-breakpoints', reason='tests the 400'", None),
        ("ignore=['too-many-breakpoints'], reason='tests the 400'", None),
        ("ignore={'too-many-breakpoints': 'tests the 400'}", None),
        ("ignore=['too-many-breakpoints']", "*say why*"),
        ("ignore='too-many', reason='x'", "*unknown rule 'too-many'*"),
        ("ignor='too-many-breakpoints'", "*did you mean 'ignore'*"),
        ("'too-many-breakpoints'", "*keyword arguments*"),
    ],
)
def test_the_markers_arguments(run, arguments, complaint):
    result = run(tests=f"@pytest.mark.cachecheck({arguments})\ndef test_it(): client.post(URL, json=five_markers())")
    result.assert_outcomes(**{"errors" if complaint else "passed": 1})
    result.stdout.fnmatch_lines([complaint or "  ignored: 1 finding"])
    result.stdout.no_fnmatch_line("*InputError*")


def test_warnings_are_listed_and_fail_only_when_strict(run):
    result = run("--cachecheck", "-k", "good", tests=GOOD_AND_BAD, settings="check-minimum-size = true")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["warning[[]too-short-to-cache[]] test_it.py::test_good: *"])
    run("--cachecheck", "-k", "good", settings="check-minimum-size = true\nstrict = true").assert_outcomes(failed=1)


def test_per_path_settings_apply_to_the_tests_file(run):
    settings = 'per-path = {"test_it.py" = {ignore = ["too-many-breakpoints"]}}'
    run("--cachecheck", tests=GOOD_AND_BAD, settings=settings).assert_outcomes(passed=3)


def test_the_fixture_gives_requests_report_and_layout_and_fails_nothing_by_itself(run):
    tests = """
    @pytest.fixture
    def early():
        client.post(URL, json=turn(1))

    def test_it(early, cachecheck):
        client.post(URL, json=turn(2))
        client.post("http://127.0.0.1:9/slack", json={"messages": 3})
        assert cachecheck.requests == [turn(1), turn(2)]
        assert (cachecheck.requests[0].url, cachecheck.requests[0].origin) == (URL, "test_it.py:8")
        assert_stable_prefix(cachecheck.requests)
        assert "request 2: system[0] 5m" in cachecheck.layout
        client.post(URL, json=five_markers())
        assert [finding.rule for finding in cachecheck.report.errors] == ["too-many-breakpoints"]

    def test_asked_for_late(request):
        cachecheck = request.getfixturevalue("cachecheck")
        client.post(URL, json=turn(1))
        assert len(cachecheck.requests) == 1

    def test_afterwards():
        assert not hasattr(httpx.Client.send, "__wrapped__")
    """
    run(tests=tests).assert_outcomes(passed=3)


def test_an_unchanged_vcr_test_goes_red_for_a_lost_marker_and_stays_green_when_reworded(run, pytester, monkeypatch):
    tests = """
    import json, os, pytest_cachecheck

    @pytest.fixture
    def vcr_config():
        return pytest_cachecheck.vcr_config()

    @pytest.mark.vcr
    def test_chat():
        body = turn(**json.loads(os.environ["BUILDER"]))
        assert httpx.post(os.environ["BASE"] + "/v1/messages", json=body, headers={"x-api-key": "SECRET"}).is_success
    """

    def with_builder(options, *args, **more):
        monkeypatch.setenv("BUILDER", options)
        return run("-p", "recording", *args, tests=tests, **more)

    with serving() as base:
        monkeypatch.setenv("BASE", base)
        with_builder("{}", "--record-mode=once", "--cachecheck").assert_outcomes(passed=1)
    assert "SECRET" not in (pytester.path / "cassettes/test_it/test_chat.yaml").read_text(encoding="utf-8")
    with_builder('{"system": "Be brief."}', "--cachecheck").assert_outcomes(passed=1)
    with_builder('{"final": false}').assert_outcomes(passed=1)
    result = with_builder('{"final": false}', "--cachecheck")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["error[[]cassette-drift*", "*--> cassettes/test_it/test_chat.yaml*"])
    with_builder('{"final": false}', "--cachecheck", settings='ignore = ["cassette-drift"]').assert_outcomes(passed=1)


def test_an_openai_request_fails_a_watched_test_only_over_the_minimum(run):
    tests = """
    import pytest
    from unittest.mock import MagicMock

    @pytest.mark.parametrize("sentences", [2, 400])
    def test_it(sentences):
        client, history = MagicMock(), []
        for number in range(4):
            history.append({"role": "user", "content": f"Is berth {number} free on the first weekend in May?"})
            guidance = f"It is 09:1{number}. " + "Answer from the handbook. " * sentences
            client.responses.create(model="gpt-6-sol", instructions=guidance, input=history)
            history.append({"role": "assistant", "content": f"Berth {number} is free."})
    """
    result = run("--cachecheck", tests=tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*test_it?400?*", "*error?system-changed?*"])
