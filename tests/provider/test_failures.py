"""Each scripted failure, as each real SDK meets it."""

import anthropic
import openai
import pytest
from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import ProtocolError

from tests.provider.support import BEDROCK_MODEL, HANDBOOK, request

STREAMS = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
QUESTION = [{"role": "user", "content": HANDBOOK}]


def message(client, stream):
    if not stream:
        return client.messages.create(**request())
    with client.messages.stream(**request()) as events:
        return events.get_final_message()


def converse(client, stream):
    """The stop reason."""
    body = {"modelId": BEDROCK_MODEL, "messages": [{"role": "user", "content": [{"text": "Refunds?"}]}]}
    if not stream:
        return client.converse(**body)["stopReason"]
    events = list(client.converse_stream(**body)["stream"])
    return next(event["messageStop"]["stopReason"] for event in events if "messageStop" in event)


def chat(client, stream):
    """The finish reason."""
    answer = client.chat.completions.create(model="gpt-6-sol", messages=QUESTION, stream=stream)
    return (list(answer)[-1] if stream else answer).choices[0].finish_reason


def respond(client, stream):
    """Why the response is incomplete."""
    answer = client.responses.create(model="gpt-6-sol", input=QUESTION, stream=stream)
    response = list(answer)[-1].response if stream else answer
    assert response.status == "incomplete"
    return response.incomplete_details.reason


@STREAMS
def test_an_answer_that_is_stopped_part_way(cache_server, claude, bedrock, gateway, stream):
    cache_server.script(tool_turns=1, steps=["refusal", "max-tokens"] * 4, latency=0)
    refused, cut = message(claude, stream), message(claude, stream)
    assert (refused.stop_reason, refused.stop_details.type, cut.stop_reason) == ("refusal", "refusal", "max_tokens")
    assert cut.content[0].text
    assert [converse(bedrock, stream) for _ in range(2)] == ["content_filtered", "max_tokens"]
    assert [chat(gateway, stream) for _ in range(2)] == ["content_filter", "length"]
    assert [respond(gateway, stream) for _ in range(2)] == ["content_filter", "max_output_tokens"]


@STREAMS
def test_an_overload(cache_server, direct, bedrock, gateway, stream):
    cache_server.script(rules=[{"fail": "overload"}])
    with pytest.raises(anthropic.OverloadedError, match="overloaded_error"):
        message(direct, stream)
    with pytest.raises(bedrock.exceptions.ServiceUnavailableException):
        converse(bedrock, stream)
    for send in (chat, respond):
        with pytest.raises(openai.InternalServerError) as raised:
            send(gateway, stream)
        assert (raised.value.status_code, raised.value.code) == (503, "server_is_overloaded")
    assert cache_server.usage.prompt == 0


def test_an_sdk_retries_an_overload_by_itself_but_hands_an_outage_on(cache_server, direct):
    cache_server.script(steps=["overload", {}, "outage", {}])
    patient = direct.with_options(max_retries=2)
    assert message(patient, False).usage.cache_read_input_tokens == 0
    with pytest.raises(anthropic.OverloadedError):
        message(patient, False)
    assert message(patient, False).usage.cache_read_input_tokens > 0
    assert cache_server.assert_cached().findings == []


@STREAMS
def test_a_prompt_that_is_too_long(cache_server, claude, bedrock, gateway, stream):
    cache_server.script(rules=[{"fail": "too-long"}])
    on_bedrock = isinstance(claude, anthropic.AnthropicBedrock)
    words = "Input is too long" if on_bedrock else r"prompt is too long: 200\d\d\d tokens > 200000 maximum"
    with pytest.raises(anthropic.BadRequestError, match=words):
        message(claude, stream)
    with pytest.raises(ClientError, match=r"ValidationException.*Input is too long"):
        converse(bedrock, stream)
    for send in (chat, respond):
        with pytest.raises(openai.APIError) as raised:
            send(gateway, stream)
        assert raised.value.code == "context_length_exceeded"
    assert cache_server.report().problems == []


@STREAMS
def test_a_cut_stream(cache_server, claude, bedrock, gateway, stream):
    cache_server.script(steps=[{"fail": "cut-stream", "times": 4}])
    with pytest.raises(Exception, match=r"Connection error|peer closed connection"):
        message(claude, stream)
    with pytest.raises((BotoCoreError, ProtocolError)):
        converse(bedrock, stream)
    for send in (chat, respond):
        with pytest.raises(Exception, match=r"Connection error|peer closed connection"):
            send(gateway, stream)
    assert message(claude, stream).usage.cache_read_input_tokens > 0  # the answer had begun, so its prompt was cached


def test_a_cut_stream_delivers_its_first_events(cache_server, direct):
    cache_server.script(steps=["cut-stream"])
    events = direct.messages.create(**request(), stream=True)
    with events:
        assert next(events).type == "message_start"
