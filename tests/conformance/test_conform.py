"""The `conform` command."""

import json
import shlex
import textwrap
from pathlib import Path

import pytest

from pytest_cachecheck.bundled import violation
from pytest_cachecheck.cli import main
from tests.conformance.support import SUITE, command, write_cases

REFERENCE = ("--builder", "pytest_cachecheck:place_breakpoints")
TWO_CASES = ("-k", "final-user-string", "-k", "final-assistant-string")


@pytest.fixture
def conform(tmp_path, monkeypatch, capfd):
    """Runs the command in an empty folder. `build` is the body of a builder there."""

    def conform(*arguments, build=None):
        if build:
            head = "import os, re, time\nfrom pytest_cachecheck import place_breakpoints\ndef build(request):\n"
            Path("app.py").write_text(head + textwrap.indent(textwrap.dedent(build), "    "), encoding="utf-8")
        code = main(["conform", *map(str, arguments), *(("--builder", "app:build") if build else ())])
        return code, *capfd.readouterr()

    monkeypatch.chdir(tmp_path)
    return conform


def test_the_reference_builder_passes_the_strict_suite(conform):
    assert conform(*REFERENCE, "--strict") == (0, f"{len(SUITE)} cases: {len(SUITE)} passed\n", "")


def test_repeats_fold_into_one_failure_whose_command_reproduces_it(conform):
    code, out, _ = conform("-k", "final-*", "--raw", "bytes", build="return request")
    assert (code, out.count("error[")) == (1, 1)
    assert "--> app.py:3" in out
    assert "more cases: final-user-string-after-history, " in out
    rerun = next(line for line in out.splitlines() if "rerun" in line).partition("| ")[2]
    code, out, _ = conform(*shlex.split(rerun)[2:])
    assert (code, out.splitlines()[-1]) == (1, "1 case: 1 wrong")


def test_a_command_and_all_skipped(conform, tmp_path):
    assert conform(*TWO_CASES, "--", *command(tmp_path).argv)[0] == 0
    refuses = command(tmp_path, 'return json.dumps({"id": question["id"], "unsupported": "not yet"})')
    code, out, _ = conform(*TWO_CASES, "--", *refuses.argv)
    assert (code, out) == (3, "nothing was checked (2 cases: 2 skipped)\n  skipped: not yet (2 cases)\n")


@pytest.mark.parametrize(
    ("misdeed", "shown"),
    [
        ("os._exit(9)", "exited with status 9"),
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("time.sleep(60)", "time.sleep(60)"),
    ],
)
def test_a_python_builder_that_crashes_or_hangs_fails_only_that_case(conform, misdeed, shown):
    build = f"""
    if len(request["messages"]) == 1:
        print("last words")
        {misdeed}
    return place_breakpoints(request)
    """
    code, out, _ = conform(*TWO_CASES, "--timeout", "0.3", build=build)
    assert (code, out.splitlines()[-1]) == (1, "2 cases: 1 passed, 1 errored")
    assert shown in out
    assert "last words" in out


def test_a_python_builders_prints_do_not_reach_the_report(conform):
    build = "print('a'); os.write(1, b'b'); return place_breakpoints(request)"
    code, out, err = conform(*TWO_CASES, "--format", "json", build=build)
    assert (code, json.loads(out)["outcomes"]["passed"], err) == (0, 2, "")


@pytest.mark.parametrize(
    ("system", "switch"),
    [
        ("time.strftime('%H:%M')", None),
        ("' '.join(set('abcdefgh'))", "--no-restart"),
        ("' '.join({'en', 'fr'})", "--no-restart"),  # in the same order under the first two seeds
    ],
)
def test_a_clock_and_set_order_are_caught_by_default(conform, system, switch):
    build = f"return place_breakpoints(request | {{'system': [*request['system'], dict(type='text', text={system})]}})"
    code, out, _ = conform("-k", "turns-restart", build=build)
    assert (code, out[:21]) == (1, "error[system-changed]")
    if switch:
        assert conform("-k", "turns-restart", switch, build=build)[0] == 0


