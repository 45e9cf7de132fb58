import pytest

from benchmarks.traffic import requests
from pytest_cachecheck.config import Settings, load_settings, parse_settings
from pytest_cachecheck.conversations import index
from pytest_cachecheck.engine.audit import Audit
from pytest_cachecheck.errors import InputError
from pytest_cachecheck.readers.live import exchange_from
from pytest_cachecheck.render import FORMATS, render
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
)


def with_clock(bodies):
    return [
        body | {"system": [marked(text(f"It is 10:04:{second:02}. {prose('system', 8000)}"))]}
        for second, body in enumerate(bodies)
    ]


def edited(body, index):
    messages = list(body["messages"])
    words = messages[index]["content"][0]["text"]
    messages[index] = user(f"{words[:200]}#{words[201:]}")
    return body | {"messages": messages}


def test_one_cause_over_many_turns_is_one_finding():
    (finding,) = judge(*with_clock(conversation(50))).findings
    assert (finding.rule, finding.cause, finding.reason) == ("system-changed", "clock", "system_changed")
    assert (finding.request, finding.also, finding.character) == (1, tuple(range(2, 50)), 13)


def test_an_old_fault_does_not_hide_a_new_one():
    *earlier, last = with_clock(conversation(10))
    clock, edit = judge(*earlier, edited(last, 8)).findings
    assert (clock.also[-1], edit.request, edit.pointer, edit.character) == (9, 9, "/messages/8/content/0/text", 200)


@pytest.mark.parametrize("shape", ["long", "interleaved", "many-short", "media"])
def test_agent_traffic_is_healthy(shape):
    assert broken_rules(*requests(shape, 40)) == []


def test_only_quotes_hold_prompt_text():
    (finding,) = judge(*with_clock(conversation(2))).findings
    assert [label for label, excerpt in finding.quotes if "10:04:0" in excerpt] == ["request 1", "request 2"]
    assert "10:04" not in repr((finding.message, finding.fix, finding.details, finding.fault))


def test_a_history_that_was_forgotten_is_counted_as_not_judged(monkeypatch):
    monkeypatch.setattr(index, "_MOST_HELD_BYTES", 1)
    first, second = conversation(2)
    others = [conversation(1, seed=seed)[0] for seed in range(20)]
    report = judge(first, *others, second)
    assert (report.findings, report.not_judged) == ([], {"a history whose earlier requests are too far back": 1})


@pytest.mark.parametrize(
    ("table", "severities", "ignored"),
    [
        ({}, ["error"], 0),
        ({"ignore": ["system-changed"]}, [], 1),
        ({"select": ["ttl-order"]}, [], 0),
        ({"severity": {"system-changed": "warning"}}, ["warning"], 0),
    ],
)
def test_settings_choose_rules(table, severities, ignored):
    report = judge(*with_clock(conversation(3)), settings=parse_settings(table))
    assert ([finding.severity for finding in report.findings], report.ignored) == (severities, ignored)


