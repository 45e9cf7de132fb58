import json

import pytest

from pytest_cachecheck import InputError
from tests.provider.support import MARKER, SCHEMA, TOOL, answer, assistant, calls_in, request, run_agent, user

TOOLS = [{"type": "web_search_20250305", "name": "web_search"}, TOOL, TOOL | {"name": "final_result"}]


def names(replies):
    return [[call["name"] for call in calls_in(reply)] for reply in replies]


def test_unscripted_the_model_answers_in_words_that_differ_from_turn_to_turn(cache_server):
    history = []
    replies = [reply for _ in range(20) for reply in run_agent(cache_server.url, history)]
    assert len({block["text"] for reply in replies for block in reply["content"]}) == 20


def test_each_question_gets_the_script_on_the_first_tool_that_the_caller_runs(cache_server):
    cache_server.script(tool_turns=2, parallel_calls=3)
    history = []
    replies = run_agent(cache_server.url, history, tools=TOOLS) + run_agent(cache_server.url, history, tools=TOOLS)
    assert names(replies) == [["look_up"] * 3, ["look_up"] * 3, []] * 2
    assert len({call["id"] for reply in replies for call in calls_in(reply)}) == 12


def test_named_tools_rotate_and_take_the_given_arguments(cache_server):
    cache_server.script(tool_turns=3, tools={"final_result": {"topic": "mine"}, "absent": {}, "look_up": None})
    replies = run_agent(cache_server.url, tools=TOOLS)
    assert names(replies) == [["final_result"], ["look_up"], ["final_result"], []]
    assert [calls_in(reply)[0]["input"] for reply in replies[:2]] == [{"topic": "mine"}, {"topic": "example2"}]


def test_a_script_that_could_not_be_played_fails_the_assertion(cache_server):
    cache_server.script(tool_turns=3, tools=["look-up"])
    run_agent(cache_server.url)
    with pytest.raises(AssertionError, match="no request offered a tool that it could call"):
        cache_server.assert_cached()


def trimmed(history):
    return history[:1] + history[1:][-2:]


def with_other_ids(history):
    return json.loads(json.dumps(history).replace("toolu_", "call_"))


def as_text(history):
    return [{"role": message["role"], "content": json.dumps(message["content"])} for message in history]


@pytest.mark.parametrize("rewrite", [trimmed, with_other_ids, as_text])
def test_an_agent_that_rewrites_its_history_still_reaches_the_end(cache_server, rewrite):
    cache_server.script(tool_turns=5)
    replies = run_agent(cache_server.url, build=lambda history: request(*rewrite(history), tools=[TOOL]))
    assert len(replies) == 6


@pytest.mark.parametrize(
    ("tool_turns", "choice", "called"),
    [
        (1, {"type": "none"}, []),
        (1, {"type": "auto", "disable_parallel_tool_use": True}, ["look_up"]),
        (1, {"type": "any"}, ["look_up", "look_up"]),
        (0, {"type": "any"}, ["final_result"]),
        (0, {"type": "tool", "name": "look_up"}, ["look_up"]),
    ],
)
def test_tool_choice_outranks_the_script(cache_server, tool_turns, choice, called):
    cache_server.script(tool_turns=tool_turns, parallel_calls=2)
    assert names([answer(cache_server.url, request(tools=TOOLS, tool_choice=choice))]) == [called]


def test_structured_output_follows_its_schema(cache_server):
    reply = answer(cache_server.url, request(output_config={"format": {"type": "json_schema", "schema": SCHEMA}}))
    assert json.loads(reply["content"][0]["text"]) == {"topic": "example1"}


def test_dropping_scripted_thinking_is_found(cache_server):
    def build(history):
        bare = [turn | {"content": [b for b in turn["content"] if b["type"] != "thinking"]} for turn in history[:-2]]
        return request(*bare, *history[-2:], tools=[TOOL], cache_control=MARKER)

    cache_server.script(tool_turns=3, thinking=True)
    run_agent(cache_server.url, build=build)
    with pytest.raises(AssertionError, match=r"(?s)history-changed.*thinking"):
        cache_server.assert_cached()


@pytest.mark.parametrize(
    "script", [{"tool_turns": -1}, {"tool_turns": "6"}, {"parallel_calls": 0}, {"tools": "look_up"}, {"text": ""}]
)
def test_a_bad_script_is_refused(cache_server, script):
    with pytest.raises(InputError, match=next(iter(script))):
        cache_server.script(**script)


def test_tool_turns_that_no_request_met_fail_although_the_script_has_changed(cache_server):
    cache_server.script(tool_turns=6)
    answer(cache_server.url, request())
    cache_server.script(text="Bye.")
    with pytest.raises(AssertionError, match="no request offered a tool"):
        cache_server.assert_cached()


def test_calls_that_get_no_result_are_no_turns_but_one_round_is_enough(cache_server):
    cache_server.script(tool_turns=6)
    reply = answer(cache_server.url, first := request(tools=[TOOL]))
    with pytest.raises(AssertionError, match="no request came back"):
        cache_server.assert_cached()
    result = {"type": "tool_result", "tool_use_id": calls_in(reply)[0]["id"], "cache_control": MARKER}
    answer(cache_server.url, request(*first["messages"], assistant(*reply["content"]), user(result), tools=[TOOL]))
    cache_server.assert_cached()
