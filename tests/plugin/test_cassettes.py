import gzip
import json

import httpx
import pytest
import vcr

from pytest_cachecheck.cli import main
from tests.capture.bodies import five_markers, turn
from tests.capture.senders import serving

OPTION = ("--cachecheck-cassettes", "tapes")


def log(*bodies):
    return "".join(json.dumps(body) + "\n" for body in bodies).encode()


@pytest.fixture(autouse=True)
def tapes(pytester):
    folder = pytester.mkdir("tapes")
    (folder / "größe").mkdir()
    (folder / "größe/good.jsonl.gz").write_bytes(gzip.compress(log(turn(1), turn(2))))
    (folder / "bad.jsonl").write_bytes(log(turn(1, ask="Other"), five_markers()))
    (folder / "README.md").write_bytes(b"Recordings")
    (folder / "compose.yaml").write_bytes(b"services: {}")
    return folder


def test_each_recording_is_a_test(run, pytester):
    result = run(*OPTION, "-v", "--junitxml=out.xml", "-p", "no:cacheprovider")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        [
            "tapes/bad.jsonl::cachecheck FAILED*",
            "tapes/größe/good.jsonl.gz::cachecheck PASSED*",
            "*--> tapes/bad.jsonl:2*",
            "checked 4 requests with 11 breakpoints in 2 recordings: 1 error, 0 warnings",
        ]
    )
    assert "too-many-breakpoints" in (pytester.path / "out.xml").read_text(encoding="utf-8")


def test_selection(run):
    run(*OPTION, "-k", "good").assert_outcomes(passed=1, deselected=1)
    run(*OPTION, "tapes/bad.jsonl::cachecheck").assert_outcomes(failed=1)
    run(*OPTION, "--cachecheck-cassettes", "tapes/bad.jsonl", "tapes").assert_outcomes(passed=1, failed=1)
    run(*OPTION, "--lf").assert_outcomes(failed=1)


def test_under_xdist(run):
    result = run(*OPTION, "-p", "xdist", "-n2", apart=True)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["checked 4 requests * in 2 recordings: *"])


def test_the_option_adds_recordings_to_the_tests_named_and_nothing_else(run, tapes):
    (tapes / "test_other.py").write_bytes(b"def test_other(): pass")
    run(*OPTION, "test_it.py", tests="def test_it(): pass").assert_outcomes(passed=2, failed=1)


def test_the_setting_applies_within_the_paths_that_pytest_is_given(run, pytester, monkeypatch):
    run(tests="def test_it(): pass", settings='cassettes = ["tapes"]').assert_outcomes(passed=2, failed=1)
    run("test_it.py").assert_outcomes(passed=1)
    run("tapes").assert_outcomes(passed=1, failed=1)
    monkeypatch.chdir(pytester.path / "tapes/größe")
    run().assert_outcomes(passed=1)


def test_a_folder_outside_the_project(run, tmp_path):
    (tmp_path / "far.jsonl").write_bytes(log(five_markers()))
    run(f"--cachecheck-cassettes={tmp_path}").assert_outcomes(failed=1)


def test_a_damaged_recording_fails_with_its_line(run, tapes):
    (tapes / "bad.jsonl").write_bytes(log(turn(1), turn(2))[:-20])
    result = run(*OPTION)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["error: tapes/bad.jsonl:2: *"])


def test_other_traffic_is_skipped_and_fails_a_run_that_has_nothing_else(run, tapes):
    with serving() as base, vcr.use_cassette(tapes / "other.yaml"):
        httpx.post(f"{base}/users", json={"name": "Ada"}, verify=False)
    run(*OPTION).assert_outcomes(passed=1, failed=1, skipped=1)
    result = run("--cachecheck-cassettes", "tapes/other.yaml")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["*nothing was checked"])


@pytest.mark.parametrize(("folder", "complaint"), [("missing", "no such file"), ("empty", "no recording")])
def test_a_path_with_no_recording_is_a_usage_error(run, pytester, folder, complaint):
    pytester.mkdir("empty")
    result = run(f"--cachecheck-cassettes={folder}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{complaint}*"])


def test_the_commands_baseline_admits_old_findings_only(run, tapes):
    assert run(settings='cassettes = ["tapes"]\nbaseline = "known.json"').ret == pytest.ExitCode.USAGE_ERROR
    assert main(["check", "--update-baseline"]) == 0
    result = run()
    result.assert_outcomes(passed=2)
    result.stdout.no_fnmatch_line("*stale*")
    (tapes / "bad.jsonl").rename(tapes / "new.jsonl")
    (tapes / "bad.jsonl").write_bytes(log(turn()))
    result = run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["note: stale entry in known.json: tapes/bad.jsonl*too-many-breakpoints*"])
