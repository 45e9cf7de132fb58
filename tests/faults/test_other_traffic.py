"""What a log holds besides plain successful requests to Claude: failures, token counts, threads, other vendors."""

import pytest

from tests.faults import wires
from tests.faults.stages import Stage, assert_one, assert_quiet, cached, interleave, mark
from tests.traffic import MARKER, MODEL, judge, text, user


def entries(bodies, wire=wires.api, **fields):
    return [wire(body).entry(**fields) for body in bodies]


def agent():
    return [cached(body) for body in Stage().agent()]


@pytest.mark.parametrize("wire", [wires.api, wires.converse, wires.chat])
@pytest.mark.parametrize("status", [429, 500, 529])
def test_each_request_fails_once_before_it_succeeds(wire, status):
    assert_quiet(judge(*interleave(entries(agent(), wire, status=status), entries(agent(), wire, status=200))))


def test_a_failed_question_is_abandoned():
    bodies = Stage().chat()
    abandoned = Stage().ask(*bodies[2]["messages"][:-1], user("Something else"))
    log = entries(map(cached, bodies), status=200)
    log.insert(2, wires.api(cached(abandoned)).entry(status=529))
    assert_quiet(judge(*log))


def test_falling_back_to_another_model_after_an_overload_is_reported_once():
    bodies = agent()
    fallen_back = [body | {"model": "claude-opus-4-8"} for body in bodies[2:]]
    log = [*entries(bodies[:2], status=200), *entries(bodies[2:3], status=529), *entries(fallen_back, status=200)]
    assert assert_one(judge(*log), "model-changed", severity=None).also == ()


def test_a_fault_shows_through_failed_attempts():
    bodies = agent()
    for turn, body in enumerate(bodies):
        body["system"][0]["text"] += f" Time: 10:{turn + 10}:00"
    log = interleave(entries(bodies, status=529), entries(bodies, status=200))
    assert_one(judge(*log), "system-changed", cause="clock")


def counting(body):
    return {"url": f"{wires.API}/count_tokens", "body": wires.without(body, "max_tokens")}


def test_counting_tokens_needs_no_markers_and_breaks_no_prefix():
    counts = [counting(wires.without(body, "tools")) for body in Stage().agent()]
    assert_quiet(judge(*interleave(counts, entries(agent()))))


def test_counting_tokens_still_validates_markers():
    body = agent()[0]
    mark(body["messages"][0]["content"], ttl="1h")
    assert_one(judge(counting(body)), "ttl-order")


def test_a_thread_whose_start_was_not_recorded_is_not_judged():
    def continuation(turn):
        thread = {"type": "continue", "previous_message_id": f"msg_{turn}"}
        messages = [user(f"Question {turn}")]
        return {"model": MODEL, "max_tokens": 256, "thread": thread, "cache_control": MARKER, "messages": messages}

    report = judge(*entries(map(continuation, range(3))))
    assert_quiet(report)
    assert report.not_judged


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://api.openai.com/v1/chat/completions", "gpt-5"),
        (wires.OPENROUTER, "deepseek/deepseek-chat"),
        ("http://localhost:11434/v1/chat/completions", "llama3.3"),
    ],
)
def test_models_that_take_no_markers_are_not_asked_for_them(url, model):
    others = [{"url": url, "body": wires.chat(body).body | {"model": model}} for body in Stage().chat("bo")]
    assert_quiet(judge(*interleave(others, entries(agent()))))


def test_dashscope_takes_the_last_four_markers_without_an_error():
    body = Stage().ask(user("Hello"))
    body["system"] += [text(f"Section {n}") for n in range(5)]
    for index in range(6):
        mark(body["system"], index)
    url = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions"
    assert not judge({"url": url, "body": wires.chat(body).body | {"model": "qwen-plus"}}).errors


def test_a_proxy_log_holds_each_request_on_the_way_in_and_out():
    assert_quiet(judge(*interleave(entries(agent(), wires.chat), entries(agent(), wires.converse))))


def test_spacing_inside_encoded_arguments_does_not_reach_claude():
    log = entries(agent(), wires.chat)
    for entry in log[1::2]:
        for message in entry["body"]["messages"]:
            for each in message.get("tool_calls", []):
                each["function"]["arguments"] = each["function"]["arguments"].replace('": "', '":"')
    assert_quiet(judge(*log))


def test_streaming_and_plain_calls_share_a_cache():
    log = entries(agent(), wires.converse)
    for entry in log[1::2]:
        entry["url"] += "-stream"
    assert_quiet(judge(*log))


def test_a_conversation_that_moves_to_another_platform_starts_cold():
    bodies = agent()
    assert_one(judge(*entries(bodies[:2]), *entries(bodies[2:], wires.vertex)), "model-changed", severity=None)


def test_an_unknown_model_still_gets_the_structural_rules():
    bodies = [body | {"model": "claude-sonnet-9"} for body in agent()]
    assert_quiet(judge(*bodies))
    bodies[-1]["tools"].reverse()
    assert_one(judge(*bodies), "tools-changed", cause="list-order")


def thread(efforts):
    """A recorded thread: only the first body has the tools and system prompt, and each has only its new message."""
    for turn, effort in enumerate(efforts):
        link = {"type": "continue", "previous_message_id": f"msg_{turn - 1}"} if turn else {"type": "create"}
        body = Stage().ask(
            user(f"Question {turn}"), thread=link, cache_control=MARKER, output_config={"effort": effort}
        )
        answer = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "content": [text(f"Answer {turn}")]}
        sent = wires.api(wires.without(body, "system", "tools") if turn else body)
        yield sent.entry(status=200, response=answer | {"usage": {"input_tokens": 3, "output_tokens": 9}})


def test_a_recorded_thread_is_rebuilt_and_judged():
    assert_quiet(judge(*thread(["low", "low", "low"])))
    assert assert_one(judge(*thread(["low", "low", "max"])), "parameters-changed").request == 2
