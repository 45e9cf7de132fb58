"""`cache_case`, through real pytest runs."""

import pytest

from pytest_cachecheck.builders import Declared
from pytest_cachecheck.builders.pool import Pool
from tests.conformance.support import SUITE, command, write_cases

DEFAULT = [case for case in SUITE if not case.strict]


@pytest.fixture
def run(pytester, monkeypatch):
    def run(arguments, *options, settings=""):
        pytester.makepyprojecttoml(f"[tool.pytest.ini_options]\n[tool.cachecheck]\n{settings}")
        pytester.makepyfile(
            test_it=f"""
            import sys
            from pytest_cachecheck import Command, place_breakpoints

            def test_builder(cache_case):
                cache_case.assert_conforms({arguments})
            """
        )
        return pytester.runpytest_subprocess("-p", "cachecheck", "-W", "error", *options)

    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return run


def test_each_case_is_a_test_and_a_command_is_one_process(run, pytester):
    command(pytester.path, 'open("pids", "a").write(f"{os.getpid()} ")\nreturn good(question)')
    run('Command([sys.executable, "harness.py"]), restart=False').assert_outcomes(passed=len(DEFAULT))
    assert len(set((pytester.path / "pids").read_text(encoding="utf-8").split())) == 1


def test_a_function_that_is_named_gets_a_process_of_its_own(run, pytester):
    pytester.makepyfile(
        app="""
        from pytest_cachecheck import place_breakpoints

        def build(request):
            tools = {tool["name"]: tool for tool in request["tools"]}
            return place_breakpoints(request | {"tools": [tools[name] for name in set(tools)]})
        """
    )
    result = run('"app:build"', "-k", "turns-restart")
    result.stdout.fnmatch_lines(["E*error[[]tools-changed[]]*"])


def test_a_changed_environment_gets_a_process_of_its_own(tmp_path, monkeypatch):
    pool, builder = Pool(), command(tmp_path)
    first = pool.builder(Declared(builder), str, None)
    assert pool.builder(Declared(command(tmp_path)), str, None) is first
    monkeypatch.setenv("MODE", "naive")
    assert pool.builder(Declared(builder), str, None) is not first


def test_xdist_and_visible_skips(run):
    result = run("place_breakpoints, raw=None, restart=False", "-p", "xdist", "-n", "2", "-rs")
    skipped = sum(case.has_raw_blocks for case in DEFAULT)
    result.assert_outcomes(passed=len(DEFAULT) - skipped, skipped=skipped)
    result.stdout.fnmatch_lines(["SKIPPED*test_it.py*the builder takes no raw blocks"])


def test_a_failure_shows_rule_input_output_rerun_and_fix(run):
    result = run("lambda request: request", "-k", "final-assistant-string")
    result.assert_outcomes(failed=1, deselected=len(DEFAULT) - 1)
    result.stdout.fnmatch_lines(
        [
            "*error[[]final-message-unmarked[]]: the final message is not marked",
            "*--> test_it.py:5  messages[[]1[]].content",
            "*case final-assistant-string (needs prefill): A prefill*",
            "*input  | *",
            '*| messages[[]1[]] assistant: "Your parcel is"',
            "*output | *",
            "*rerun  | pytest 'test_it.py::test_builder[[]final-assistant-string[]]'",
            "*fix: add * at the top level of every request",
        ]
    )
    result.stdout.no_fnmatch_line("*cache_case.py*")


@pytest.mark.parametrize("options", [(), ("-p", "xdist", "-n", "2")])
def test_one_cause_is_one_failure(run, options):
    result = run("lambda request: request", "-k", "final-user or final-image", "-rx", *options)
    assert (result.ret, result.parseoutcomes()["failed"], result.parseoutcomes()["xfailed"]) == (1, 1, 7)
    result.stdout.fnmatch_lines(["counted as xfailed: 7 more failures *", "XFAIL * fails like case final-*"])
    assert result.stdout.str().partition("XFAILURES")[0].count("def test_builder") == 1  # pytest 8.0 shows those too


def test_junit_xml_quotes_no_prompt_and_the_terminal_still_does(run, pytester):
    result = run("lambda request: request", "-k", "final-user-string", "--junitxml", "report.xml")
    report = (pytester.path / "report.xml").read_text(encoding="utf-8")
    assert "final-message-unmarked" in report
    assert "parcel" not in report
    assert "Where is my parcel?" in result.stdout.str()


def test_an_option_adds_the_strict_cases_and_is_in_the_rerun_command(run):
    result = run("lambda request: request", "--cachecheck-strict-cases", "-k", "turns-next-day")
    result.assert_outcomes(failed=1, deselected=len(SUITE) - 1)
    result.stdout.fnmatch_lines(["*rerun  | pytest *turns-next-day* --cachecheck-strict-cases"])


def test_a_test_outside_the_working_folder_gets_a_rerun_command_that_finds_it(run, pytester, monkeypatch):
    run("lambda request: request", "--collect-only")
    monkeypatch.chdir(pytester.mkdir("elsewhere"))
    result = pytester.runpytest_subprocess(
        "-p", "cachecheck", pytester.path / "test_it.py", "-k", "final-one-character"
    )
    result.stdout.fnmatch_lines([f"*rerun  | pytest '{pytester.path / 'test_it.py'}::test_builder*"])


