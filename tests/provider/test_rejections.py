"""What the provider rejects, in its words and in each API's error shape."""

import json

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.provider.core import Provider
from pytest_cachecheck.provider.server import CacheServer
from tests.provider.support import (
    BEDROCK_MODEL,
    HOUR,
    MARKER,
    POINT,
    SCHEMA,
    TOOL,
    answer,
    assistant,
    counts,
    post,
    request,
    text,
    user,
)

CONVERSE = f"/model/{BEDROCK_MODEL}/converse"
INVOKE = f"/model/{BEDROCK_MODEL}/invoke"
VERTEX = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-4-6:rawPredict"
MARKED = {"cache_control": MARKER}
ASK = user(text("Refunds?"))
THOUGHT = {"type": "thinking", "thinking": "Look it up. ", "signature": "c2ln"}
CALL = {"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": {"topic": "refunds"}}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [text("Found.")]}
FROM_CODE = {"caller": {"type": "code_execution_20260120", "tool_id": "srvtoolu_1"}}
FIVE_MARKED = user(*(text(str(number), MARKER) for number in range(5)))

REJECTED = [
    (request(FIVE_MARKED), "A maximum of 4 blocks with cache_control may be provided. Found 5."),
    (
        request(user(text("a", MARKER), text("b", HOUR))),
        "messages.0.content.1.cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' "
        "cache_control block. Note that blocks are processed in the following order: `tools`, `system`, `messages`.",
    ),
    (
        request(user(text("a", HOUR)), **MARKED),
        "Top-level cache_control has ttl='5m' but the target block already has cache_control with ttl='1h'. "
        "When both are specified on the same block, they must have matching TTLs.",
    ),
    (
        request(ASK, assistant(THOUGHT | MARKED, CALL), user(RESULT)),
        "messages.1.content.0.thinking.cache_control: Extra inputs are not permitted",
    ),
    (request(user(text("", MARKER))), "messages.0.content.0.text: cache_control cannot be set for empty text blocks"),
    (request(system=[text("", MARKER)]), "system.0: cache_control cannot be set for empty text blocks"),
    (request(user(text(" ", MARKER))), "messages: text content blocks must contain non-whitespace text"),
    (
        request(ASK, assistant(CALL), user(RESULT | {"content": [text("a", MARKER), text("b", MARKER)]})),
        "messages.2.content.0.tool_result.content.1.cache_control: cache_control may not be specified within "
        "`tool_result.content`. Instead, place it directly on `tool_result`",
    ),
    (
        request(tools=[TOOL | {"defer_loading": True} | MARKED]),
        "Tool 'look_up' cannot have both defer_loading=true and cache_control set. "
        "Tools with defer_loading cannot use prompt caching.",
    ),
    (
        request(ASK, assistant(CALL | FROM_CODE), user(RESULT | MARKED)),
        "Tool use result for toolu_1 called by code execution cannot have cache_control. "
        "These blocks are not rendered in Claude's context.",
    ),
    (request(ASK | MARKED), "messages.0.cache_control: Extra inputs are not permitted"),
    (request(user("{}")), "messages.0.content.0: a block is a string, not an object"),
    (
        request(ASK, assistant(text("Refunds are"))),
        "This model does not support assistant message prefill. The conversation must end with a user message.",
    ),
    (request(max_tokens=None), "max_tokens: Field required"),
    (request(max_tokens="64"), "max_tokens: Expected `int | null`, got `str`"),
    (request(thinking={}), "thinking.type: Field required"),
    (request(messages=[]), "messages: at least one message is required"),
    (
        request(thread={"type": "continue", "previous_message_id": "msg_1"}),
        "system: cannot be sent again when continuing a thread",
    ),
]


@pytest.mark.parametrize(("body", "message"), REJECTED, ids=[message[:50] for _, message in REJECTED])
def test_a_rejection_is_in_the_providers_words_and_fails_the_assertion(cache_server, body, message):
    error = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    assert post(cache_server.url, body) == (400, error)
    answer(cache_server.url, request())
    with pytest.raises(AssertionError):
        cache_server.assert_cached()


REASONING = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}
CLOUD = {"anthropic_version": "2026-10-21"}


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        (CONVERSE, {"messages": [user(POINT)]}, "There is nothing available to cache."),
        (
            CONVERSE,
            {"messages": [user({"text": "a"}), assistant(REASONING, POINT), user({"text": "b"})]},
            "Cache point cannot be inserted after reasoning block.",
        ),
        (INVOKE, request(ASK, **MARKED, **CLOUD), "cache_control: Extra inputs are not permitted"),
        (INVOKE, request(diagnostics={}, **CLOUD), "diagnostics: Extra inputs are not permitted"),
        (INVOKE, request(), "anthropic_version: Field required"),
    ],
)
def test_bedrock_rejects_in_its_own_shape(cache_server, path, body, message):
    assert post(cache_server.url, body, path) == (400, {"message": message})


@pytest.mark.parametrize(
    ("path", "status"),
    [("/v1/messages", 200), ("/messages", 200), (VERTEX, 400), ("/bedrock-messages/v1/messages", 400)],
)
def test_the_path_selects_the_platforms_rules(cache_server, path, status):
    scoped = request(user(text("a", MARKER | {"scope": "global"})), **CLOUD)
    assert post(cache_server.url, scoped, path)[0] == status


