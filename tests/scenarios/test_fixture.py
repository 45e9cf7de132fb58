"""`cache_scenario`, as a user meets it."""

import json
import re
import shlex

import pytest

from pytest_cachecheck.facts import FACTS, MODELS

QUICK = ("-k", "not restart and not models")


def of(name, arguments=""):
    return f"def test_app(cache_scenario): cache_scenario.assert_cached(starter({name!r}, 0), {arguments})"


def test_a_failure_names_the_scenario_the_cause_its_price_and_a_command_that_repeats_it(run):
    result = run(of("WindowOfSixty"), *QUICK)
    result.stdout.fnmatch_lines(["*error[[]history-changed]: earlier turns*", "*scenario long: sixty*", "*saves $*"])
    _, *arguments = shlex.split(re.search(r"to repeat it: (.*)", result.stdout.str())[1])
    run(of("WindowOfSixty"), *arguments).assert_outcomes(failed=1)


@pytest.mark.parametrize("options", [(), ("-p", "xdist", "-n", "2")])
def test_one_cause_is_one_failure_of_each_test(run, options):
    tests = """
        @pytest.mark.parametrize("name", ["NoMarkers", "OnlySystemMarked"])
        def test_app(cache_scenario, name):
            cache_scenario.assert_cached(starter(name, 0))
    """
    result = run(tests, "-k", "chat or tools or users", *options)
    result.assert_outcomes(failed=2, xfailed=4)
    result.stdout.fnmatch_lines(["counted as xfailed: 4 more failures with a cause shown above"])


def test_a_test_may_pick_its_scenarios(run):
    result = run('@pytest.mark.parametrize("cache_scenario", ["chat", "lung"], indirect=True)\n' + of("App"))
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*unknown scenario*lung*long*"])


def test_two_causes_are_two_failures(run):
    tests = """
        class Both(HourClock, WindowOfSixty): pass
        def test_app(cache_scenario): cache_scenario.assert_cached(lambda user, model: Both(0, user, model).ask)
    """
    assert run(tests, *QUICK).parseoutcomes()["failed"] == 2


def test_a_warning_is_shown_once_and_fails_only_a_strict_test(run):
    assert run(of("FallsBackAndStays"), *QUICK).stdout.str().count("warning[model-changed]") == 1
    assert run(of("FallsBackAndStays", "strict=True"), *QUICK).parseoutcomes()["failed"] == 1


def test_the_models_that_lose_the_cache_are_named_in_one_finding(run):
    tests = """
        class Listed(App):
            caches = property(lambda self: "fable" not in self.model)
        def test_app(cache_scenario):
            cache_scenario.assert_cached(lambda model="vendor/claude-opus-5": Listed(0, "", model).ask)
    """
    result = run(tests, "-k", "models")
    result.stdout.fnmatch_lines(["E *models: vendor/claude-fable-5-2, vendor/claude-fable-5-1, *", "E *: 1 error"])
    assert set(FACTS.current_models) <= MODELS.keys()


def test_what_does_not_apply_is_skipped_in_plain_sight(run):
    tests = """
        class Bare(NoTools, GivesUp): pass
        def test_app(cache_scenario): cache_scenario.assert_cached(lambda: Bare(0, "", "claude-sonnet-4-6").ask)
    """
    result = run(tests, "-k", "not restart", "-rN")
    result.assert_outcomes(passed=6, skipped=7, deselected=1)
    result.stdout.fnmatch_lines(
        [
            "*test_app: skipped tools, parallel: no request offered a tool*",
            "*test_app: skipped overload, outage, cut-stream: the application raised Failed",
            "*test_app: skipped too-long: the application raised Failed, and sent no shorter prompt*about * tokens",
            "*test_app: skipped models: to try each Claude model, let the function * take one as `model`*",
        ]
    )


def test_a_scenario_that_the_application_never_meets_does_not_pass(run):
    tests = """
        class Choosy(App):
            def body(self):
                assert "fable" not in self.model
                return super().body() | {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}
        def test_app(cache_scenario): cache_scenario.assert_cached(lambda model: Choosy(0, "", model).ask)
    """
    result = run(tests, "-k", "parallel or models")
    result.stdout.fnmatch_lines(
        [
            "*skipped parallel: the application's requests forbid parallel calls",
            "*skipped models: the application raised AssertionError for claude-fable-5-2, claude-fable-5-1*",
        ]
    )


