import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw
from msgspec.structs import astuple, replace

from pytest_cachecheck import dialects
from pytest_cachecheck.dialects import memo
from pytest_cachecheck.dialects.chat import CHAT
from pytest_cachecheck.dialects.converse import CONVERSE
from pytest_cachecheck.dialects.draft import Draft
from pytest_cachecheck.dialects.messages import MESSAGES
from pytest_cachecheck.jsonio import dumps, slice_text, slice_value
from pytest_cachecheck.model import Reply
from pytest_cachecheck.model.pointer import keys
from pytest_cachecheck.model.prompt import Reading
from tests.faults import wires
from tests.traffic import MARKER, assistant, call, judge, marked, request, result, text, thinking, tool, user

POINT = {"cachePoint": {"type": "default"}}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD" * 2000}}
BODIES = {
    "messages": request(
        user(IMAGE, {"type": "document", "source": {"type": "content", "content": [marked(text("page"))]}}),
        assistant(thinking("hm"), call("c1", cache_control=MARKER)),
        user(marked(result("c1", [text("found")]))),
        tools=[marked(tool("look_up", input_schema={"properties": {"cache_control": MARKER}}))],
        system=[text("rules") | {"cache_control": None}],
        thinking={"type": "adaptive"},
        tool_choice={"type": "any"},
        output_config={"effort": "low"},
        cache_control=MARKER,
    ),
    "converse": {
        "modelId": "us.anthropic.claude-sonnet-4-6",
        "toolConfig": {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": POINT}}}, POINT]},
        "system": [{"text": "rules"}, POINT],
        "messages": [
            {"role": "user", "content": [{"image": {"source": {"bytes": "QUJD"}}}, POINT, {"text": "a"}]},
            {
                "role": "assistant",
                "content": [
                    {"reasoningContent": {"reasoningText": {"text": "hm", "signature": "s"}}},
                    {"toolUse": {"toolUseId": "c1", "name": "f", "input": POINT}},
                ],
            },
            {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"json": POINT}]}}, POINT]},
        ],
    },
    "chat": {
        "model": "anthropic/claude-sonnet-4.6",
        "tools": [marked({"type": "function", "function": {"name": "f", "parameters": {"cache_control": MARKER}}})],
        "messages": [
            {"role": "system", "content": [marked(text("rules"))]},
            {"role": "user", "content": [marked({"type": "image_url", "image_url": {"url": "data:,x"}})]},
            {
                "role": "assistant",
                "reasoning_details": [{"type": "reasoning.text", "text": "hm", "signature": "s"}],
                "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "f", "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": "c1", "content": [marked(text("found"))]},
        ],
    },
}


def prompt_of(body, url=""):
    sliced = slice_text(json.dumps(body))
    return dialects.parse(dialects.route(url, sliced), sliced)


def at(body, pointer):
    for key in keys(pointer):
        body = body[int(key) if isinstance(body, list) else key]
    return body


@pytest.mark.parametrize("dialect", BODIES)
def test_markers_are_found_by_position_and_not_in_user_data(dialect):
    prompt = prompt_of(BODIES[dialect])
    assert (prompt.route.dialect.name, prompt.route.facts.id, prompt.flaws) == (dialect, "claude-sonnet-4-6", ())
    assert [at(BODIES[dialect], point.pointer)["type"] for point in prompt.breakpoints] in (
        ["ephemeral"] * 4,
        ["default"] * 4,
    )


@pytest.mark.parametrize("dialect", BODIES)
def test_stripping_markers_changes_no_digest_and_not_the_original(dialect):
    body = copy.deepcopy(BODIES[dialect])
    stripped = prompt_of(dialects.strip_markers(body))
    assert body == BODIES[dialect]
    assert (stripped.breakpoints, stripped.keys) == ((), prompt_of(body).keys)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("hello", [text("hello")], True),
        ([text("a")], [{"text": "a", "citations": None, "type": "text"}], True),
        ([result("c", "a")], [result("c", [text("a")]) | {"is_error": False}], True),
        ([call("c")], [call("c") | {"caller": {"type": "direct"}}], True),
        ([IMAGE], [{"source": dict(reversed(IMAGE["source"].items())), "type": "image"}], True),
        ([IMAGE], [IMAGE | {"source": IMAGE["source"] | {"data": "QUJD" * 1999 + "QUJE"}}], False),
        ([call("c", a=1, b=2)], [call("c", b=2, a=1)], False),
        ([call("c", a=1)], [call("c", a=True)], False),
        ([call("c", a=2**70)], [call("c", a=2**70 + 1)], False),
        ([call("c", a=None)], [call("c")], False),
        ("\ud800", "\ud801", False),
    ],
)
def test_blocks_are_equal_when_the_provider_renders_them_alike(one, other, same):
    ours, theirs = (prompt_of(request({"role": "user", "content": content})).keys for content in (one, other))
    assert (ours == theirs) is same


BEDROCK = "https://bedrock-runtime.<REGION>.amazonaws.com/model"
VERTEX = "https://aiplatform.googleapis.com/v1/publishers/anthropic/models"
OPENROUTER = "https://openrouter.ai/api/v1/chat/completions"


