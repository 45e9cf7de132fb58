"""What the providers' documents say of defaults, edits, gateways, threads and batches, each with a healthy twin."""

import pytest
from msgspec.structs import replace

from pytest_cachecheck import dialects
from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.audit import Audit
from pytest_cachecheck.facts import PLATFORMS
from pytest_cachecheck.readers.live import exchange_from
from pytest_cachecheck.render.layout import render_layout
from tests.faults import wires
from tests.faults.wires import API, BEDROCK, CHAT, EVERY, MESSAGES, OPENROUTER, VERTEX
from tests.traffic import (
    MARKER,
    assistant,
    broken_rules,
    call,
    conversation,
    judge,
    marked,
    prose,
    request,
    result,
    text,
    thinking,
    tool,
    user,
    with_final_marker,
)

LITELLM = "http://localhost:4000/chat/completions"
SYSTEM = [marked(text(prose("system", 8000)))]
ADAPTIVE = {"thinking": {"type": "adaptive"}}


def verdicts(*entries):
    return [(finding.rule, finding.severity) for finding in judge(*entries).findings]


def effort(level):
    return {"output_config": {"effort": level}}


def two_turns(before, after, **fields):
    """A history, and the next request with its own version of it."""
    opening, more = user(prose("question")), (assistant(prose("answer")), user(prose("next")))
    histories = ((opening, *before), (opening, *after, *more))
    return [request(*it, system=SYSTEM, cache_control=MARKER, **fields) for it in histories]


@pytest.mark.parametrize("wire", EVERY)
@pytest.mark.parametrize(
    ("model", "spelled", "is_default"),
    [
        ("claude-opus-5-6", effort("medium"), True),
        ("claude-opus-5-6", effort("high"), False),
        ("claude-opus-5", effort("high"), True),
        ("claude-opus-5", effort("medium"), False),
        ("claude-opus-5", ADAPTIVE, True),
        ("claude-opus-4-8", ADAPTIVE, False),
    ],
)
def test_defaults_go_by_model(wire, model, spelled, is_default):
    first, second = conversation(2, model=model)
    expected = [] if is_default else [("parameters-changed", "error")]
    assert verdicts(wire(first).entry(), wire(second | spelled).entry()) == expected


def test_skills_are_in_the_key_and_a_containers_id_is_not():
    first, second = conversation(2)
    sheets, slides = ({"type": "anthropic", "skill_id": name} for name in ("xlsx", "pptx"))
    first["container"] = {"skills": [sheets]}
    assert verdicts(first, second | {"container": {"id": "c1", "skills": [dict(reversed(sheets.items()))]}}) == []
    assert broken_rules(first, second | {"container": {"skills": [sheets, slides]}}) == ["parameters-changed"]


REMINDER = {"role": "system", "content": "Be brief.", "clear_at": "next_user_message"}
LOW_EFFORT = {"role": "system", "content": [], **effort("low")}
ASKED = (assistant(prose("first answer")), user(prose("second question")))


def called(**fields):
    return assistant(call("call_1")), user(result("call_1", prose("result")) | fields)


@pytest.mark.parametrize("wire", MESSAGES)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((REMINDER, *ASKED), ASKED),
        ((REMINDER, *ASKED), (REMINDER | {"content": "Be kind."}, *ASKED)),
        ((REMINDER, *ASKED), (wires.without(REMINDER, "clear_at"), *ASKED)),
        ((LOW_EFFORT, *ASKED), ASKED),
        ((LOW_EFFORT, *ASKED), (LOW_EFFORT | effort("max"), *ASKED)),
        (called(status="running"), called(status="completed")),
        (called(toolset_name="browser"), called()),
    ],
)
def test_an_edit_that_leaves_the_text_alone(wire, before, after):
    def rules(*histories):
        return broken_rules(*(wire(body).entry() for body in two_turns(*histories, model="claude-opus-4-8")))

    assert rules(before, before) == []
    assert rules(before, after) == ["history-changed"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (called(), called(status="completed")),
        (called(is_error=True), called(status="failed")),
        (called(), called(is_error=False, toolset_name=None)),
        (called(), (assistant(call("call_1") | {"caller": {"type": "direct"}}), called()[1])),
    ],
)
def test_another_spelling_is_no_edit(before, after):
    assert verdicts(*two_turns(before, after)) == []


