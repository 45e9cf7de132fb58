import pytest


def test_assertions_follow_the_projects_settings_from_any_folder(run):
    tests = """
    def test_ignored(monkeypatch, tmp_path):
        monkeypatch.chdir(tmp_path)
        assert_cacheable(turn(final=False))

    def test_an_assertion_named_after_the_rule_still_fails():
        with pytest.raises(AssertionError):
            assert_final_message_marked(turn(final=False))
    """
    run(tests=tests, settings='ignore = ["final-message-unmarked"]').assert_outcomes(passed=2)
    run(settings='severity = {final-message-unmarked = "warning"}').assert_outcomes(passed=2)
    run(settings="strict = false").assert_outcomes(passed=1, failed=1)


def test_stable_prefix_follows_ignore_but_is_not_turned_off_by_select(run):
    tests = "def test_it(): assert_stable_prefix(turn(1), turn(2, system='Be brief.'))"
    run(tests=tests, settings='ignore = ["system-changed"]').assert_outcomes(passed=1)
    run(settings='select = ["ttl-order"]').assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("args", "tests"),
    [
        (["--cachecheck"], "def test_it(): pass"),
        ([], "@pytest.mark.cachecheck\ndef test_it(): pass"),
        ([], "def test_it(cachecheck): pass"),
    ],
)
@pytest.mark.parametrize(
    ("settings", "complaint"),
    [("strikt = true", "did you mean 'strict'"), ("ignore = ['ttl-ordr']", "did you mean 'ttl-order'")],
)
def test_bad_settings_are_a_usage_error(run, args, tests, settings, complaint):
    result = run(*args, tests=tests, settings=settings)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"ERROR: *pyproject.toml: *{complaint}*"])


def test_bad_settings_show_none_of_our_code_in_an_assertions_failure(run):
    result = run(tests="def test_it(): assert_cacheable(turn())", settings="strikt = true")
    result.stdout.fnmatch_lines(["E *did you mean 'strict'*"])
    result.stdout.no_fnmatch_line("*pytest_cachecheck/*.py*")


def test_bad_settings_in_an_xdist_worker_show_no_traceback(run):
    result = run("-p", "xdist", "-n1", tests="def test_it(cachecheck): pass", settings="strikt = true", apart=True)
    result.stdout.fnmatch_lines(["*did you mean 'strict'*"])
    result.stdout.no_fnmatch_line("*pytest_cachecheck/*.py*")
