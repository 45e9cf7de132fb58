"""The cost gate, with builders that take less than a whole request."""

import json

import pytest

from pytest_cachecheck import assert_replay, place_breakpoints
from pytest_cachecheck.cli import main
from tests.conformance import builders
from tests.conformance.test_interface import marked, marks_chat

TOOLS = [{"name": "find", "description": "Find it. " * 300, "input_schema": {"type": "object"}}]


@pytest.fixture(params=["messages", "chat"])
def log(request, tmp_path):
    history, lines = [], []
    for turn in range(6):
        history.append({"role": "user", "content": f"Question {turn}. " * 400})
        given = {"model": "claude-sonnet-4-6", "max_tokens": 9, "system": "A rule. " * 900, "tools": TOOLS}
        body = place_breakpoints(given | {"messages": history})
        lines.append(json.dumps(builders.to_chat(builders.decoded(body)) if request.param == "chat" else body))
        history.append({"role": "assistant", "content": f"Answer {turn}."})
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    return tmp_path / "log.jsonl"


@pytest.mark.parametrize(
    ("builder", "input"),
    [
        (marked, None),
        (lambda messages: {"messages": marked(messages)}, None),
        (marks_chat, "chat"),
        (lambda messages, system: marks_chat(messages), "chat"),
    ],
)
def test_what_a_builder_does_not_take_is_neither_a_cost_nor_a_saving(log, builder, input):
    comparison = assert_replay(log, builder=builder, input=input, max_cost_increase=0).comparison
    assert comparison.after.usage.prompt == comparison.before.usage.prompt


@pytest.mark.parametrize("input", ["messages", "chat"])
def test_messages_that_lose_their_marker_fail(log, input):
    with pytest.raises(AssertionError, match="cost-increase"):
        assert_replay(log, builder=lambda messages: messages, input=input, max_cost_increase=5)


def test_the_command_takes_the_same_options(log, monkeypatch):
    monkeypatch.chdir(log.parent)
    (log.parent / "app.py").write_text("def build(history):\n    assert history[0]['role'] == 'system'\n")
    options = ["replay", "log.jsonl", "--builder", "app:build", "--takes", "messages"]
    assert (main([*options, "--input", "chat"]), main(options)) == (0, 1)