REFERENCE = {"type": "tool_reference", "tool_name": "tides"}
SEARCH = {"type": "tool_search_tool_search_result", "tool_references": [REFERENCE]}


@pytest.mark.parametrize(
    "history",
    [
        called(content=[REFERENCE]),
        (assistant({"type": "tool_search_tool_result", "tool_use_id": "s", "content": SEARCH}), ASKED[1]),
        (user({"type": "tool_addition", "tool": {"type": "tool_reference", "name": "tides"}}), *ASKED),
    ],
)
@pytest.mark.parametrize(("edited", "causes"), [("tides", ["loaded-tool"]), ("fares", [])])
def test_a_deferred_tool_counts_once_it_is_referred_to(history, edited, causes):
    tools = [tool("look_up"), tool("tides", defer_loading=True), tool("fares", defer_loading=True)]
    first, second = two_turns(history, history, tools=tools)
    second["tools"] = [it | {"description": "New."} if it["name"] == edited else it for it in tools]
    assert [finding.cause for finding in judge(first, second).findings] == causes


def thoughtful(turns, model="claude-opus-5-6", dropped=(), **fields):
    history = [user(prose("question 0"))]
    for turn in range(1, turns + 1):
        thought = [] if turn in dropped else [thinking(prose(f"thought {turn}"))]
        history += [assistant(*thought, prose(f"answer {turn}")), user(prose(f"question {turn}"))]
    return with_final_marker(request(*history, model=model, system=SYSTEM, **fields))


@pytest.mark.parametrize("wire", EVERY)
@pytest.mark.parametrize(
    ("dropped", "rules"),
    [((), []), ((1,), ["history-changed"]), ((1, 2), ["history-changed"]), ((2,), ["thinking-unbound"])],
)
def test_bound_thinking_may_go_oldest_first_but_not_from_the_middle(wire, dropped, rules):
    assert broken_rules(wire(thoughtful(3)).entry(), wire(thoughtful(4, dropped=dropped)).entry()) == rules


def opening_with(*blocks):
    return lambda body: body | {"messages": [user(*blocks), *body["messages"][1:]]}


def linked(signature):
    return {"type": "image", "source": {"type": "url", "url": f"https://files.test/a.png?sig={signature}"}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (opening_with("Hello"), opening_with("Hello\n")),
        (opening_with("Hello", " "), opening_with("Hello")),
        (opening_with(linked("aaa"), "Hello"), opening_with(linked("bbb"), "Hello")),
        (lambda it: it | {"tools": [tool("a"), tool("b")]}, lambda it: it | {"tools": [tool("b"), tool("a")]}),
    ],
)
def test_what_binding_forgives_hides_no_edit_behind_it(before, after):
    first, second = before(thoughtful(2)), after(thoughtful(3))
    assert "thinking-unbound" not in broken_rules(first, second)
    second["messages"][2] = user(prose("question 1") + " And more.")
    (refusal,) = [finding for finding in judge(first, second).findings if finding.effect == "rejected"]
    assert refusal.rule == "thinking-unbound"
    assert refusal.pointer.startswith("/messages/2/")