def test_a_known_failing_case_is_xfailed_and_fails_once_it_passes(run):
    result = run(
        'lambda request: request, known_failing=["final-one-*"]',
        "-k",
        "final-one-character or final-no-messages or final-bare-request",
        settings='known-failing = ["final-no-messages", "final-bare-request", "turns-lookback-20"]',
    )
    result.assert_outcomes(xfailed=2, failed=1, deselected=len(DEFAULT) - 3)
    result.stdout.fnmatch_lines(["*final-no-messages is listed as known-failing, but passes now*"])


def test_settings_add_strict_cases_and_the_users_own(run, pytester):
    write_cases(
        pytester.path / "own.json", {"name": "own", "request": {"messages": [{"role": "user", "content": "Hi"}]}}
    )
    run("place_breakpoints, restart=False", settings='strict = true\ncases = ["own.json"]').assert_outcomes(
        passed=len(SUITE) + 1
    )


def test_a_mistyped_case_stops_the_run_without_a_traceback(run):
    result = run("place_breakpoints", settings='known-failing = ["turn-strings"]')
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines(["*unknown case 'turn-strings'; did you mean 'turns-strings'?"])
    result.stdout.no_fnmatch_line("*cases.py*")


def test_a_signature_that_fits_nothing_is_one_failure(run):
    result = run("lambda history, question: None")
    result.assert_outcomes(failed=1, xfailed=len(DEFAULT) - 1)
    result.stdout.fnmatch_lines(["the suite cannot call <lambda>(history, question). *"])


def test_the_printed_settings_cover_every_failure(run):
    builder = 'lambda messages: {"messages": messages, "cache_control": {"type": "ephemeral"}}, restart=False'
    result = run(builder, "-p", "xdist", "-n", "2")
    [never] = [line for line in result.outlines if line.startswith(("never = ", "known-failing = "))]
    assert (result.ret, "caller-markers" in never) == (1, True)
    assert run(builder, settings=never).ret == 0


def test_never_ignore_and_input_are_arguments(run):
    result = run(
        'lambda messages: messages, input="chat", never="media", ignore=["final-message-unmarked"]',
        "-k",
        "final-user-string or final-image-blocks",
    )
    result.assert_outcomes(passed=2, skipped=1, deselected=len(DEFAULT) - 3)


@pytest.mark.parametrize("options", [(), ("-p", "xdist", "-n", "2")])
def test_a_known_failing_glob_holds_while_any_of_its_cases_fails(run, options):
    glob = 'known_failing="final-user-string*"'
    half = "lambda request: request if len(request['messages']) > 1 else place_breakpoints(request)"
    assert run(f"{half}, {glob}", "-k", "final-user-string", *options).ret == 0
    assert run(f"{half}, {glob}", "-k", "final-user-string and not history", *options).ret == 0
    result = run(f"place_breakpoints, {glob}", "-k", "final-user-string", *options)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["error: test_it.py::test_builder: final-user-string* is listed as known-failing*"])


def test_a_failure_that_the_test_expects_excuses_no_other(pytester):
    pytester.makepyfile(
        """
        import pytest

        def test_builder(cache_case, request):
            if cache_case.name == "final-user-string":
                request.applymarker(pytest.mark.xfail)
            cache_case.assert_conforms(lambda request: request)

        def test_another(cache_case):
            with pytest.raises(AssertionError):
                cache_case.assert_conforms(lambda request: request)
            raise ValueError
        """
    )
    result = pytester.runpytest_subprocess("-p", "no:randomly", "-k", "final-user-string")
    assert (result.parseoutcomes()["failed"], result.parseoutcomes()["xfailed"]) == (3, 1)


RESTARTED = """
    import os
    from pytest_cachecheck import place_breakpoints

    def with_tools(names, system="Be brief."):
        tools = [{"name": name, "input_schema": {"type": "object"}} for name in names]
        return lambda messages: place_breakpoints({"system": system, "tools": tools, "messages": messages})

    def test_sorted(cache_case, tmp_path):
        cache_case.assert_conforms(with_tools(sorted(set("abcdefgh")), f"Work in {tmp_path}."))

    def test_a_set_in_the_second_builder(cache_case):
        cache_case.assert_conforms(with_tools("ab"))
        cache_case.assert_conforms(with_tools(set("abcdefgh")))

    def test_not_restarted(cache_case):
        cache_case.assert_conforms(with_tools(set("abcdefgh")), restart=False)

    def test_a_lock(cache_case):
        os.mkdir("lock")
        cache_case.assert_conforms(with_tools("ab"))
"""


def test_a_function_is_restarted_in_a_child_pytest(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(RESTARTED)
    result = pytester.runpytest_subprocess("-p", "cachecheck", "-k", "turns-restart-strings", "-rfs")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(
        ["E*error[[]tools-changed[]]*", "FAILED *second_builder*", "SKIPPED*cannot be restarted*"]
    )


def test_the_cases_share_their_children(run, pytester):
    pytester.makeconftest("import os; print(os.getpid(), file=(pids := open('pids', 'a'))); pids.close()")
    run("place_breakpoints", "-k", "turns-restart").assert_outcomes(passed=2, deselected=len(DEFAULT) - 2)
    assert len((pytester.path / "pids").read_text(encoding="utf-8").split()) == 1 + 4
