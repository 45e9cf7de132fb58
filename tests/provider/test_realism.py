"""What clients rely on besides the answer's body: headers, timing, threads and compaction."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import anthropic
import boto3
import pytest

from tests.provider.support import BEDROCK_MODEL, HANDBOOK, MARKER, MODEL, answer, counts, post, request, text, user

SYSTEM = [text(HANDBOOK, MARKER)]


def ask_together(url, count):
    start = Barrier(count)

    def ask(number):
        start.wait()
        return counts(answer(url, request(user(text(f"Question {number}")), system=SYSTEM)))[0] > 0

    with ThreadPoolExecutor(count) as pool:
        return sorted(pool.map(ask, range(count)))


def test_cold_requests_that_start_together_all_write(cache_server):
    cache_server.script(latency=0.5)
    assert ask_together(cache_server.url, 4) == [False] * 4
    assert ask_together(cache_server.url, 4) == [True] * 4
    assert [finding.rule for finding in cache_server.report(one_shots=True).findings] == ["cold-fan-out"]


def test_without_latency_only_the_first_does(cache_server):
    cache_server.script(latency=0)
    assert ask_together(cache_server.url, 4) == [False, True, True, True]


def test_invoke_model_counts_tokens_in_its_headers_and_at_a_streams_end(cache_server):
    body = request(anthropic_version="bedrock-2023-05-31")
    del body["model"]
    with closing(boto3.client("bedrock-runtime", "us-east-1")) as client:
        whole = client.invoke_model(modelId=BEDROCK_MODEL, body=json.dumps(body))
        usage = json.load(whole["body"])["usage"]
        *_, last = client.invoke_model_with_response_stream(modelId=BEDROCK_MODEL, body=json.dumps(body))["body"]
    headers = whole["ResponseMetadata"]["HTTPHeaders"]
    metrics = json.loads(last["chunk"]["bytes"])["amazon-bedrock-invocationMetrics"]
    written = int(headers["x-amzn-bedrock-cache-write-input-token-count"])
    assert written == usage["cache_creation_input_tokens"] == metrics["cacheReadInputTokenCount"] > 1000
    assert int(headers["x-amzn-bedrock-output-token-count"]) == usage["output_tokens"] == metrics["outputTokenCount"]
    assert whole["ResponseMetadata"]["RequestId"] == "req_fake000001"


def test_answers_and_refusals_have_request_ids(cache_server):
    with anthropic.Anthropic() as client:
        assert client.messages.create(**request())._request_id == "req_fake000001"
        with pytest.raises(anthropic.BadRequestError) as refused:
            client.messages.create(**request(user(text("", MARKER))))
    assert refused.value.request_id == "req_fake000002"


@pytest.mark.parametrize("stream", [False, True])
def test_a_compaction_request_gets_a_summary_to_go_on_from(cache_server, stream):
    with anthropic.Anthropic(_strict_response_validation=True) as client:
        asked = request(system=SYSTEM, compaction={"type": "summarize"})
        if stream:
            with client.beta.messages.stream(**asked) as events:
                summary = events.get_final_message()
        else:
            summary = client.beta.messages.create(**asked)
        (block,), (iteration,) = summary.content, summary.usage.iterations
        assert (summary.stop_reason, block.type, iteration.type) == ("compaction",) * 3
        assert block.content
        assert block.signature
        assert summary.usage.cache_creation_input_tokens == 0 < iteration.cache_creation_input_tokens
        rest = {"role": "assistant", "content": [block.to_dict()]}, user(text("And?", MARKER))
        assert client.beta.messages.create(**request(*rest, system=SYSTEM)).usage.cache_read_input_tokens > 1000
    cache_server.assert_cached()


def test_the_tool_runners_thread_reads_its_system_prompt(cache_server):
    @anthropic.beta_tool
    def look_up(topic: str) -> str:
        """Look a topic up."""
        return topic

    cache_server.script(tool_turns=2)
    with anthropic.Anthropic() as client:
        runner = client.beta.messages.tool_runner(**request(user(text("Go")), system=SYSTEM), tools=[look_up])
        assert [message.usage.cache_read_input_tokens > 0 for message in runner] == [False, True, True]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"output_config": {"effort": "low"}}, "thread_fingerprint_mismatch"),
        ({"messages": [user(*(text(str(n), MARKER) for n in range(4)))]}, "thread_unsupported_request"),
    ],
)
def test_a_thread_is_refused_with_the_code_that_clients_act_on(cache_server, change, code):
    first = answer(cache_server.url, request(system=SYSTEM, thread={"type": "create"}))
    thread = {"type": "continue", "previous_message_id": first["id"]}
    body = {"model": MODEL, "max_tokens": 9, "messages": [user(text("And?", MARKER))], "thread": thread}
    status, reply = post(cache_server.url, body | change)
    assert (status, reply["error"]["details"]["error_code"]) == (400, code)
    assert counts(answer(cache_server.url, body))[0] > 1000


def test_prewarming_on_a_streaming_endpoint_is_a_finding(cache_server):
    body = request(anthropic_version="bedrock-2023-05-31", max_tokens=0)
    assert post(cache_server.url, body, f"/model/{BEDROCK_MODEL}/invoke-with-response-stream")[0] == 400
    assert [finding.rule for finding in cache_server.report().findings] == ["prewarm-refused"]


def test_batches_are_not_served(cache_server):
    assert post(cache_server.url, {"requests": []}, "/v1/messages/batches")[0] == 404
