"""A long log is taken in runs, and a named builder works in a process of its own. Neither may change a result."""

import json
import random
from pathlib import Path

import pytest

from pytest_cachecheck import builders, place_breakpoints
from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine import lookahead
from pytest_cachecheck.replay import Options, replay
from pytest_cachecheck.replay.report import json_keys
from tests.replay.support import entry, log
from tests.traffic import assistant, marked, prose, request, text, user

pytestmark = pytest.mark.usefixtures("repository")

RUN = 10
BUILDER = """
import os, pathlib
from pytest_cachecheck import place_breakpoints
from pytest_cachecheck.builders import Unsupported

def build(request):
    with open("asked", "a") as asked:
        asked.write(".")
    if request["messages"][-1]["content"][0]["text"] == "question 35":
        {trouble}
    return place_breakpoints(request)
"""


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(lookahead, "_RUN_LENGTH", RUN)


def chats(count=60):
    """Several at once, with pauses, forks and an edit now and then."""
    rng, histories, time = random.Random(1), [[] for _ in range(5)], 0
    for number in range(count):
        history = rng.choice(histories)
        if rng.random() < 0.2:
            del history[rng.randrange(0, len(history) + 1, 2) :]
        time += rng.choice([1, 20, 200])
        yield entry(
            request(*history, user(marked(text(f"question {number}"))), system=[marked(text(prose("rules", 6000)))]),
            at=time,
        )
        history += [user(f"question {number}"), assistant(prose(f"answer {number}", 900))]


def through(trouble="pass", path=None):
    Path("app.py").write_text(BUILDER.format(trouble=trouble), encoding="utf-8")
    return replay([path or log(chats())], Settings(), Options(builder="app:build", max_cost_increase=0))


@pytest.mark.parametrize("options", [{}, {"policy": "all"}, {"policy": "rolling"}, {"builder": place_breakpoints}])
def test_runs_give_what_single_requests_do(monkeypatch, options):
    in_runs = replay([log(chats())], Settings(), Options(**options))
    monkeypatch.setattr(lookahead, "_RUN_LENGTH", 1)
    singly = replay([log(chats())], Settings(), Options(**options))
    assert (json_keys(in_runs), in_runs.report) == (json_keys(singly), singly.report)
    assert in_runs.report.findings


def test_knowing_what_was_sent_before_changes_no_policy_s_bill():
    alone = replay([log(chats())], Settings(), Options(policy="all"))
    shared = replay([log(chats()), log([], "empty.jsonl")], Settings(), Options(policy="all"))
    assert json_keys(alone)["what_if"] == json_keys(shared)["what_if"]


@pytest.mark.parametrize("saved", ["plain", "indented", "newest first"])
def test_a_named_builder_gives_what_the_function_does(saved):
    entries = list(chats())
    path = log(entries[:30] + entries[30:][::-1] if saved == "newest first" else entries)
    if saved == "indented":
        Path(path).write_text("\r\n".join(json.dumps(it, indent="\t") for it in entries), encoding="utf-8")
    function = replay([path], Settings(), Options(builder=place_breakpoints, max_cost_increase=0))
    assert through(path=path).comparison == function.comparison
    assert function.comparison.after.calls == len(entries)


def times_asked():
    return len(Path("asked").read_text(encoding="utf-8"))


ONCE = "pathlib.Path('failed').exists() or pathlib.Path('failed').touch() or "
FAILURES = {
    "{}['key']": "the builder raised KeyError",
    "os._exit(7)": "the builder exited with status 7 before it answered",
}


@pytest.mark.parametrize(("trouble", "message"), FAILURES.items())
def test_a_failure_names_its_request_and_nothing_more_is_asked(trouble, message):
    failure = through(ONCE + trouble).comparison.failure
    assert (failure.line, failure.message, times_asked()) == (36, message, 36)


@pytest.mark.parametrize(("trouble", "message"), FAILURES.items())
@pytest.mark.parametrize("late", range(41, 60, 3))
def test_a_failure_counts_although_the_log_is_then_read_again_in_order(trouble, message, late):
    entries = list(chats())
    entries.insert(late, entries.pop(late - 3))
    result = through(ONCE + trouble, log(entries))
    assert (result.exit_code, result.comparison.failure.message) == (1, message)


@pytest.mark.parametrize("trouble", FAILURES)
def test_a_failure_shows_only_what_its_own_call_printed(trouble):
    chatty = BUILDER.replace('asked.write(".")', 'print(request["messages"][-1]["content"][0]["text"], flush=True)')
    Path("app.py").write_text(chatty.format(trouble=trouble), encoding="utf-8")
    failure = replay([log(chats())], Settings(), Options(builder="app:build")).comparison.failure
    assert [line for _, line in failure.quotes if line.startswith("question")] == ["question 35"]


def test_a_hang_in_the_first_run_shows_where_the_builder_was(monkeypatch):
    monkeypatch.setattr(lookahead, "_RUN_LENGTH", 100)
    monkeypatch.setattr(builders, "DEFAULT_TIMEOUT", 1.5)
    failure = through("__import__('time').sleep(60)").comparison.failure
    assert (failure.line, failure.message, times_asked()) == (36, "the builder did not return in time", 36)


@pytest.mark.parametrize("run_length", [1, RUN])
def test_an_unusable_answer_counts_before_a_later_failure_in_its_run(monkeypatch, run_length):
    monkeypatch.setattr(lookahead, "_RUN_LENGTH", run_length)

    def build(request):
        question = request["messages"][-1]["content"][0]["text"]
        if question == "question 36":
            raise KeyError(question)
        return {"answer": 42} if question == "question 33" else place_breakpoints(request)

    result = replay([log(chats())], Settings(), Options(builder=build))
    assert (result.comparison.failure.line, result.comparison.after.calls) == (34, 33)
    assert result.report.not_judged == {
        "a request on which the builder failed": 1,
        "a request after the builder's failure": 26,
    }


def test_an_unsupported_request_does_not_end_its_run():
    result = through("raise Unsupported")
    assert (result.comparison.after.calls, result.comparison.failure) == (59, None)
    assert times_asked() == 60


def test_each_request_has_its_own_deadline(monkeypatch):
    monkeypatch.setattr(builders, "DEFAULT_TIMEOUT", 0.5)
    failure = through("import time; time.sleep(60)").comparison.failure
    assert (failure.line, failure.message, times_asked()) == (36, "the builder did not return in time", 36)


def test_an_answer_that_is_too_deep_is_named_as_such():
    deep = "request['metadata'] = __import__('json').loads('[' * 300 + ']' * 300)"
    assert "nested deeper than the limit" in through(deep).comparison.failure.message