def test_a_time_that_is_read_at_import_is_caught_whenever_the_suite_runs(conform):
    source = """
    import time
    from pytest_cachecheck import place_breakpoints
    STARTED = [dict(type="text", text=time.strftime("%H:%M")), dict(type="text", text=time.strftime("%F"))]
    minute = lambda request: place_breakpoints(request | {"system": [*request["system"], *STARTED]})
    day = lambda request: place_breakpoints(request | {"system": [*request["system"], STARTED[1]]})
    """
    Path("app.py").write_text(textwrap.dedent(source), encoding="utf-8")
    assert [conform("-k", "turns-restart", "--builder", f"app:{name}")[0] for name in ("minute", "day")] == [1, 0]


def test_a_builder_that_does_nothing_gets_one_short_failure(conform):
    code, out, _ = conform("--raw", "none", build="pass")
    assert (code, out.count("error["), len(out.splitlines()) < 18) == (1, 1, True)
    assert "output | the input, unchanged" in out


def test_markers_that_pile_up_in_the_history_are_caught_in_a_hosted_builder(conform):
    build = "request['messages'][-1]['content'][-1]['cache_control'] = {'type': 'ephemeral'}"
    code, out, _ = conform("-k", "turns-text-blocks", build=build)
    assert (code, out[:27]) == (1, "error[too-many-breakpoints]")


@pytest.mark.parametrize("format", ["json", "github", "sarif", "markdown"])
def test_published_formats_name_the_case_and_quote_nothing(conform, format):
    build = "raise KeyError(request) if len(request['messages']) > 1 else StopIteration(request)"
    code, out, _ = conform(*TWO_CASES, "--format", format, build=build)
    assert code == 1
    assert "final-assistant-string" in out
    assert "parcel" not in out
    assert format != "github" or out.startswith("::error file=app.py,line=3,title=builder-failed::")


def test_json_follows_the_report_schema_and_tells_the_outcomes_apart(conform):
    build = "return {1: place_breakpoints(request), 2: request}[len(request['messages'])]"
    only = ("-k", "final-user-string-after-history", "-k", "final-image-raw", *TWO_CASES)
    report = json.loads(conform(*only, "--raw", "none", "--format", "json", build=build)[1])
    assert violation("report", report) is None
    assert [(case["outcome"], case["rules"]) for case in report["cases"]] == [
        ("passed", []),
        ("errored", ["builder-failed"]),
        ("wrong", ["final-message-unmarked"]),
        ("skipped", []),
    ]


def test_known_failing_cases_pass_the_run_until_they_pass(conform):
    Path("pyproject.toml").write_text('[tool.cachecheck]\nknown-failing = ["final-user-string"]', encoding="utf-8")
    code, out, _ = conform(*TWO_CASES, "--known-failing", "final-assistant-*", build="return request")
    assert (code, out) == (0, "2 cases: 2 known-failing\n")
    code, out, _ = conform(*TWO_CASES, *REFERENCE)
    assert code == 1
    assert "final-user-string is listed as known-failing, but passes now" in out


def test_own_cases_and_a_builder_named_by_its_file(conform, tmp_path):
    write_cases(tmp_path / "own.json", {"name": "own", "request": {"messages": [{"role": "user", "content": "Hi"}]}})
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "llm.py").write_text(
        "from pytest_cachecheck import place_breakpoints as build", encoding="utf-8"
    )
    code, out, _ = conform("--cases", "own.json", "-k", "own", "-v", "--builder", "src/llm.py:build")
    assert (code, out.split()[:2]) == (0, ["passed", "own"])


