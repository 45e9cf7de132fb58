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
    cache_server.script(tool_turns=2, thinking=True, latency=0, text="Done.")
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


@pytest.mark.parametrize("send", [whole, streamed])
def test_it_calls_the_tools_that_codex_declares(cache_server, client, send):
    namespaces = [
        {"type": "namespace", "name": "shell", "description": "", "tools": [{"type": "custom", "name": "exec"}]},
        {"type": "namespace", "name": "books", "description": "", "tools": TOOLS},
    ]
    items = [{"type": "additional_tools", "role": "developer", "tools": namespaces}, *OPENING]
    cache_server.script(tool_turns=2, tools={"exec": "1 + 1", "books.look_up": {"topic": "tides"}})
    (first,) = send(client, model="gpt-6-sol", input=items).output
    assert (first.type, first.namespace, first.name, first.input) == ("custom_tool_call", "shell", "exec", "1 + 1")
    items += [first, {"type": "custom_tool_call_output", "call_id": first.call_id, "output": "2"}]
    (second,) = send(client, model="gpt-6-sol", input=items).output
    assert (second.namespace, second.name, second.arguments) == ("books", "look_up", '{"topic":"tides"}')
    cache_server.assert_cached()


def test_a_compaction_gives_items_that_the_conversation_goes_on_from(cache_server, client):
    run_agent(client, model="gpt-6-sol")
    # The SDK's own type for the output lacks the user's messages, which its documentation promises.
    compacted = client.responses.with_raw_response.compact(model="gpt-6-sol", input=OPENING).http_response.json()
    assert [item.get("role", item["type"]) for item in compacted["output"]] == ["user", "compaction"]
    assert whole(client, model="gpt-6-sol", input=[OPENING[0], *compacted["output"]]).output_text == "Done."
    triggered = streamed(client, model="gpt-6-sol", input=[*OPENING, {"type": "compaction_trigger"}])
    assert [item.type for item in triggered.output] == ["compaction"]
    assert not cache_server.report().errors


def test_counting_tokens_is_near_the_usage(client):
    counted = client.responses.input_tokens.count(model="gpt-6-sol", input=OPENING).input_tokens
    assert counted == pytest.approx(whole(client, model="gpt-6-sol", input=OPENING).usage.input_tokens, rel=0.05)


def test_each_vendors_sdk_lists_its_models(client, direct):
    assert {"gpt-6-sol", "claude-sonnet-4-6"} <= {model.id for model in client.models.list()}
    assert {model.id.partition("-")[0] for model in direct.models.list()} == {"claude"}
    assert direct.models.retrieve("claude-sonnet-4-6").id == client.models.retrieve("claude-sonnet-4-6").id