@pytest.mark.parametrize(
    ("url", "model", "expected"),
    [
        ("https://api.anthropic.com/v1/messages?beta=true", "claude-haiku-4-5-20251001", "anthropic claude-haiku-4-5"),
        ("http://localhost:8787/anthropic/v1/messages", "claude-sonnet-4-0", "gateway claude-sonnet-4"),
        (f"{BEDROCK}/eu.anthropic.claude-opus-4-6-v1/invoke", None, "bedrock claude-opus-4-6"),
        (f"{BEDROCK}/anthropic.claude-3-7-sonnet-20250219-v1%3A0/converse-stream", None, "bedrock claude-3-7-sonnet"),
        (f"{VERTEX}/claude-haiku-4-5@20251001:rawPredict", None, "vertex claude-haiku-4-5"),
        (OPENROUTER, "anthropic/claude-opus-5.6:nitro", "openrouter claude-opus-5-6"),
        (OPENROUTER, "anthropic/claude-4.5-sonnet", "openrouter claude-sonnet-4-5"),
        ("https://api.openai.com/v1/chat/completions", "gpt-5", "openai gpt-5"),
        ("https://gateway.example/v1/chat/completions", "house-model", None),
    ],
)
def test_routes(url, model, expected):
    found = dialects.route(url, slice_value(request(user("a"), model=model)))
    assert (found and f"{found.platform.name} {found.facts.id}") == expected


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


ODD_VALUES = [None, True, 0, 1.5, "", " ", "text", [], [None], [[]], ["a"], {}, {"type": []}, {"type": "text"}, MARKER]
URLS = {
    "messages": "https://api.anthropic.com/v1/messages",
    "converse": f"{BEDROCK}/anthropic.claude-sonnet-4-6/converse",
    "chat": OPENROUTER,
}


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(BODIES)), st.data())
def test_a_wrong_type_anywhere_is_judged_or_counted(dialect, data):
    body = json.loads(json.dumps(BODIES[dialect]))
    *path, last = data.draw(st.sampled_from(list(places(body))))
    at(body, "".join(f"/{key}" for key in path))[last] = data.draw(st.sampled_from(ODD_VALUES))
    entries = [{"url": URLS[dialect], "body": it} for it in (BODIES[dialect], body, BODIES[dialect])]
    report = judge(*entries, one_conversation=data.draw(st.booleans()))
    assert not report.problems
    assert len(report.requests) + report.other_traffic == 3


def test_stripping_survives_a_message_that_is_only_a_cache_point():
    body = {"modelId": "m", "messages": [POINT, {"role": "user", "content": [{"text": "a"}, POINT]}]}
    assert dialects.strip_markers(body)["messages"] == [{"role": "user", "content": [{"text": "a"}]}]


def spelled_out(segment):
    return replace(segment, blocks=tuple(replace(block, stored=block.value) for block in segment.blocks))


@pytest.mark.parametrize("wire", [wires.api, wires.invoke, wires.chat])
@pytest.mark.parametrize("role", ["user", "assistant"])
@pytest.mark.parametrize("words", ["Which berth?", 'A "quote",\n\ta tab and Tromsø', " ", ""])
def test_the_shortcut_for_a_plain_message_gives_what_the_long_way_does(wire, role, words):
    sent = wire(request(user("Hello")))
    route = dialects.route(sent.url, slice_value(sent.body))
    parts = text(words), marked(text(words)), marked(text(words), "1h"), text(words) | {"cache_control": None}
    for content in (words, *([part] for part in parts)):
        message, draft = {"role": role, "content": content}, Draft("user", route.reading)
        route.dialect.read_message(message, draft)
        parsed = route.dialect.read_plain_message(Raw(dumps(message)))
        assert (parsed and astuple(spelled_out(parsed[0]))) == (astuple(draft.finish()) if words.strip() else None)


@pytest.mark.parametrize(
    ("last", "is_plain"),
    [
        (text("For Ada."), True),
        (marked(text("Rules.")), True),
        (marked(text("For Ada."), "1h"), True),
        (marked(text("For Ada."), "2h"), False),
        (text("x-anthropic-billing-header: 1"), False),
        (text(""), False),
    ],
)
def test_the_shortcut_for_a_system_prompt_gives_what_the_long_way_does(last, is_plain):
    system, draft = [marked(text("Rules.")), last], Draft("system")
    MESSAGES.read_system(system, draft)
    parsed = MESSAGES.read_plain_system([Raw(dumps(block)) for block in system])
    assert (parsed and astuple(spelled_out(parsed[0]))) == (astuple(draft.finish()) if is_plain else None)


def test_a_stored_conversation_is_not_forgotten_while_it_is_in_use():
    stored, url = dialects.StoredResponses(one_conversation=False), "https://api.openai.com/v1/responses"
    for turn in range(300):
        body = slice_value({"model": "gpt-5.6", "conversation": "conv_1", "input": f"Question {turn}"})
        prompt = stored.parse(dialects.route(url, body), body)
        stored.remember(prompt, body, Reply(id=f"resp_{turn}"))
    assert prompt.message_count == 600


def test_the_memo_forgets_what_is_out_of_use_and_keeps_the_rest(monkeypatch):
    monkeypatch.setattr(memo, "_GENERATION_BYTES", 10_000)
    messages = memo.Memo("user", MESSAGES.read_message, Reading())
    idle, busy = (Raw(dumps(user(words))) for words in ("Sent once.", "Sent every time."))
    first = messages.each([idle, busy])
    for number in range(100):
        messages.each([busy, Raw(dumps(user(f"Question {number}")))])
    again = messages.each([idle, busy])
    assert [it.blocks for it in again] == [it.blocks for it in first]
    assert again[0] is not first[0]
    assert again[1] is first[1]


def test_thinking_survives_the_way_to_chat_and_back():
    reply = assistant(thinking("Which berth?"), {"type": "redacted_thinking", "data": "c2VhbGVk"}, "The north one.")
    assert CHAT.to_messages(CHAT.from_messages(request(user("Hi"), reply)))["messages"][1] == reply


def test_thinking_survives_the_way_from_converse():
    reply = assistant(thinking("Which berth?"), {"type": "redacted_thinking", "data": "c2VhbGVk"}, "The north one.")
    body = wires.converse(request(user("Hi"), reply)).entry()["body"]
    assert CONVERSE.to_messages(body)["messages"][1] == reply
