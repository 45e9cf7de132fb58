"""The suite bites: every wrong builder fails for its own fault, and every right one passes."""

import copy
import datetime
import time

import pytest

from pytest_cachecheck import place_breakpoints
from pytest_cachecheck.builders import open_builder
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import Case
from pytest_cachecheck.conformance.suite import SuiteOptions, run_case
from pytest_cachecheck.facts import MODELS, canonical_id
from pytest_cachecheck.rules import RULES
from tests import traffic
from tests.conformance import builders
from tests.conformance.builders import MARKER, RIGHT, text
from tests.conformance.support import SUITE, not_passed, outcomes, run
from tests.conformance.wrong_builders import WRONG, with_system
from tests.traffic import assistant, call, user


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_builder_passes_every_case(name):
    assert not_passed(RIGHT[name]) == {}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_builder_fails_for_its_own_fault(name):
    builder, rule = WRONG[name]
    assert any(finding.rule == rule for result in run(builder) if result.failed for finding in result.findings)


def test_true_is_not_taken_for_one():
    def stores_booleans_as_numbers(request):
        request["messages"][1]["content"][0]["input"]["paid"] = 1
        return place_breakpoints(request)

    messages = [user("Is it paid?"), assistant(call("toolu_01", paid=True)), user(traffic.result("toolu_01"))]
    case = Case(name="boolean", about="A boolean in a call.", request=traffic.request(*messages))
    with open_builder(stores_booleans_as_numbers) as builder:
        findings = run_case(case, builder, Settings(), SuiteOptions()).findings
    assert [finding.rule for finding in findings] == ["content-changed"]


def test_the_change_that_prompted_the_kit_shows_each_of_its_faults():
    failed = not_passed(WRONG["marks_whatever_is_last"][0])
    assert failed.keys() >= {
        "unmarkable-thinking-raw",
        "final-empty-string",
        "limit-system-3",
        "unmarkable-empty-system-block",
        "malformed-null-last",
        "content-big-integer-last-raw",
        "turns-unsorted-input-raw",
    }
    assert failed.keys().isdisjoint({"final-no-messages", "final-user-string", "malformed-not-json-last"})


@pytest.mark.parametrize("ttl", ["5m", "1h"])
@pytest.mark.parametrize("raw", [str, bytes])
def test_the_reference_builder_passes_the_strict_suite(ttl, raw):
    assert not_passed(lambda request: place_breakpoints(request, ttl=ttl), strict=True, raw=raw) == {}


def test_the_reference_builder_edits_nothing_and_is_idempotent():
    for case in SUITE:
        for request in case.requests():
            before = copy.deepcopy(request)
            body = place_breakpoints(request)
            assert request == before
            assert place_breakpoints(body) == body


def test_the_reference_builder_steps_over_a_turn_scoped_message():
    scoped = {"role": "system", "content": "Be brief.", "clear_at": "next_user_message"}
    body = place_breakpoints({"messages": [{"role": "user", "content": "Hi"}, scoped], "cache_control": MARKER})
    assert body == {"messages": [{"role": "user", "content": [text("Hi") | {"cache_control": MARKER}]}, scoped]}


def test_only_strict_asks_to_bridge_the_lookback_window():
    assert not_passed(builders.final_message_only, "turns-", strict=True).keys() == {
        "turns-lookback-20",
        "turns-lookback-45",
    }
    assert outcomes(builders.converse, "turns-wide-fan-out") == ["passed"]  # Bedrock's count is disputed
    assert not_passed(builders.two_rolling, "turns-", strict=True) == {}


def test_only_strict_fails_a_date_in_the_prompt():
    def dated(request):
        return with_system(request, f"Today is {datetime.date.today()}.")

    assert not_passed(dated, "turns-") == {}
    assert outcomes(dated, "turns-next-day") == ["wrong"]


@pytest.mark.parametrize("layout", ["%H:%M", "%H o'clock"])
def test_the_clock_moves_between_turns(layout):
    assert outcomes(lambda request: with_system(request, time.strftime(layout)), "turns-strings") == ["wrong"]


def test_the_clock_can_be_left_alone():
    seen = []
    start = time.time()
    list(run(lambda request: seen.append(time.time()), "turns-strings", options=SuiteOptions(clock=False)))
    assert start <= seen[0] <= time.time()


def test_turns_share_one_history_and_cases_share_nothing():
    histories = []

    def builder(request):
        histories.append(request["messages"])
        return place_breakpoints(request)

    assert outcomes(builder, "turns-strings", "turns-media") == ["passed", "passed"]
    assert len({id(history) for history in histories}) == 2 < len(histories)


def test_a_disputed_marker_is_a_warning_until_strict():
    def marks_chat_messages(request):
        body = builders.to_chat(builders.portable(request))
        body["messages"][-1]["cache_control"] = MARKER
        return body

    [result] = run(marks_chat_messages, "final-user-string")
    assert (result.outcome, [finding.rule for finding in result.findings]) == ("passed", ["misplaced-marker"])
    assert outcomes(marks_chat_messages, "final-user-string", strict=True) == ["wrong"]


