def test_a_snapshot_follows_breakpoints_and_not_words(run, pytester):
    def with_body(body, *args):
        tests = f"def test_it(snapshot, cache_snapshot):\n    assert 1 == snapshot\n    assert {body} == cache_snapshot"
        return run("-p", "syrupy", *args, tests=tests)

    with_body("turn(2)").assert_outcomes(failed=1)
    with_body("turn(2)", "--snapshot-update").assert_outcomes(passed=1)
    stored = (pytester.path / "__snapshots__/test_it/test_it.layout").read_text(encoding="utf-8")
    assert stored == "cachecheck layout 1\nrequest 1: system[0] 5m, messages[2].content[0] 5m (final)\n"
    assert with_body("turn(2, system='Be brief.', ask='Query')").ret == 0
    result = with_body("turn(2, final=False)", "-vv")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*- request 1: system*(final)*", "*+ request 1: system*"])


def test_no_request_makes_no_snapshot(run, pytester):
    result = run("-p", "syrupy", "--snapshot-update", tests="def test_it(cache_snapshot): assert [] == cache_snapshot")
    result.assert_outcomes(failed=1)
    assert not list(pytester.path.rglob("*.layout"))


def test_without_syrupys_plugin_it_says_so(run):
    result = run(tests="def test_it(cache_snapshot): pass")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["cache_snapshot needs syrupy*"])


def test_all_else_works_beside_a_plugin_that_has_syrupys_option_and_fixture(pytester):
    pytester.makepyfile(
        rival="""
        import pytest

        def pytest_addoption(parser):
            parser.getgroup("snapshot").addoption("--snapshot-update", action="store_true")

        @pytest.fixture
        def snapshot():
            return "the rival's"
        """,
        test_it="""
        import anthropic

        def test_server(snapshot, cache_server, cachecheck):
            messages, marker = [{"role": "user", "content": "Hi"}], {"type": "ephemeral"}
            with anthropic.Anthropic() as client:
                client.messages.create(model="claude-sonnet-4-6", max_tokens=9, messages=messages, cache_control=marker)
            cache_server.assert_cached()
            assert (snapshot, "automatic" in cachecheck.layout) == ("the rival's", True)

        def test_snapshot(cache_snapshot): ...
        """,
    )
    pytester.makeini("[pytest]\naddopts = -p no:syrupy -p rival")
    result = pytester.runpytest_subprocess("--cachecheck", "--snapshot-update")
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["cache_snapshot needs syrupy*"])


def test_a_watched_tests_layout_is_the_snapshot_of_its_requests(run):
    def comparing(what, *args):
        tests = f"""
        def test_it(cachecheck, cache_snapshot):
            client.post(URL, json=turn())
            assert cachecheck.{what} == cache_snapshot
        """
        return run("-p", "syrupy", *args, tests=tests)

    comparing("requests", "--snapshot-update").assert_outcomes(passed=1)
    comparing("layout").assert_outcomes(passed=1)


def test_model_ids_as_parameters(run, pytester):
    tests = """
    @pytest.mark.parametrize("model", ["anthropic/claude-sonnet-4.6", "us.anthropic.claude-haiku-4-5-20251001-v1:0"])
    def test_it(model, cache_snapshot):
        assert turn() | {"model": model} == cache_snapshot
    """
    assert run("-p", "syrupy", "--snapshot-update", tests=tests).ret == 0
    assert run("-p", "syrupy", "--snapshot-update", "-k", "sonnet").ret == 0
    assert run("-p", "syrupy").ret == 0
    assert len(list(pytester.path.rglob("*.layout"))) == 2


def test_a_stored_layout_of_claudes_requests_holds_when_openais_are_seen_too(run, pytester):
    def with_bodies(bodies, *args):
        return run("-p", "syrupy", *args, tests=f"def test_it(cache_snapshot): assert [{bodies}] == cache_snapshot")

    gpt, stored = "{'model': 'gpt-6-sol', 'input': 'Hello'}", pytester.path / "__snapshots__/test_it/test_it.layout"
    with_bodies("turn(2)", "--snapshot-update")
    with_bodies(f"{gpt}, turn(2)").assert_outcomes(passed=1)
    with_bodies(f"{gpt}, turn(2, final=False)").assert_outcomes(failed=1)
    stored.unlink()
    with_bodies(gpt, "--snapshot-update")
    assert stored.read_text(encoding="utf-8") == "cachecheck layout 2\nrequest 1 (OpenAI): implicit 30m\n"
    with_bodies(gpt + " | {'prompt_cache_options': {'mode': 'explicit'}}").assert_outcomes(failed=1)
