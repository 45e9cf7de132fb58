"""Usage and content from whole and streamed responses, in each dialect."""

import gzip

import pytest

from pytest_cachecheck.model import Usage
from pytest_cachecheck.readers.responses import read_reply
from tests.readers.recorders import b64, event_stream, sse, text

USAGE = Usage(input=3, cache_read=2000, cache_write=500, cache_write_1h=200, output=9)
MESSAGES = {
    "input_tokens": 3,
    "cache_read_input_tokens": 2000,
    "cache_creation_input_tokens": 500,
    "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 200},
    "output_tokens": 9,
}
CONVERSE = {
    "inputTokens": 3,
    "cacheReadInputTokens": 2000,
    "cacheWriteInputTokens": 500,
    "cacheDetails": [{"ttl": "1h", "inputTokens": 200}, {"ttl": "5m", "inputTokens": 300}],
    "outputTokens": 9,
}
LITELLM = {
    "prompt_tokens": 2503,
    "prompt_tokens_details": {
        "cached_tokens": 2000,
        "cache_creation_token_details": {"ephemeral_1h_input_tokens": 200},
    },
    "cache_creation_input_tokens": 500,
    "completion_tokens": 9,
}


def block(index, start, *deltas, **stop):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index, **stop},
    ]


def stream(*events):
    return [
        {"type": "message_start", "message": {"id": "msg_1", "content": [], "usage": MESSAGES | {"output_tokens": 1}}},
        *events,
        {"type": "message_delta", "usage": {"output_tokens": 9, "cache_read_input_tokens": None}},
        {"type": "message_stop"},
    ]


RESPONSES = {
    "messages": {"usage": MESSAGES},
    "messages text": text({"usage": MESSAGES}, indent=2),
    "messages sse": sse(stream()),
    "messages sse with CRLF, gzipped": gzip.compress(sse(stream()).replace(b"\n", b"\r\n")),
    "messages events": stream(),
    "invoke stream": event_stream({"bytes": b64(text(event).encode()), "p": "abc"} for event in stream()),
    "converse": {"usage": CONVERSE},
    "converse stream": event_stream([{"role": "assistant"}, {"delta": {"text": "bytes"}}, {"usage": CONVERSE}]),
    "converse events": [{"messageStart": {}}, {"metadata": {"usage": CONVERSE}}],
    "chat": {"usage": LITELLM},
    "chat sse": b": keep-alive\n\n" + sse([{"usage": None}, {"usage": LITELLM}]) + b"data: [DONE]\n\n",
}


@pytest.mark.parametrize("name", RESPONSES)
def test_usage(name):
    reply = read_reply(RESPONSES[name])
    assert (reply.usage, reply.iterated, reply.content) == (USAGE, False, None)


def test_openrouter_counts_cached_tokens_within_the_prompt():
    usage = {"prompt_tokens": 2503, "prompt_tokens_details": {"cached_tokens": 2000, "cache_write_tokens": 500}}
    assert read_reply({"usage": usage}).usage == Usage(3, 2000, 500)


def test_a_later_count_of_zero_wins():
    events = [*stream(), {"type": "message_delta", "usage": {"cache_read_input_tokens": 0}}]
    assert read_reply(sse(events)).usage.cache_read == 0


def test_a_stream_that_was_cut_off_keeps_its_first_counts():
    assert read_reply(sse(stream())[:-70]).usage.cache_read == 2000


@pytest.mark.parametrize(
    "response", [None, b"", "<html>", b"\x1f\x8b???", {"error": {}}, {"usage": []}, [1], b"\0\0\0\0"]
)
def test_a_response_that_tells_nothing(response):
    assert read_reply(response) is None


@pytest.mark.parametrize(
    ("response", "iterated"),
    [
        ({"usage": MESSAGES | {"server_tool_use": {"web_search_requests": 1}}}, True),
        ({"usage": MESSAGES | {"server_tool_use": {"web_search_requests": 0}}}, False),
        ({"usage": MESSAGES | {"iterations": [{"type": "compaction"}]}}, True),
        ({"usage": MESSAGES | {"iterations": [{"type": "message"}] * 2}}, True),
        ({"usage": MESSAGES | {"iterations": [{"type": "message"}]}}, False),
        ({"usage": MESSAGES, "content": [{"type": "mcp_tool_use"}]}, True),
        ({"usage": MESSAGES, "content": [{"type": "tool_use"}]}, False),
        (sse(stream(*block(0, {"type": "server_tool_use"}))), True),
    ],
)
def test_work_on_the_server_is_noticed(response, iterated):
    assert read_reply(response).iterated is iterated


def test_a_stream_is_put_together_only_if_its_content_must_come_back():
    said = stream(*block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}))
    searched = stream(*block(0, {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}))
    assert read_reply(sse(said), {"thread": None}).content is None
    assert [it["type"] for it in read_reply(sse(searched), {}).content] == ["server_tool_use"]


def test_a_threads_content_is_assembled_from_its_stream():
    events = stream(
        *block(
            0,
            {"type": "thinking", "thinking": ""},
            {"type": "thinking_delta", "thinking": "hm"},
            {"type": "signature_delta", "signature": "s"},
        ),
        *block(1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": piece} for piece in "ok")),
        *block(
            2,
            {"type": "tool_use", "input": {}},
            *({"type": "input_json_delta", "partial_json": piece} for piece in '{"a":1}'),
        ),
        *block(
            3, {"type": "tool_use", "input": {}}, {"type": "input_json_delta", "partial_json": '{"a'}, incomplete=True
        ),
    )
    thread = {"thread": {"type": "create"}}
    reply = read_reply(sse(events), thread)
    assert reply.id == "msg_1"
    assert reply.content == [
        {"type": "thinking", "thinking": "hm", "signature": "s"},
        {"type": "text", "text": "ok"},
        {"type": "tool_use", "input": {"a": 1}},
    ]
    assert read_reply(sse(events[:-1]), thread).content is None


def test_counts_written_as_text():
    assert read_reply({"usage": {"input_tokens": "3", "cache_read_input_tokens": "2000"}}).usage == Usage(3, 2000)


@pytest.mark.parametrize(
    ("response", "thought"),
    [
        ({"usage": MESSAGES, "content": [{"type": "redacted_thinking"}]}, True),
        (sse(stream(*block(0, {"type": "thinking"}))), True),
        ({"usage": MESSAGES | {"output_tokens_details": {"thinking_tokens": 5}}}, True),
        (sse(stream(*block(0, {"type": "text"}, {"type": "text_delta", "text": "thinking"}))), False),
        (
            {"usage": CONVERSE, "output": {"message": {"content": [{"reasoningContent": {"redactedContent": "x"}}]}}},
            True,
        ),
        (event_stream([{"delta": {"reasoningContent": {"signature": "s"}}}, {"usage": CONVERSE}]), True),
        ({"usage": LITELLM, "choices": [{"message": {"thinking_blocks": [{}]}}]}, True),
        (sse([{"choices": [{"delta": {"reasoning_details": [{"signature": "s"}]}}]}, {"usage": LITELLM}]), True),
        ({"usage": LITELLM, "choices": [{"message": {"reasoning_details": []}}]}, False),
    ],
)
def test_thinking_is_noticed(response, thought):
    assert read_reply(response).thought is thought
