"""Steps, rules, summaries, and the end of an agent that has none of its own."""

import pytest

from pytest_cachecheck import InputError
from tests.provider.support import MARKER, TOOL, answer, assistant, calls_in, post, request, run_agent, text, user


def said(reply):
    return [block.get("text") or (block["name"], block["input"]) for block in reply["content"]]


def asking(words, **fields):
    return request(user(text(words, MARKER)), tools=[TOOL], **fields)


def test_steps_are_played_in_order_and_then_the_tool_turns(cache_server):
    call = {"name": "look_up", "arguments": {"topic": "tides"}}
    steps = [{"text": "Looking.", "calls": [call, call]}, {"calls": [call], "times": 2}, {"text": "Found."}]
    cache_server.script(tool_turns=1, tools={"look_up": {}}, text="Usual.", steps=steps)
    history, made = [], ("look_up", {"topic": "tides"})
    replies = run_agent(cache_server.url, history) + run_agent(cache_server.url, history)
    assert list(map(said, replies)) == [
        ["Looking.", made, made],
        [made],
        [made],
        ["Found."],
        [("look_up", {})],
        ["Usual."],
    ]
    cache_server.assert_cached()


@pytest.mark.parametrize(
    ("steps", "why"),
    [([{}, "refusal"], "step 2 .* came for it"), ([{"calls": [{"name": "lookup"}]}], "offered its tools")],
)
def test_a_step_that_was_never_played_fails_the_assertion(cache_server, steps, why):
    cache_server.script(steps=steps)
    run_agent(cache_server.url)
    with pytest.raises(AssertionError, match=why):
        cache_server.assert_cached()


def test_neither_a_side_call_nor_a_rejected_request_uses_up_a_step(cache_server):
    cache_server.script(text="Usual.", steps=[{"text": "First."}, {"text": "Second."}])
    assert said(answer(cache_server.url, asking("Refunds?"))) == ["First."]
    assert said(answer(cache_server.url, request(system="Give this a title."))) == ["Usual."]
    assert post(cache_server.url, request(user(*[text("a", MARKER)] * 5), tools=[TOOL]))[0] == 400
    assert said(answer(cache_server.url, asking("Delivery?"))) == ["Second."]


def test_a_prompt_is_too_long_until_a_shorter_one_comes(cache_server):
    cache_server.script(steps=["too-long"])
    statuses = [post(cache_server.url, asking("word " * size))[0] for size in (50, 50, 60, 40, 60)]
    assert statuses == [400, 400, 400, 200, 200]


def test_fewer_messages_are_shorter_however_long_the_request_for_their_summary(cache_server):
    cache_server.script(steps=["too-long"])
    history = [user(text("Refunds?")), assistant(text("A week."))] * 3
    summarise = user(text("Summarise the conversation. " * 200))
    sent = [[*history, user(text("Returns?"))], [*history, summarise], [*history[:2], summarise]]
    assert [post(cache_server.url, request(*messages))[0] for messages in sent] == [400, 400, 200]


def test_the_first_rule_that_a_request_meets_applies(cache_server):
    rules = [
        {"contains": "a title", "model": "haiku", "text": "Small title."},
        {"contains": "a title", "text": "Title.", "times": 2},
        {"over_tokens": 5000, "text": True},
    ]
    cache_server.script(tool_turns=1, rules=rules, latency=0)
    bodies = [
        asking("Write a title", model="claude-haiku-4-5"),
        asking("Hello", system="You write a title."),
        request(user(text("Write a title")), assistant(text("No.")), user(text("Hello")), tools=[TOOL]),
        asking("Write a title"),
        asking("Write a title"),
        asking("word " * 5000),
    ]
    starts = [said(answer(cache_server.url, body))[0] for body in bodies]
    kinds = [it.split()[0] if isinstance(it, str) else "call" for it in starts]
    assert kinds == ["Small", "Title.", "call", "Title.", "call", "Number"]


@pytest.mark.parametrize(
    ("words", "is_summary"),
    [
        ("Your task is to create a detailed summary of the conversation so far.", True),
        ("Please summarize this conversation.", True),
        ("Context checkpoint. Write a handoff summary for another model.", True),
        ("Summarise the refund policy.", False),
        ("This session continues from an earlier conversation, summarized below. Summary: refunds.", False),
    ],
)
def test_a_request_for_a_summary_gets_words(cache_server, words, is_summary):
    cache_server.script(tool_turns=3)
    assert bool(calls_in(answer(cache_server.url, asking(words)))) != is_summary


@pytest.mark.parametrize(
    "script",
    [
        {"steps": ["overloaded"]},
        {"steps": [{"say": "a"}]},
        {"rules": [{"fail": "refusal", "calls": True}]},
        {"max_turns": 0},
    ],
)
def test_a_bad_step_or_rule_is_refused(cache_server, script):
    with pytest.raises(InputError, match=next(iter(script))):
        cache_server.script(**script)


def test_a_conversation_that_never_ends_is_stopped_and_others_go_on(cache_server):
    cache_server.script(max_turns=5)
    history = []
    for _ in range(5):
        run_agent(cache_server.url, history)
    with pytest.raises(AssertionError, match="went on for 5 turns, the last of them after an answer in words"):
        run_agent(cache_server.url, history)
    answer(cache_server.url, asking("Another question"))
    with pytest.raises(AssertionError, match="the agent was stopped"):
        cache_server.assert_cached(ignore="shared-prefix-uncached")


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        ("run_agent(url, history)", "one conversation went on"),
        ("run_agent(url)", "one test sent"),
        ("post(url, {})", "errors in a row"),
    ],
)
def test_a_test_whose_agent_swallows_every_error_is_ended(pytester, sent, why):
    pytester.makepyfile(f"""
        from tests.provider.support import *

        def test_it(cache_server):
            cache_server.script(max_turns=5 if "agent" in "{sent}" else 500)
            url, history = cache_server.url, []
            while True:
                try:
                    {sent}
                except Exception:
                    pass
    """)
    result = pytester.runpytest_inprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"the agent was stopped, since *{why}*"])