def on_mismatch(behaviour):
    return {"thinking": {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": behaviour}}}


@pytest.mark.parametrize(
    ("model", "wire", "fields", "answer", "rule"),
    [
        ("claude-mythos-5-1", wires.api, {}, {}, "thinking-unbound"),
        ("claude-mythos-5-1", wires.invoke, {}, {}, "system-changed"),
        ("claude-opus-5-5", wires.api, {}, {}, "system-changed"),
        ("claude-opus-5-5", wires.api, on_mismatch("error"), {}, "thinking-unbound"),
        ("claude-opus-5-5", wires.converse, on_mismatch("error"), {}, "thinking-unbound"),
        ("claude-opus-5-6", wires.api, on_mismatch("drop_block"), {}, "system-changed"),
        ("claude-opus-5-6", wires.api, {}, {"status": 400}, "thinking-unbound"),
        ("claude-opus-5-6", wires.api, {}, {"status": 200}, "system-changed"),
    ],
)
def test_who_refuses_an_edit_ahead_of_thinking(model, wire, fields, answer, rule):
    edited = thoughtful(2, model, **fields) | {"system": [marked(text("It is 10:01. " + SYSTEM[0]["text"]))]}
    assert broken_rules(wire(thoughtful(1, model, **fields)).entry(), wire(edited).entry(**answer)) == [rule]


@pytest.mark.parametrize(
    ("model", "keep", "dropped", "rules"),
    [
        ("claude-haiku-4-5", None, (1, 2, 3), []),
        ("claude-haiku-4-5", "all", (1,), ["history-changed"]),
        ("claude-haiku-4-5", {"type": "all"}, (), []),
        ("claude-opus-4-8", {"type": "thinking_turns", "value": 2}, (), []),
        ("claude-opus-4-8", {"type": "thinking_turns", "value": 2}, (1, 2), []),
        ("claude-opus-4-8", {"type": "thinking_turns", "value": 2}, (1, 2, 3), ["history-changed"]),
    ],
)
def test_clear_thinking_overrides_the_models_habit(model, keep, dropped, rules):
    fields = {"context_management": {"edits": [{"type": "clear_thinking_20251015", "keep": keep}]}}
    bodies = thoughtful(3, model, **fields), thoughtful(4, model, dropped, **fields)
    assert broken_rules(*bodies, sizes=False, demands_marker=True, demands_prefix=True, one_test=True) == rules


@pytest.mark.parametrize(
    ("answer", "rules"),
    [
        ({}, ["nested-marker"]),
        ({"status": 400}, ["nested-marker"]),
        ({"status": 200}, []),
        ({"status": 200, "response": {"id": "msg_fake000001"}}, ["nested-marker"]),
    ],
)
def test_a_recorded_answer_outranks_a_disputed_refusal(answer, rules):
    body = request(user("Hello"), *called(content=[marked(text("found"))]), system=SYSTEM)
    assert broken_rules(wires.api(body).entry(**answer)) == rules


@pytest.mark.parametrize("wire", [wires.api, wires.vertex, wires.invoke, wires.converse, wires.chat])
def test_edited_thinking_that_was_accepted_is_only_a_miss(wire):
    first, second = thoughtful(1, "claude-sonnet-5"), thoughtful(2, "claude-sonnet-5")
    second["messages"][1]["content"][0]["thinking"] = "Tidied."
    assert broken_rules(wire(first).entry(), wire(second).entry()) == ["thinking-altered"]
    assert broken_rules(wire(first).entry(), wire(second).entry(status=200)) == ["history-changed"]


def five_markers(**fields):
    return request(user(*(marked(text(prose(n, 2000))) for n in range(5))), **fields)


def test_it_does_not_outrank_a_certain_one():
    assert verdicts(wires.api(five_markers()).entry(status=200)) == [("too-many-breakpoints", "error")]


@pytest.mark.parametrize(("model", "rules"), [("claude-opus-4-6", []), ("claude-opus-4-5", ["unsupported-marker"])])
def test_bedrock_takes_the_top_level_marker_by_model(model, rules):
    body = request(user(prose("long", 30_000)), model=model, cache_control=MARKER)
    assert broken_rules(wires.invoke(body).entry()) == rules


@pytest.mark.parametrize("host", ["aws-external-anthropic.us-east-1.api.aws", "claude.googleapis.com"])
def test_the_clouds_that_anthropic_runs_add_no_markers_of_their_own(host):
    platform = dialects.address_of(f"https://{host}/v1/messages").platform
    assert replace(platform, name="anthropic", hosts=("api.anthropic.com",)) == PLATFORMS["anthropic"]


def through(url, body, **answer):
    return wires.chat(body)._replace(url=url).entry(**answer)


@pytest.mark.parametrize(
    ("url", "as_string", "expected"),
    [
        (LITELLM, True, []),
        (LITELLM, False, [("misplaced-marker", "error")]),
        (OPENROUTER, False, [("misplaced-marker", "warning")]),
        ("https://ai-gateway.vercel.sh/v1/chat/completions", False, []),
    ],
)
def test_a_marker_on_a_chat_message(url, as_string, expected):
    words = prose("question", 8000)
    message = marked({"role": "user", "content": words if as_string else [text(words)]})
    assert verdicts({"url": url, "body": request(message)}) == expected


@pytest.mark.parametrize("empty", [{"content": "", "cache_control": MARKER}, {"content": [marked(text(""))]}])
def test_litellm_skips_empty_system_text(empty):
    body = request({"role": "system", **empty}, user(marked(text(prose("question", 8000)))))
    assert verdicts({"url": LITELLM, "body": body}) == []
    assert "unmarkable-block" in broken_rules({"url": OPENROUTER, "body": body})


@pytest.mark.parametrize(
    ("url", "answer", "severities"),
    [
        (LITELLM, {}, ["warning"]),
        (LITELLM, {"status": 200}, []),
        (LITELLM, {"status": 400}, ["error"]),
        (OPENROUTER, {}, ["error"]),
    ],
)
def test_litellm_may_mend_markers(url, answer, severities):
    on_thinking = through(url, thoughtful(1), **answer)
    on_thinking["body"]["messages"][2]["reasoning_details"][0]["cache_control"] = MARKER
    for entry in (through(url, five_markers(), **answer), on_thinking):
        assert [finding.severity for finding in judge(entry).findings] == severities


@pytest.mark.parametrize(
    ("url", "is_marker"),
    [(OPENROUTER, True), (LITELLM, True), ("https://ai-gateway.vercel.sh/chat/completions", False)],
)
def test_openais_marker_is_converted_by_some_gateways_and_is_never_content(url, is_marker):
    entries = [through(url, body) for body in conversation(3)]
    for entry in entries:
        part = entry["body"]["messages"][-1]["content"][-1]
        part["prompt_cache_breakpoint"] = part.pop("cache_control") and {"mode": "explicit"}
    assert broken_rules(*entries, demands_marker=True, demands_prefix=True, one_test=True) == (
        [] if is_marker else ["final-message-unmarked"]
    )


@pytest.mark.parametrize("wire", [wires.api, *CHAT])
@pytest.mark.parametrize(("model", "rules"), [("claude-sonnet-4-6", []), ("qwen3-max", ["system-changed"])])
def test_only_claude_ignores_the_billing_line(wire, model, rules):
    entries = []
    for turn, body in enumerate(conversation(3)):
        sent = wire(body | {"system": [text(f"x-anthropic-billing-header: cch={turn}"), *SYSTEM]}).body
        path = "chat/completions" if wire in CHAT else "messages"
        entries.append({"url": f"https://dashscope.aliyuncs.com/v1/{path}", "body": sent | {"model": model}})
    assert broken_rules(*entries) == rules


def thread(created, continued, headers=({}, {})):
    first = request(user(marked(text(prose("question")))), system=SYSTEM, thread={"type": "create"}) | created
    second = (
        request(user(marked(text(prose("next")))), thread={"type": "continue", "previous_message_id": "msg_1"})
        | continued
    )
    answer = {"id": "msg_1", "content": [text(prose("answer"))]}
    return (
        {"url": API, "body": first, "response": answer, "headers": headers[0]},
        {"url": API, "body": second, "headers": headers[1]},
    )


@pytest.mark.parametrize(("own", "rules"), [(2, []), (3, ["too-many-breakpoints"])])
def test_the_markers_on_a_threads_tools_and_system_count_again(own, rules):
    created = {"tools": [marked(tool("look_up"))], "messages": [user(marked(text("Takes no slot later.")))]}
    assert broken_rules(*thread(created, {"messages": [user(*[marked(text(str(n))) for n in range(own)])]})) == rules


@pytest.mark.parametrize(
    "setting",
    [
        {"model": "claude-opus-5"},
        {"tool_choice": {"type": "any"}},
        ADAPTIVE,
        effort("low"),
        {"mcp_servers": [{"type": "url", "name": "tides", "url": "https://tides.test"}]},
        {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}},
        {"container": {"skills": [{"type": "anthropic", "skill_id": "xlsx"}]}},
        {"cache_control": MARKER},
    ],
)
def test_a_thread_fixes_its_settings(setting):
    assert broken_rules(*thread(setting, setting | {"max_tokens": 99})) == []
    assert [(it.rule, it.pointer) for it in judge(*thread({}, setting)).findings] == [
        ("thread-changed", f"/{next(iter(setting))}")
    ]


def test_a_thread_fixes_its_betas():
    headers = [{"anthropic-beta": betas} for betas in ("a,b", "b,a", "a")]
    assert broken_rules(*thread({}, {}, headers[:2])) == []
    assert broken_rules(*thread({}, {}, headers[1:])) == ["thread-changed"]


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        (API, False),
        (f"{API}/batches", True),
        (f"{VERTEX}/claude-sonnet-4-6:rawPredict", False),
        (f"{VERTEX}/claude-sonnet-4-6:streamRawPredict", True),
        (f"{BEDROCK}/anthropic.claude-sonnet-4-6/invoke", False),
        (f"{BEDROCK}/anthropic.claude-sonnet-4-6/invoke-with-response-stream", True),
    ],
)
def test_an_endpoint_can_rule_out_prewarming(url, is_refused):
    body = request(user("Warm up."), system=SYSTEM, max_tokens=0)
    assert broken_rules({"url": url, "body": body}) == ["prewarm-refused"] * is_refused


