"""The real SDKs parse every kind of answer, and a stream adds up to the same as the whole."""

import json

import anthropic
import openai
import pytest
from botocore.exceptions import ClientError
from botocore.validate import ParamValidator

from tests.provider.support import (
    BEDROCK_MODEL,
    HANDBOOK,
    HOUR,
    MARKER,
    MODEL,
    POINT,
    SCHEMA,
    TOOL,
    request,
    text,
    user,
)

TOO_MANY = "A maximum of 4 blocks with cache_control may be provided. Found 5."
FIVE_MARKED = user(*(text(str(number), MARKER) for number in range(5)))


@pytest.fixture(params=[0, 1], ids=["words", "calls"])
def calls(request, cache_server):
    """How many tool calls the first answer has, after its thinking."""
    cache_server.script(
        tool_turns=request.param, parallel_calls=2, thinking=True, tools={"look_up": {"topic": "café"}}, text="Né."
    )
    return 2 * request.param


def test_messages_whole_and_streamed(claude, calls):
    body = request(tools=[TOOL], system=[text(HANDBOOK, HOUR)])
    whole = claude.messages.create(**body)
    with claude.messages.stream(**body) as stream:
        streamed = stream.get_final_message()

    for message in (whole, streamed):
        thinking, *rest = message.content
        assert thinking.thinking.endswith(".")
        assert thinking.signature
        assert [block.input if calls else block.text for block in rest] == ([{"topic": "café"}] * calls or ["Né."])
        assert (message.model, message.stop_reason) == (MODEL, "tool_use" if calls else "end_turn")
    written = whole.usage.cache_creation
    assert written.ephemeral_1h_input_tokens > 1024 > written.ephemeral_5m_input_tokens > 0
    assert streamed.usage.cache_read_input_tokens == whole.usage.cache_creation_input_tokens
    assert streamed.usage.output_tokens > 1


def test_counting_tokens_agrees_with_usage_and_caches_nothing(claude):
    counted = claude.messages.count_tokens(model=MODEL, system=HANDBOOK, messages=request()["messages"])
    assert claude.messages.create(**request()).usage.cache_creation_input_tokens == counted.input_tokens


def test_messages_rejections(claude):
    for send in (claude.messages.create, lambda **body: claude.messages.create(**body, stream=True)):
        with pytest.raises(anthropic.BadRequestError, match=TOO_MANY):
            send(**request(FIVE_MARKED))
    with pytest.raises(anthropic.BadRequestError, match=TOO_MANY):
        claude.messages.count_tokens(model=MODEL, messages=[FIVE_MARKED])


def test_prewarming(claude):
    warm = request(user(text("placeholder")), system=[text(HANDBOOK, MARKER)], max_tokens=0)
    message = claude.messages.create(**warm)
    assert (message.content, message.stop_reason, message.usage.output_tokens) == ([], "max_tokens", 0)
    assert claude.messages.create(**request()).usage.cache_read_input_tokens > 1024
    with pytest.raises(anthropic.BadRequestError, match="max_tokens: 0"):
        claude.messages.create(**warm, stream=True)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("thread", [False, True])
def test_the_tool_runner_runs_the_callers_tools(cache_server, direct, stream, thread):
    topics = []

    @anthropic.beta_tool
    def look_up(topic: str, pages: int) -> str:
        """Look a topic up."""
        topics.append(topic)
        return "Found."

    cache_server.script(tool_turns=4, parallel_calls=2, thinking=True)
    body = request(user(text("Refunds?")), tools=[look_up], cache_control=MARKER)
    direct.beta.messages.tool_runner(**body, stream=stream, **({} if thread else {"thread": False})).until_done()

    assert len(topics) == 8
    assert ("system" not in cache_server.requests[-1]) == thread
    report = cache_server.assert_cached(min_hit_ratio=0.7)
    assert (report.findings, report.not_judged) == ([], {})


def test_thread_errors_have_the_sdks_own_classes(direct):
    def resume(previous):
        thread = {"type": "continue", "previous_message_id": previous}
        return direct.beta.messages.create(model=MODEL, max_tokens=9, messages=[user(text("And?"))], thread=thread)

    first = direct.beta.messages.create(**request(), thread={"type": "create"})
    resume(first.id)
    with pytest.raises(anthropic.types.ThreadAlreadyContinuedError):
        resume(first.id)
    with pytest.raises(anthropic.types.ThreadNotFoundError):
        resume(direct.messages.create(**request()).id)


def test_diagnostics_parse_in_a_stream(direct):
    first = direct.messages.create(**request(), diagnostics={"previous_message_id": None})
    with direct.messages.stream(**request(system="Other."), diagnostics={"previous_message_id": first.id}) as stream:
        reason = stream.get_final_message().diagnostics.cache_miss_reason
    assert (first.diagnostics, reason.type) == (None, "system_changed")


