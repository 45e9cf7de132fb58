"""The child pytest, asked by a test of the user's."""

import pytest

TESTS = """
    import os, time
    from pytest_cachecheck.plugin import restart

    @pytest.fixture
    def mocked(request, tmp_path):
        (tmp_path / "kept").touch()
        yield request.config.getoption("--shop")
        with open("teardowns", "a") as file:
            file.write("x")

    def test_other():
        with open("others", "a") as file:
            file.write("x")

    class TestIt:
        @pytest.mark.parametrize("name", ["a::b/c [d]"])
        def test_it(self, request, mocked, name, tmp_path):
            if question := restart.question_for(request.node):
                restart.answer(request.node, [question, mocked, name, os.environ["PYTHONHASHSEED"]])
            assert restart.ask_restarted(request.node, "Who?", hash_seed=7) == ["Who?", "seeds", name, "7"]
            assert (tmp_path / "kept").exists()
"""


@pytest.mark.parametrize(
    "options", [(), ("-p", "xdist", "-n", "1"), ("--lf", "--sw", "--junitxml=out.xml", "-k", "test")]
)
def test_only_the_one_test_runs_again_with_its_options_and_fixtures(run, pytester, options):
    pytester.makeconftest("def pytest_addoption(parser): parser.addoption('--shop')")
    run("--shop=seeds", *options, tests=TESTS, apart=True).assert_outcomes(passed=2)
    assert [(pytester.path / name).read_text() for name in ("others", "teardowns")] == ["x", "xx"]


@pytest.mark.parametrize(
    ("in_child", "seconds", "why"),
    [("raise OSError('port in use')", 60, "port in use"), ("time.sleep(60)", 1, "within")],
)
def test_a_child_that_gives_no_answer_says_why(run, in_child, seconds, why):
    tests = f"""
        import time
        from pytest_cachecheck.plugin import restart

        def test_it(request):
            if restart.question_for(request.node):
                {in_child}
            with pytest.raises(restart.RestartFailed, match="{why}"):
                restart.ask_restarted(request.node, True, hash_seed=1, seconds={seconds})
    """
    run(tests=tests).assert_outcomes(passed=1)