def test_list_needs_no_builder(conform):
    code, out, _ = conform("--list", "--strict")
    assert (code, [line.split()[0] for line in out.splitlines()]) == (0, [case.name for case in SUITE])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "name a builder"),
        (("--builder", "app"), "is not MODULE:FUNCTION"),
        (("--builder", "nowhere:build"), "cannot import 'nowhere'"),
        (("--builder", "json:dumbs"), "did you mean 'dumps'?"),
        (("--builder", "os:sep"), "cannot be called"),
        ((*REFERENCE, "--raw", "byte"), "did you mean 'bytes'?"),
        ((*REFERENCE, "--never", "raw,prefil"), "did you mean 'prefill'?"),
        ((*REFERENCE, "--ignore", "tool-changed"), "did you mean 'tools-changed'?"),
        (("--builder", "os:rename"), "the suite cannot call rename("),
        ((*REFERENCE, "-k", "zzzz"), "no case matches 'zzzz'"),
        ((*REFERENCE, "-k", "lookback"), "add --strict"),
        (("--", "./missing"), "cannot start the builder './missing'"),
    ],
)
def test_unusable_arguments_exit_2(conform, arguments, complaint):
    code, _, err = conform(*arguments)
    assert code == 2
    assert complaint in err


SKIPS_RESULTS = """
body = request | {"cache_control": {"type": "ephemeral"}}
return request if request["messages"] and "tool_result" in str(request["messages"][-1]) else body
"""


def test_ordinary_input_fails_first_and_the_printed_settings_cover_every_failure(conform):
    code, out, _ = conform(build=SKIPS_RESULTS)
    shown = [line for line in out.splitlines() if line.startswith("   case ")]
    assert (code, ["(needs " in line for line in shown[:2]]) == (1, [False, True])
    settings = [line for line in out.splitlines() if line.startswith(("never = ", "known-failing = "))]
    assert len(settings) == 2
    Path("pyproject.toml").write_text("\n".join(["[tool.cachecheck]", *settings]), encoding="utf-8")
    code, out, _ = conform(build=SKIPS_RESULTS)
    assert code == 0
    assert "skipped: never caller-markers: " in out


def test_a_marker_on_thinking_and_one_on_empty_text_are_two_causes(conform):
    build = "request['messages'][-1]['content'][-1]['cache_control'] = {'type': 'ephemeral'}"
    names = ("thinking-blocks", "only-thinking-blocks", "empty-text-blocks", "empty-caption")
    _, out, _ = conform(*(f"--only=unmarkable-{name}" for name in names), build=build)
    assert (out.count("error[unmarkable-block]"), out.count("and 1 more case")) == (2, 2)


def test_a_known_failing_glob_holds_while_any_of_its_cases_fails(conform):
    glob = ("--known-failing", "final-user-string*")
    build = "return request if len(request['messages']) > 1 else place_breakpoints(request)"
    assert conform("-k", "final-user-s", *glob, build=build)[0] == 0
    assert conform("-k", "final-user-string", *glob, build=build)[0] == 0
    code, out, _ = conform("-k", "final-user-s", *glob, *REFERENCE)
    assert (code, "all its cases pass now" in out) == (1, True)


def test_an_annotation_is_in_the_users_own_files(conform, tmp_path):
    def place(*builder):
        return conform("-k", "final-user-string", "--format", "github", *builder)[1].partition(",title")[0]

    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "library.py").write_text("def build(request): pass", encoding="utf-8")
    Path("pyproject.toml").write_text("[tool.cachecheck]", encoding="utf-8")
    harness = command(tmp_path, 'return json.dumps({"id": question["id"], "body": question["request"]})')
    assert place("--", *harness.argv) == "::error file=harness.py,line=1"
    assert place("--builder", "site-packages/library.py:build") == "::error file=pyproject.toml,line=1"


def test_the_rerun_command_keeps_what_the_builder_takes(conform):
    Path("chat.py").write_text("def build(history): return history", encoding="utf-8")
    _, out, _ = conform("-k", "turns-strings", "--takes", "messages", "--input", "chat", "--builder", "chat:build")
    rerun = next(line for line in out.splitlines() if "rerun" in line).partition("| ")[2]
    assert conform(*shlex.split(rerun)[2:])[1] == out