@pytest.mark.parametrize(("seconds", "rule"), [(0, "cold-fan-out"), (60, "cache-missed"), (400, "cache-expired")])
def test_a_batch_is_not_blamed_for_the_hits_that_it_does_not_get(seconds, rule):
    def entries(url):
        answer = {"usage": {"input_tokens": 9, "cache_creation_input_tokens": 2000}}
        for n in range(6):
            body = request(user(f"Question {n}"), system=SYSTEM)
            yield {"url": url, "body": body, "time": 1_800_000_000 + n * seconds, "response": answer}

    assert broken_rules(*entries(API)) == [rule]
    assert {"cold-fan-out", "cache-missed", "cache-expired"}.isdisjoint(broken_rules(*entries(f"{API}/batches")))


def test_a_snapshot_shows_only_the_markers_that_a_request_sends():
    running = Audit(Settings())
    prompts = [running.add(exchange_from(entry)).prompt for entry in thread({}, {})]
    assert render_layout(prompts).splitlines()[-1] == "request 2: messages[0].content[0] 5m (final)"


def test_an_entry_expires_at_a_marker_that_only_the_thread_still_holds():
    created, continued = thread(
        {"messages": [user(marked(text(prose("file", 40_000))))]}, {"messages": [user("Go on.")]}
    )
    report = judge(created | {"time": 1_800_000_000}, continued | {"time": 1_800_000_600})
    assert [(finding.rule, finding.pointer) for finding in report.findings] == [("cache-expired", "/thread")]