@pytest.mark.parametrize(
    ("file", "ignored"),
    [("tapes/old/a.yaml", True), ("tapes/older/a.yaml", False), ("b.har", True), ("x/y/b.har", True)],
)
def test_settings_by_path(tmp_path, file, ignored):
    off = {"ignore": ["ttl-order"]}
    settings = parse_settings({"per-path": {"tapes/old": off, "**/*.har": off}}, str(tmp_path / "pyproject.toml"))
    assert settings.choices_for(str(tmp_path / file)).allows("ttl-order") is not ignored


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ("[tool.cachecheck]\nselect = []", "every rule off"),
        ("[tool.cachecheck]\nseverity = { ttl-order = 'off' }", "`ignore` turns a rule off"),
        ("[tool.cachecheck.models.m]\nminimum = -1", "minimum"),
        ("[tool.pytest_cachecheck]", r"belong in \[tool.cachecheck\]"),
        ("[tool.cache-check]", r"belong in \[tool.cachecheck\]"),
    ],
)
def test_settings_that_would_silently_do_the_wrong_thing_are_refused(tmp_path, toml, complaint):
    (tmp_path / "pyproject.toml").write_text(toml, encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        load_settings(tmp_path)


def test_a_models_facts_can_be_overridden():
    bodies = conversation(1, model="our-deployment")
    settings = parse_settings({"models": {"our-deployment": {"like": "claude-sonnet-4-6", "minimum": 9000}}})
    assert judge(*bodies).not_judged == {"size, for an unknown model": 1}
    assert broken_rules(*bodies, settings=settings) == ["too-short-to-cache"]


@pytest.mark.parametrize(
    ("table", "suggestion"),
    [
        ({"ignore": ["system-change"]}, "system-changed"),
        ({"per-path": {"a": {"severity": {"ttl_order": "error"}}}}, "ttl-order"),
        ({"ignores": []}, "ignore"),
        ({"models": {"m": {"minimun": 1}}}, "minimum"),
        ({"models": {"m": {"like": "claude-sonet-4-6"}}}, "claude-sonnet-4-6"),
    ],
)
def test_a_typo_is_an_error_that_suggests_the_right_name(table, suggestion):
    with pytest.raises(InputError, match=f"did you mean '{suggestion}'"):
        judge(settings=parse_settings(table))


def test_anthropics_chat_endpoint_ignores_markers():
    (finding,) = judge({"url": "https://api.anthropic.com/v1/chat/completions", "body": conversation(1)[0]}).findings
    assert (finding.rule, finding.severity, finding.effect) == ("unsupported-marker", "error", "miss")


def test_pre_warming_that_marks_only_its_placeholder_warms_nothing():
    system = [text(prose("system", 8000))]
    warming = request(user("warm up"), system=system, max_tokens=0, cache_control=MARKER)
    (finding,) = judge(warming, *conversation(2, system=system)).findings
    assert (finding.rule, finding.severity) == ("shared-prefix-uncached", "error")


def test_a_nested_marker_on_empty_text_is_refused_under_either_reading():
    (finding,) = judge(request(user(result("c", [marked(text(""))]))), sizes=False).findings
    assert (finding.effect, finding.severity) == ("rejected", "error")


@pytest.mark.parametrize(("betas", "rules"), [(["b", "a"], []), (["a"], ["parameters-changed"])])
def test_betas_count_as_a_set(betas, rules):
    first, second = conversation(2)
    assert broken_rules(first | {"anthropic_beta": ["a", "b"]}, second | {"anthropic_beta": betas}) == rules


@pytest.mark.parametrize(
    "messages",
    [[user("a")] * 200_001, [{"role": "user", "content": [0] * 200_001}], [user(*"abcdefghij" * 50)] * 401],
    ids=["messages", "blocks", "one message repeated"],
)
def test_a_request_of_too_many_pieces_is_refused_and_the_rest_judged(messages):
    report = judge(request(*messages), *conversation(1))
    assert [problem.message for problem in report.problems] == [
        "the request's body is past the limit of 200,000 messages and blocks"
    ]
    assert len(report.requests) == 1


def test_findings_that_wait_for_hindsight_are_all_kept_in_a_long_log():
    one_shots = [request(user(marked(text(f"question {number}")))) for number in range(1500)]
    (finding,) = judge(*one_shots).findings
    assert (finding.rule, finding.request, finding.also) == ("too-short-to-cache", 0, tuple(range(1, 1500)))


def test_a_request_without_messages_is_nobodys_parent():
    midway = conversation(2)[1]
    assert broken_rules(midway | {"messages": []}, midway) == []


@pytest.mark.parametrize(
    "entry",
    [
        {"url": "https://chat.example/post", "body": {"messages": ["a", "b"]}},
        {"url": "https://sms.example/v1/messages", "body": {"messages": [{"to": "1", "text": "x"}]}},
        {"url": "https://app.example/api/chat", "body": {"messages": [{"role": "bot", "content": [{"text": "x"}]}]}},
        {"url": "http://localhost:11434/api/chat", "body": request(user("a"), model="phi4")},
        request(user("a"), model="gemini-3-pro"),
    ],
)
def test_other_services_also_send_messages(entry):
    report = judge(entry)
    assert (report.other_traffic, report.requests, report.findings) == (1, [], [])


def test_a_signature_cut_before_its_first_replay_is_caught():
    thought, fields = thinking("let me see"), {"thinking": {"type": "adaptive"}, "cache_control": MARKER}
    answered = {"body": request(user("a"), **fields), "response": {"content": [thought, text("b")]}}
    cut = request(user("a"), assistant(thought | {"signature": ""}, "b"), user("c"), **fields)
    assert broken_rules(answered, cut, sizes=False) == ["thinking-altered"]


def test_a_lone_surrogate_in_a_misshapen_system_prompt_is_a_finding():
    body = request(user("a"), system={"type": "\ud800", "parts": [{"a": 1}]})
    assert broken_rules(body) == ["invalid-block"]


def test_a_misspelt_role_is_a_finding():
    assert broken_rules(request(user("a") | {"role": "User"})) == ["invalid-block"]


@pytest.mark.parametrize(
    ("before", "after", "severities"),
    [
        ({"thinking": {"type": "adaptive"}}, {"thinking": {"type": "disabled"}}, ["error"]),
        ({"thinking": {"type": "adaptive"}}, {}, ["warning"]),
        ({"output_config": {"effort": "high"}}, {"output_config": {"effort": "medium"}}, ["error"]),
        ({}, {"output_config": {"effort": "low"}}, ["error"]),
        ({}, {"output_config": {"effort": "high"}}, []),
    ],
)
def test_only_what_may_be_a_new_models_default_is_a_guess(before, after, severities):
    first, second = conversation(2, model="claude-opus-9")
    assert [finding.severity for finding in judge(first | before, second | after).findings] == severities


@pytest.mark.parametrize(
    ("later", "clock", "expected"),
    [("09:04", False, ["error"]), ("09:20", False, []), ("09:20", True, ["error"]), ("23:00", True, [])],
)
def test_a_change_under_an_expired_entry_loses_nothing(later, clock, expected):
    first, second = with_clock(conversation(2)) if clock else conversation(2)
    entries = (
        {"body": first, "time": "2027-01-02T09:00:00Z"},
        {"body": second if clock else edited(second, 0), "time": f"2027-01-02T{later}:00Z"},
    )
    assert [finding.severity for finding in judge(*entries).findings if finding.reason] == expected


@pytest.mark.parametrize(("fixed", "rules"), [(text, ["shared-prefix-uncached"]), (lambda it: marked(text(it)), [])])
def test_fixed_instructions_ahead_of_a_long_varying_block_need_their_own_marker(fixed, rules):
    systems = [[fixed(prose("rules", 6000)), marked(text(prose(seed, 6000)))] for seed in "ab"]
    assert broken_rules(*[conversation(1, seed=n, system=system)[0] for n, system in enumerate(systems)]) == rules


@pytest.mark.parametrize(
    ("before", "rules"),
    [({"document": {"format": "txt", "source": {"bytes": "QQ=="}}}, []), ({"text": "a"}, ["unmarkable-block"])],
)
def test_converse_takes_a_cache_point_after_whitespace_only_as_a_documents_padding(before, rules):
    content = [before, {"text": "\n"}, {"cachePoint": {"type": "default"}}]
    body = {"modelId": "anthropic.claude-sonnet-4-6", "messages": [{"role": "user", "content": content}]}
    assert broken_rules(body, sizes=False) == rules


@pytest.mark.parametrize(
    ("model", "rules"), [("anthropic.claude-opus-5", ["unsupported-marker"]), ("claude-opus-5", [])]
)
def test_bedrock_refuses_cache_diagnostics(model, rules):
    assert broken_rules(*conversation(1, model=model, diagnostics={"previous_message_id": None})) == rules


def test_a_shared_document_must_come_before_the_question():
    document, questions = marked(text(prose("contract", 9000))), ("Who signs?", "When does it end?")
    assert broken_rules(*[request(user(question, document)) for question in questions]) == ["shared-prefix-uncached"]
    assert broken_rules(*[request(user(document, question)) for question in questions]) == []


def test_one_side_call_raises_nothing_even_for_a_moment():
    """`serve` prints a turn's findings as they come."""
    first, second = conversation(2, tools=[tool("search")])
    side_call = second | {"system": [marked(text(prose("rubric", 8000)))], "tools": [tool("grade")]}
    running = Audit(Settings())
    running.add(exchange_from(first))
    turn = running.add(exchange_from(side_call, request=1))
    assert (turn.changes[0].part, turn.findings, running.report().errors) == ("tools", (), [])


def test_a_warning_never_hides_an_error():
    """A marker beside a chat message's content may be ignored, which would explain an unmarked final message."""
    body = request(user("Which berth?") | {"cache_control": MARKER}, assistant("The first."), user("And then?"))
    doubtful = {"url": "https://openrouter.ai/api/v1/chat/completions", "body": body}
    found = {
        (it.rule, it.severity)
        for it in judge(doubtful, demands_marker=True, demands_prefix=True, one_test=True, sizes=False).findings
    }
    assert found == {("misplaced-marker", "warning"), ("final-message-unmarked", "error")}


@pytest.mark.parametrize("format", FORMATS)
def test_a_key_in_a_tool_s_input_is_shown_only_on_a_terminal(format):
    def filed(value, *later):
        use = call("toolu_01", patients={"someone@example.com": value})
        return request(user("File it."), assistant(use), user(result("toolu_01")), *later, cache_control=MARKER)

    report = judge(filed(prose("a", 9000)), filed(prose("b", 9000), assistant("Done."), user("Thanks.")))
    assert [it.pointer for it in report.findings] == ["/messages/1/content/0/input"]
    assert "someone" not in render(report, format)
    assert "someone@example.com" in render(report, "text", quotes=True)
