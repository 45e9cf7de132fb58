"""The real openai SDK against the fake provider, for OpenAI's models and for Claude behind the Responses API."""

import json

import openai
import pytest

from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.judging import audit_traffic
from pytest_cachecheck.config import Settings
from tests.provider.support import HANDBOOK, MARKER, SCHEMA

TOOLS = [{"type": "function", "name": "look_up", "parameters": SCHEMA, "strict": False}]
OPENING = [{"role": "developer", "content": HANDBOOK}, {"role": "user", "content": "Refunds?"}]


@pytest.fixture
def client(cache_server):
    cache_server.script(tool_turns=2, thinking=True, latency=0)
    options = {"api_key": "dummy", "max_retries": 0, "_strict_response_validation": True}
    with openai.OpenAI(base_url=f"{cache_server.url}/v1", **options) as client:
        yield client


def whole(client, **request):
    return client.responses.create(**request)


def streamed(client, **request):
    with client.responses.stream(**request) as stream:
        text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        assert text == stream.get_final_response().output_text
        return stream.get_final_response()


def run_agent(client, send=whole, *, stored=False, **request):
    items, answers = list(OPENING), []
    while True:
        answers.append(answer := send(client, input=items, tools=TOOLS, **request))
        calls = [item for item in answer.output if item.type == "function_call"]
        if not calls:
            return answers
        assert json.loads(calls[0].arguments).keys() == {"topic"}
        results = [{"type": "function_call_output", "call_id": it.call_id, "output": "Found. " * 90} for it in calls]
        items = results if stored else [*items, *answer.output, *results]
        request |= {"previous_response_id": answer.id} if stored else {}


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("send", [whole, streamed])
@pytest.mark.parametrize(
    "request_", [{"model": "gpt-6-sol"}, {"model": "claude-sonnet-4-6", "extra_body": {"cache_control": MARKER}}]
)
def test_each_turn_reads_what_the_last_one_cached(cache_server, client, request_, send, stored):
    answers = run_agent(client, send, stored=stored, **request_)
    assert [answer.output_text for answer in answers] == ["", "", "Done."]
    usages = [answer.usage for answer in answers]
    assert [it.input_tokens_details.cached_tokens for it in usages] == [0, *[it.input_tokens for it in usages[:2]]]
    assert usages[0].input_tokens_details.cache_write_tokens_details.ttl_30m_tokens > 1024
    assert not cache_server.report().findings


def test_an_earlier_model_writes_nothing_and_reads_in_steps(client):
    first, second, _ = (answer.usage for answer in run_agent(client, model="gpt-5.4"))
    assert first.input_tokens_details.cache_write_tokens == 0
    assert second.input_tokens_details.cached_tokens == first.input_tokens // 128 * 128


def test_instructions_are_billed_and_never_read_from_gpt_6_2(client):
    usages = [client.responses.create(model="gpt-6.2-sol", instructions=HANDBOOK, input="Hi").usage for _ in range(2)]
    assert usages[1].input_tokens - usages[1].input_tokens_details.cached_tokens >= len(HANDBOOK) // 4


def test_prewarming_writes_for_twelve_hours_and_says_nothing(cache_server, client):
    warmed = whole(client, model="gpt-6-sol", input=OPENING[:1], prompt_cache_options={"prewarm": True, "ttl": "12h"})
    cache_server.advance(3 * 3600)
    read = whole(client, model="gpt-6-sol", input=OPENING).usage.input_tokens_details.cached_tokens
    assert warmed.output == []
    assert read == warmed.usage.input_tokens_details.cache_write_tokens_details.ttl_12h_tokens > 1024


def test_chat_whole_and_streamed(client):
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    request = {"model": "gpt-6-sol", "messages": OPENING, "tools": tools}
    first = client.chat.completions.create(**request)
    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
        second = stream.get_final_completion()
    assert second.choices[0].message.tool_calls[0].function.name == "look_up"
    assert second.usage.prompt_tokens_details.cached_tokens == first.usage.prompt_tokens_details.cache_write_tokens > 0


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"prompt_cache_key": "k" * 65}, "over 64 characters"), ({"previous_response_id": "resp_1"}, "not found")],
)
def test_refusals(client, fields, message):
    with pytest.raises(openai.BadRequestError, match=message):
        whole(client, model="gpt-6-sol", input="Hi", **fields)


@pytest.mark.parametrize("send", [whole, streamed])
def test_the_watcher_links_stored_responses(client, send):
    def with_a_counter(client, **request):
        return send(client, instructions=f"Step {next(steps)}. {HANDBOOK}", **request)

    steps = iter(range(9))
    with watch() as traffic:
        run_agent(client, with_a_counter, stored=True, model="gpt-6-sol")
    [finding] = audit_traffic(traffic, Settings(), demands_marker=False).errors
    assert (finding.rule, finding.pointer, finding.also) == ("system-changed", "/instructions", (2,))