@pytest.mark.parametrize(("tools", "called"), [(None, {"find"}), (["quote"], {"quote"}), ([], set())])
def test_only_the_tools_that_are_named_are_called(run, pytester, tools, called):
    tests = f"""
        class Noting(App):
            def kept(self, reply):
                with open("called", "a") as file:
                    print(*(block.get("name", "") for block in reply["content"]), file=file)
                return reply["content"]
        def test_app(cache_scenario):
            cache_scenario.assert_cached(lambda user, model: Noting(0, user, model).ask, tools={tools})
    """
    assert run(tests, *QUICK).ret == 0
    assert set((pytester.path / "called").read_text().split()) == called


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("starter('App', 0), tools=['fnid']", "no request offered a tool named fnid"),
        ("starter('App', 0), ignore='history'", "unknown rule"),
        ("lambda question: None", "`start` is given only `user` and `model`"),
        ("lambda: 'an answer'", "`start` must return the function that takes a question, not str"),
        ("lambda: str.upper", "sent the fake provider no request"),
        ("lambda: int", "no request for Claude or GPT*It raised ValueError"),
        ("lambda: 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_mistake_is_one_failure_that_says_so(run, arguments, words):
    result = run(f"def test_app(cache_scenario): cache_scenario.assert_cached({arguments})", *QUICK)
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines([f"*{words}*"])


def test_an_application_whose_requests_go_elsewhere_is_asked_only_once(run, pytester):
    tests = """
        def ask(question):
            with open("asked", "a") as file:
                file.write("x")
        def test_app(cache_scenario): cache_scenario.assert_cached(lambda: ask)
    """
    run(tests).assert_outcomes(failed=1, xfailed=13)
    assert (pytester.path / "asked").read_text() == "x"


def test_an_agent_that_waits_for_certain_words_is_stopped_unless_the_script_has_them(run):
    tests = """
        def start(user, model):
            app = NoTools(0, user, model)
            def ask(question):
                app.ask(question)
                while "FINAL" not in app.history[-1]["content"][-1]["text"]:
                    app.ask("End with FINAL.")
            return ask
        def test_bare(cache_scenario): cache_scenario.assert_cached(start)
        def test_scripted(cache_scenario, cache_server):
            cache_server.script(text="FINAL")
            cache_scenario.assert_cached(start)
    """
    result = run(tests, "-k", "chat or users")
    result.assert_outcomes(failed=1, xfailed=1, passed=2, deselected=24)
    result.stdout.fnmatch_lines(["the agent was stopped, since one conversation went on for 100 turns*"])


@pytest.mark.parametrize(
    "ask", ["async def ask(it): app.ask(it)", "def ask(it): yield app.ask(it)", "async def ask(it): yield app.ask(it)"]
)
def test_either_function_may_be_async_and_an_answer_may_be_streamed(run, ask):
    tests = f"""
        import asyncio
        async def start(user, model):
            app = HourClock(0, user, model)
            {ask}
            return ask
        def test_app(cache_scenario): cache_scenario.assert_cached(start)
        def test_within_a_loop(cache_scenario):
            async def body(): cache_scenario.assert_cached(start)
            asyncio.run(body())
    """
    run(tests, "-k", "chat or tools").assert_outcomes(failed=2, passed=2, deselected=24)


@pytest.mark.parametrize(
    ("kind", "owner"), [("def", "threading.current_thread"), ("async def", "asyncio.current_task")]
)
def test_a_start_that_yields_cleans_up_after_each_conversation_where_it_began(run, kind, owner):
    tests = f"""
        import asyncio, threading
        events = []
        {kind} start(user, model):
            began_in = {owner}()
            events.append("open")
            yield GivesUp(0, user, model).ask
            events.append("close" if {owner}() is began_in else "elsewhere")
        {kind} broken():
            yield 1 / 0
        def test_app(cache_scenario): cache_scenario.assert_cached(start)
        def test_broken(cache_scenario): cache_scenario.assert_cached(broken)
        def test_events(): assert events == ["open", "close"] * 5
    """
    result = run(tests, "-k", "users or outage or events")
    result.assert_outcomes(passed=2, skipped=1, failed=1, xfailed=1, deselected=24)
    result.stdout.fnmatch_lines(["FAILED *test_broken[[]users] - ZeroDivisionError*"])


@pytest.mark.parametrize(
    ("fields", "opening", "status", "words"),
    [
        ("{}", "[{'role': 'developer', 'content': rules}]", 0, "warning[[]shared-prefix-uncached]"),
        ("{'instructions': f'For {user}. {rules}'}", "[]", 1, "fix: move the fixed text to a leading developer"),
    ],
)
def test_users_of_a_gpt_that_places_its_own_breakpoint(run, fields, opening, status, words):
    """Whether it shares a developer message is disputed, and the fake provider's usage cannot settle that."""
    tests = f"""
        def start(user, rules=prose(2000, "rules")):
            items = {opening}
            def ask(question):
                items.append({{"role": "user", "content": question}})
                items.extend(post({{"model": "gpt-5.6-luna", "input": items}} | {fields}, "/v1/responses")["output"])
            return ask
        def test_app(cache_scenario): cache_scenario.assert_cached(start)
    """
    result = run(tests, "-k", "users")
    assert result.ret == status
    result.stdout.fnmatch_lines([f"*{words}*"])


def test_a_client_that_is_kept_from_one_scenario_to_the_next_still_arrives(run):
    tests = """
        urls = set()
        def test_app(cache_scenario, cache_server):
            urls.add(cache_server.url)
            cache_scenario.assert_cached(starter("App", 0))
            assert len(urls) == 1
    """
    assert run(tests, *QUICK).ret == 0


def test_a_restart_has_the_tests_fixtures_and_is_not_blamed_for_its_own_folder(run, pytester):
    tests = """
        @pytest.fixture
        def start(tmp_path, cache_server, monkeypatch):
            (tmp_path / "work").mkdir()
            with open("processes", "a") as file:
                print(os.getpid(), file=file)
            monkeypatch.setattr(App, "system", lambda app: [text(f"In {tmp_path}, at {cache_server.url}. {app.rules}")])
            return starter("App", 0)
        def test_app(cache_scenario, start): cache_scenario.assert_cached(start, strict=True)
    """
    run(tests, "-k", "restart or users").assert_outcomes(passed=2, deselected=12)
    assert len(set((pytester.path / "processes").read_text().split())) == 2


def test_a_restart_that_cannot_be_made_is_skipped_with_the_childs_words(run):
    tests = """
        @pytest.fixture
        def lock(): os.mkdir("lock")
        def test_app(cache_scenario, lock): cache_scenario.assert_cached(starter("App", 0))
    """
    result = run(tests, "-k", "restart")
    result.assert_outcomes(skipped=1, deselected=13)
    result.stdout.fnmatch_lines(["*skipped restart: the test did not get as far*", "*FileExistsError*"])


@pytest.mark.parametrize("name", ["HourClock", "MarkersPileUp"])
def test_ignore_and_the_baseline_apply(run, pytester, name):
    rule, chosen = {"HourClock": "system-changed"}.get(name, "too-many-breakpoints"), ("-k", "chat or tools or long")
    assert run(of(name, f"ignore={rule!r}"), *chosen).ret == 0
    assert run(of(name), *chosen, settings=f"ignore = [{rule!r}]").ret == 0
    assert run(f"@pytest.mark.cachecheck_ignore({rule!r}, reason='known')\n" + of(name), *chosen).ret == 0
    setting = 'baseline = "baseline.json"'
    assert run(of(name), *chosen, "--cachecheck-update-baseline", settings=setting).ret == 0
    assert rule in {it["rule"] for it in json.loads((pytester.path / "baseline.json").read_text())["findings"]}
    assert run(of(name), *chosen, settings=setting).ret == 0
    assert run(of("WindowOfSixty"), *chosen, settings=setting).ret == 1


def test_each_scenario_has_a_cost_in_the_baseline_that_only_a_change_moves(run):
    settings = 'baseline = "baseline.json"\nmax-cost-increase = 0'
    assert run(of("UserBehindSharedPrompt"), "--cachecheck-update-baseline", settings=settings).ret == 0
    assert run(of("UserBehindSharedPrompt"), settings=settings).ret == 0
    dearer = "UserBehindSharedPrompt.names += ('wrap',)\ndef teardown_module(): del UserBehindSharedPrompt.names\n"
    result = run(dearer + of("UserBehindSharedPrompt"), "-k", "chat or users", settings=settings)
    result.assert_outcomes(failed=1, xfailed=1, deselected=12)
    result.stdout.fnmatch_lines(["the cost of *test_app[[]chat] changes by +*", "*test_app[[]users] * +*% *tools*"])


@pytest.mark.parametrize(("last", "called"), [("refund", []), ("final_answer", ["final_answer"])])
@pytest.mark.parametrize("tools", [[], ["find"]])
def test_a_demand_for_any_call_runs_no_tool_that_was_not_named(run, tools, last, called):
    tests = f"""
        class Insists(App):
            names, seen = ("find", {last!r}), set()
            def body(self):
                return super().body() | {{"tool_choice": {{"type": "any"}}}}
            def kept(self, reply):
                self.seen.update(block.get("name") for block in reply["content"])
                reply["content"] = [text("Answered.")]
                return reply["content"]
        def test_app(cache_scenario):
            cache_scenario.assert_cached(lambda user, model: Insists(0, user, model).ask, tools={tools!r})
            assert sorted(Insists.seen - {{None}}) == {called!r}
    """
    run(tests, "-k", "chat").assert_outcomes(passed=1, deselected=13)


@pytest.mark.parametrize(("name", "ignore"), [("HalvesAfterOverflow", []), ("HourClock", ["system-changed"])])
def test_watching_every_test_adds_no_failure_to_a_scenario(run, name, ignore):
    tests = """
        import httpx
        import tests.scenarios.apps as apps
        def post(body):
            try:
                answer = client.post(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json=body).json()
            except httpx.RemoteProtocolError:
                raise Failed("cut")
            if "error" in answer:
                raise Failed(answer["error"]["message"])
            return answer
        client = httpx.Client()
        def teardown_module(): client.close()
        def test_app(cache_scenario, monkeypatch):
            monkeypatch.setattr(apps, "post", post)
            cache_scenario.assert_cached(starter(%r, 0), ignore=%r)
    """
    run(tests % (name, ignore), "--cachecheck", *QUICK).assert_outcomes(passed=12, deselected=2)