def test_what_is_only_a_warning_or_a_loss_is_answered(cache_server):
    once_nested = request(ASK, assistant(CALL), user(RESULT | {"content": [text("a", MARKER)]}))
    old_prefill = request(ASK, assistant(text("Refunds are")), model="claude-haiku-4-5")
    assert [post(cache_server.url, body)[0] for body in (once_nested, old_prefill, request(ASK))] == [200] * 3


def test_settings_change_the_report_and_never_what_is_rejected():
    for chosen in (Settings(ignore=("too-many-breakpoints",)), Settings(severity={"too-many-breakpoints": "warning"})):
        with CacheServer(chosen) as server:
            assert post(server.url, request(FIVE_MARKED))[0] == 400
            assert server.report().errors == []


def test_a_rejected_request_writes_nothing(cache_server):
    post(cache_server.url, request(FIVE_MARKED))
    assert counts(answer(cache_server.url, request(user(text("0", MARKER)))))[0] == 0


def test_edits_around_signed_thinking_are_rejected_each_time_they_are_sent(cache_server):
    def turn(thought=THOUGHT, more=(), **fields):
        body = request(ASK, assistant(thought, CALL), user(RESULT), *more, model="claude-opus-5-6", **MARKED, **fields)
        return post(cache_server.url, body)[1].get("error", {}).get("message")

    more = (assistant(text("Within a week.")), user(text("Thanks.")))
    assert turn() is None
    for _ in range(2):
        assert "Invalid `signature` in `thinking` block." in turn(THOUGHT | {"thinking": "Look it up."}, more)
        assert "bound to a different conversation" in turn(more=more, tools=[TOOL])
    assert turn(more=more) is None


def test_a_bug_of_our_own_is_a_500_and_never_a_pass(cache_server, monkeypatch):
    answer(cache_server.url, request())
    monkeypatch.setattr(Provider, "serve", lambda *_: 1 / 0)
    assert post(cache_server.url, request())[0] == 500
    with pytest.raises(AssertionError, match=r"request 2 got a 500: internal error .*ZeroDivisionError"):
        cache_server.assert_cached()


CONVERSE_BODY = {
    "system": [{"text": "Be brief."}, POINT],
    "inferenceConfig": {"maxTokens": 9},
    "toolConfig": {
        "tools": [{"toolSpec": {"name": "look_up", "inputSchema": {"json": SCHEMA}}}],
        "toolChoice": {"tool": {"name": "look_up"}},
    },
    "messages": [
        user({"text": "Refunds?"}),
        assistant(REASONING, {"toolUse": {"toolUseId": "1", "name": "look_up", "input": {}}}),
        user({"toolResult": {"toolUseId": "1", "content": [{"text": "Found."}]}}, POINT),
    ],
}
HEALTHY = {
    "/v1/messages": request(
        ASK,
        assistant(THOUGHT, CALL),
        user(RESULT | MARKED),
        system=[text("Be brief.", HOUR)],
        tools=[TOOL],
        tool_choice={"type": "auto"},
        thinking={"type": "enabled", "budget_tokens": 1024},
        output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
        thread={"type": "create"},
        diagnostics={"previous_message_id": "msg_fake000001"},
    ),
    CONVERSE: CONVERSE_BODY,
    f"/model/{BEDROCK_MODEL}/count-tokens": {"input": {"converse": CONVERSE_BODY}},
    "/v1/chat/completions": {
        "model": "anthropic/claude-sonnet-4.6",
        "tools": [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}],
        "tool_choice": {"type": "function", "function": {"name": "look_up"}},
        "messages": [
            user(text("Refunds?", MARKER)),
            {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "look_up", "arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "1", "content": "Found."},
        ],
    },
}
WRONG = [None, True, -1, 1.5, 10**30, "", "\ud800", [], [None], [[]], {}, {"type": []}]


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(*path, key), *places(child, (*path, key))]]


def with_value(body, place, value):
    body = holder = json.loads(json.dumps(body))  # unlike deepcopy, this shares nothing between places
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return body


@pytest.mark.parametrize("path", HEALTHY)
def test_a_wrong_type_anywhere_is_answered_or_refused_but_never_breaks_the_server(cache_server, path):
    cache_server.script(tool_turns=3, latency=0)
    body = HEALTHY[path]
    answer(cache_server.url, body, path)
    statuses = {
        (place, repr(value)): post(cache_server.url, with_value(body, place, value), path)[0]
        for place in places(body)
        for value in WRONG
    }
    assert {case: status for case, status in statuses.items() if status not in (200, 400)} == {}
    assert {statuses[place, "1.5"] for place in places(body) if place[-1] in ("messages", "role", "content")} == {400}
    assert cache_server.report().errors or cache_server.report().problems


def test_a_lone_surrogate_in_a_request_that_the_engine_does_not_measure(cache_server):
    """Found by fuzzing."""
    body = {"model": "gpt-5", "messages": [user(text("Hello"))], "user": "\ud800"}
    assert answer(cache_server.url, body, "/v1/chat/completions")["usage"]["prompt_tokens"] > 0


def test_a_message_without_blocks_does_not_break_the_next_request(cache_server):
    """Found by fuzzing."""
    post(cache_server.url, request(user()))
    answer(cache_server.url, request(user(text("Refunds?")), assistant(text("Yes.")), user(text("How?", MARKER))))
