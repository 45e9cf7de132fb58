"""Builders take Anthropic-shaped requests, whatever the recording's dialect."""

import copy

import pytest

from pytest_cachecheck import place_breakpoints
from tests.replay.support import entry, mark_system, replayed
from tests.traffic import MARKER, prose, text

pytestmark = pytest.mark.usefixtures("repository")

BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6"
SYSTEM, OUTPUT, SCHEMA = prose("system", 8000), prose("output", 3000), {"type": "object"}
POINT = {"cachePoint": {"type": "default"}}

ANTHROPIC = {
    "max_tokens": 99,
    "system": [text(SYSTEM)],
    "tools": [{"name": "read", "description": "Reads.", "input_schema": SCHEMA}],
    "tool_choice": {"type": "auto"},
    "messages": [
        {
            "role": "user",
            "content": [
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
                text("Look"),
            ],
        },
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "read", "input": {"z": 1, "a": 2}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": [text(OUTPUT)]}]},
        {"role": "assistant", "content": [text("Seen")]},
        {"role": "user", "content": [text("Thanks")]},
    ],
}


def converse(length):
    messages = [
        {"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": "AAAA"}}}, {"text": "Look"}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "t1", "name": "read", "input": {"z": 1, "a": 2}}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "t1", "content": [{"text": OUTPUT}]}}]},
        {"role": "assistant", "content": [{"text": "Seen"}]},
        {"role": "user", "content": [{"text": "Thanks"}]},
    ][:length]
    messages[-1]["content"].append(POINT)
    tool = {"toolSpec": {"name": "read", "description": "Reads.", "inputSchema": {"json": SCHEMA}}}
    body = {
        "inferenceConfig": {"maxTokens": 99},
        "system": [{"text": SYSTEM}, POINT],
        "toolConfig": {"tools": [tool], "toolChoice": {"auto": {}}},
        "messages": messages,
    }
    return entry(body, url=f"{BEDROCK}/converse")


def chat(length):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    call = {"id": "t1", "type": "function", "function": {"name": "read", "arguments": '{"z": 1, "a": 2}'}}
    messages = [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": [image, text("Look")]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "t1", "content": [text(OUTPUT)]},
        {"role": "assistant", "content": "Seen"},
        {"role": "user", "content": [text("Thanks")]},
    ][: length + 1]
    messages[-1]["content"][-1]["cache_control"] = MARKER
    body = {
        "model": "anthropic/claude-sonnet-4.6",
        "max_completion_tokens": 99,
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": SCHEMA}}],
        "tool_choice": "auto",
        "messages": messages,
    }
    return entry(body, url="https://openrouter.ai/api/v1/chat/completions")


def invoke_model(length):
    body = ANTHROPIC | {"messages": ANTHROPIC["messages"][:length]}
    return entry(place_breakpoints(body), url=f"{BEDROCK}/invoke")


@pytest.mark.parametrize("dialect", [converse, chat, invoke_model])
class TestEachDialect:
    def test_the_builder_gets_the_anthropic_shape(self, dialect):
        seen = []
        replayed([dialect(5)], builder=lambda request: seen.append(copy.deepcopy(request)))
        [request] = seen
        assert "claude-sonnet-4" in request.pop("model")
        assert request == ANTHROPIC

    def test_translation_costs_nothing_and_hides_nothing(self, dialect):
        traffic = [dialect(length) for length in (1, 3, 5)]
        same = replayed(traffic, builder=place_breakpoints, max_cost_increase=0)
        assert (same.exit_code, same.comparison.after.usage) == (0, same.comparison.before.usage)
        assert replayed(traffic, builder=mark_system, max_cost_increase=0).exit_code == 1


def test_a_builder_may_answer_in_the_recording_s_dialect():
    traffic = [converse(length) for length in (1, 3, 5)]
    result = replayed(traffic, builder=lambda request: converse(len(request["messages"]))["body"], max_cost_increase=0)
    assert (result.exit_code, result.comparison.after.cost) == (0, result.comparison.before.cost)


def test_what_has_no_anthropic_form_is_not_judged():
    guarded = converse(1)
    guarded["body"]["messages"][0]["content"].insert(0, {"guardContent": {"text": {"text": "Look"}}})
    result = replayed([guarded], builder=place_breakpoints)
    assert result.exit_code == 3
    assert result.report.not_judged == {"a request that has no Anthropic form to give the builder": 1}


def test_another_vendor_s_model_is_not_held_against_the_builder():
    nova = converse(1) | {"url": BEDROCK.replace("anthropic.claude-sonnet-4-6", "amazon.nova-lite-v1:0") + "/converse"}
    result = replayed([nova], [converse(1), converse(3)], builder=place_breakpoints)
    assert (result.exit_code, result.comparison.after.calls) == (0, 2)