CONVERSE = {
    "system": [{"text": HANDBOOK}, {"cachePoint": {"type": "default", "ttl": "1h"}}],
    "toolConfig": {"tools": [{"toolSpec": {"name": "look_up", "inputSchema": {"json": SCHEMA}}}]},
    "messages": [{"role": "user", "content": [{"text": "Refunds?"}, POINT]}],
}
ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-6"


@pytest.mark.parametrize("model", [BEDROCK_MODEL, ARN])
def test_converse_whole_and_streamed(bedrock, calls, model):
    counted = bedrock.count_tokens(modelId=model, input={"converse": CONVERSE})["inputTokens"]
    whole = bedrock.converse(modelId=model, **CONVERSE)
    events = list(bedrock.converse_stream(modelId=model, **CONVERSE)["stream"])

    del whole["ResponseMetadata"]
    shape = bedrock.meta.service_model.shape_for
    for value, name in [(whole, "ConverseResponse"), *((event, "ConverseStreamOutput") for event in events)]:
        assert ParamValidator().validate(value, shape(name)).generate_report() == ""
    reasoning, *rest = whole["output"]["message"]["content"]
    assert reasoning["reasoningContent"]["reasoningText"]["signature"]
    assert [block["toolUse"]["input"] if calls else block["text"] for block in rest] == (
        [{"topic": "café"}] * calls or ["Né."]
    )
    deltas = [event["contentBlockDelta"] for event in events if "contentBlockDelta" in event]
    second = [delta["delta"] for delta in deltas if delta["contentBlockIndex"] == 1]
    joined = "".join(delta["toolUse"]["input"] if calls else delta["text"] for delta in second)
    assert joined == ('{"topic":"café"}' if calls else "Né.")
    assert events[-2]["messageStop"]["stopReason"] == whole["stopReason"] == ("tool_use" if calls else "end_turn")
    assert [detail["ttl"] for detail in whole["usage"]["cacheDetails"]] == ["1h", "5m"]
    assert events[-1]["metadata"]["usage"]["cacheReadInputTokens"] == whole["usage"]["cacheWriteInputTokens"] == counted


def test_invoke_model_through_boto3(bedrock):
    body = request(anthropic_version="bedrock-2023-05-31")
    del body["model"]
    whole = json.load(bedrock.invoke_model(modelId=BEDROCK_MODEL, body=json.dumps(body))["body"])
    stream = bedrock.invoke_model_with_response_stream(modelId=BEDROCK_MODEL, body=json.dumps(body))["body"]
    start, *_, stop = (json.loads(event["chunk"]["bytes"]) for event in stream)
    assert start["message"]["usage"]["cache_read_input_tokens"] == whole["usage"]["cache_creation_input_tokens"] > 0
    assert stop["type"] == "message_stop"


@pytest.mark.parametrize("operation", ["converse", "converse_stream"])
def test_converse_rejections(bedrock, operation):
    five_points = [{"role": "user", "content": [{"text": "a"}, POINT] * 5}]
    with pytest.raises(ClientError, match=TOO_MANY) as raised:
        getattr(bedrock, operation)(modelId=BEDROCK_MODEL, messages=five_points)
    assert raised.type is bedrock.exceptions.ValidationException


CHAT = {
    "model": "anthropic/claude-sonnet-4.6",
    "messages": [{"role": "system", "content": HANDBOOK}, user(text("Refunds?", MARKER))],
    "tools": [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}],
}


def test_chat_whole_and_streamed(gateway, calls):
    whole = gateway.chat.completions.create(**CHAT)
    with gateway.chat.completions.stream(**CHAT, stream_options={"include_usage": True}) as stream:
        streamed = stream.get_final_completion()

    for (choice,) in (whole.choices, streamed.choices):
        arguments = [json.loads(call.function.arguments) for call in choice.message.tool_calls or ()]
        assert arguments == [{"topic": "café"}] * calls
        assert (choice.message.content, choice.finish_reason) == ((None, "tool_calls") if calls else ("Né.", "stop"))
        assert choice.message.reasoning_details[0]["signature"]
    assert whole.usage.prompt_tokens_details.cache_write_tokens == whole.usage.prompt_tokens > 1024
    assert streamed.usage.prompt_tokens_details.cached_tokens == streamed.usage.prompt_tokens


def test_chat_rejections(gateway):
    with pytest.raises(openai.BadRequestError, match=TOO_MANY):
        gateway.chat.completions.create(**CHAT | {"messages": [FIVE_MARKED]})


def test_another_vendors_model_is_answered_but_not_judged(cache_server, gateway):
    completion = gateway.chat.completions.create(model="qwen-3", messages=[{"role": "user", "content": "Hello"}])
    assert completion.choices[0].message.content.startswith("Number ")
    report = cache_server.report()
    assert (report.requests, report.other_traffic) == ([], 1)