@pytest.mark.parametrize("name", ["has_a_clock_with_minutes", "replaces_the_system_prompt"])
def test_settings_turn_rules_off_or_down(name):
    builder, rule = WRONG[name]
    [ignored] = run(builder, "turns-strings", settings=Settings(ignore=(rule,)))
    assert (ignored.outcome, ignored.audited.ignored > 0) == ("passed", True)
    assert outcomes(builder, "turns-strings", settings=Settings(severity={rule: "warning"})) == ["passed"]


@pytest.mark.parametrize(
    ("field", "case"),
    [("citations", "content-citations"), ("title", "content-citations"), ("strict", "content-tool-kinds")],
)
def test_strict_cases_notice_the_loss_of_a_rarer_field(field, case):
    def builder(request):
        body = builders.clean(request)
        for block in builders.blocks_of(body):
            if field != "citations" or block.get("type") == "text":
                block.pop(field, None)
        return builders.mark_all(body)

    assert not_passed(builder, case)[case][0].startswith(f"`{field}` of the caller's")


def test_explain_knows_every_rule_that_a_case_can_break():
    assert {rule for _, rule in WRONG.values()} <= RULES.keys()


@pytest.mark.parametrize(
    "block",
    [
        {"type": "text", "text": 7},
        {"type": "thinking", "thinking": "Hm.", "signature": "c2ln", "cache_control": MARKER},
    ],
)
def test_invalidity_that_the_input_brought_is_not_the_builders(block):
    messages = [{"role": "assistant", "content": [block]}, {"role": "user", "content": "Hi"}]
    case = Case(name="own", request={"model": "claude-sonnet-5", "max_tokens": 9, "messages": messages})
    builder = open_builder(lambda request: request | {"cache_control": MARKER})
    assert run_case(case, builder, Settings(), SuiteOptions()).findings == ()


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"messages": "none"},
        {"messages": [None, 3, {"role": "user"}, {"role": 1, "content": 2}], "system": 5, "tools": [None]},
        {"model": "gpt-5", "max_tokens": 9, "system": "", "messages": []},
        {"modelId": "claude", "messages": [{"role": "user", "content": [{"toolUse": None}, {}]}], "toolConfig": []},
    ],
)
def test_nonsense_fails_every_case_without_a_crash(body):
    assert {result.outcome for result in run(lambda request: body) if not result.case.models} <= {"wrong", "errored"}


@pytest.mark.parametrize(("given", "sent", "outcome"), [(True, 1, "wrong"), (0, False, "wrong"), (1, 1.0, "passed")])
def test_a_number_may_be_respelled_but_is_never_a_boolean(given, sent, outcome):
    def history(value):
        booking = assistant(call("toolu_1", berths=value))
        return traffic.request(user("Book it."), booking, user(traffic.result("toolu_1")))

    with open_builder(lambda request: place_breakpoints(history(sent))) as builder:
        result = run_case(Case(name="own", request=history(given)), builder, Settings(), SuiteOptions())
    assert result.outcome == outcome


def marking_if(is_cached):
    def builder(messages, model):
        body = {"model": model, "max_tokens": 9, "messages": messages}
        return place_breakpoints(body) if is_cached(model) else body

    return builder


@pytest.mark.parametrize(
    ("is_cached", "strict", "case"),
    [
        (lambda model: "fable" not in model, False, "model-claude-fable-5-2"),
        (lambda model: model in MODELS, False, "model-claude-haiku-4-5-20251001"),
        (lambda model: model.startswith("claude-"), True, "model-bedrock-us.anthropic.claude-sonnet-5"),
        (lambda model: "@" not in model, True, "model-vertex-claude-haiku-4-5-20251001"),
        (lambda model: "/" not in model, True, "model-openrouter-anthropic-claude-opus-5.6"),
        (lambda model: canonical_id(model) in MODELS, True, "model-future-claude-opus-9-9"),
    ],
)
def test_a_models_name_that_turns_caching_off(is_cached, strict, case):
    assert not_passed(marking_if(is_cached), "model-*", strict=strict)[case] == ["the final message is not marked"]


@pytest.mark.parametrize(
    "builder",
    [
        marking_if(lambda model: "claude" in model),
        lambda messages, model: place_breakpoints({"messages": messages})["messages"],
    ],
)
def test_every_spelling_of_a_model_can_pass(builder):
    assert not_passed(builder, "model-*", strict=True) == {}


def test_only_a_builder_that_takes_a_model_is_given_others():
    assert set(outcomes(lambda messages: messages, "model-*")) == {"skipped"}
    assert set(outcomes(marking_if({"claude-sonnet-5": True}.__getitem__), "model-*")) == {"skipped", "passed"}
