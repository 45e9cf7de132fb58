"""Ruling input out, and the settings that a failing run suggests."""

import tomllib

import pytest

from pytest_cachecheck.conformance.adoption import CaseOutcome, advice
from pytest_cachecheck.conformance.cases import Case
from pytest_cachecheck.conformance.needs import NEEDS, needs_of, unusual
from pytest_cachecheck.conformance.suite import SuiteOptions
from pytest_cachecheck.facts import MODELS
from tests.conformance.support import SUITE, run
from tests.conformance.wrong_builders import WRONG

CASES = {case.name: case for case in SUITE}


@pytest.mark.parametrize(
    ("name", "needs"),
    [
        ("final-user-string", []),
        ("turns-tool-loop-blocks", []),
        ("content-parameter-named-cache-control", []),
        ("content-argument-named-cache-control-blocks", ["prefill"]),
        ("content-mentions-marker-blocks", []),
        ("final-image-raw", ["raw", "media"]),
        ("malformed-null-middle", ["raw"]),
        ("final-assistant-string", ["prefill"]),
        ("turns-unmarkable-tail", ["prefill", "thinking"]),
        ("limit-tool-markers", ["caller-markers"]),
        ("limit-nested-markers", ["caller-markers"]),
        ("final-tool-result-empty", ["empty"]),
        ("unmarkable-empty-system-string", ["empty"]),
        ("content-image-in-result", ["media"]),
        ("unmarkable-deferred-tool", ["server-tools"]),
        ("limit-system-3", ["system-blocks"]),
        ("final-same-role-twice", ["same-role"]),
        ("content-whitespace-result", ["whitespace"]),
        ("content-big-integer-history-blocks", ["big-integers"]),
        ("content-big-integer-schema", ["big-integers"]),
        ("content-tools", []),
    ],
)
def test_a_case_says_what_unusual_input_it_needs(name, needs):
    assert unusual(needs_of(CASES[name])) == needs


def in_a_document(block):
    return {"type": "document", "source": {"type": "content", "content": [block]}}


MARKED = {"cache_control": {"type": "ephemeral"}}
FETCHED = {"type": "web_fetch_result", "content": {"type": "document", "source": {"type": "text", "data": "A page."}}}


@pytest.mark.parametrize(
    ("need", "block", "fields"),
    [
        ("big-integers", None, {"metadata": {"id": -(2**60)}}),
        ("caller-markers", in_a_document({"type": "text", "text": "A page."} | MARKED), {}),
        ("caller-markers", None, {"messages": [{"role": "user", "content": "Hi"} | MARKED]}),
        ("whitespace", in_a_document({"type": "text", "text": " A page."}), {}),
        ("empty", in_a_document({"type": "text", "text": ""}), {}),
        ("media", {"type": "web_fetch_tool_result", "tool_use_id": "a", "content": FETCHED}, {}),
        ("tool-calls", {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {}}, {}),
        ("thinking", None, {"thinking": {"type": "adaptive"}}),
        ("server-tools", None, {"mcp_servers": [{"type": "url", "name": "a", "url": "https://mcp.example"}]}),
        ("server-tools", None, {"tools": [{"name": "a", "input_schema": {}, "allowed_callers": ["code_execution"]}]}),
    ],
)
def test_a_kind_of_input_counts_wherever_it_stands(need, block, fields):
    request = {"messages": [{"role": "user", "content": [block or {"type": "text", "text": "Hi"}]}]} | fields
    assert need in needs_of(Case(name="mine", request=request))


def test_every_prefill_goes_to_a_model_that_takes_one():
    models = {case.request["model"] for case in SUITE if "prefill" in needs_of(case)}
    assert {MODELS[model].takes_prefill for model in models} == {True}


@pytest.mark.parametrize("name", ["has_a_clock_with_minutes", "replaces_the_system_prompt"])
def test_ruling_everything_out_still_leaves_conversations(name):
    builder, rule = WRONG[name]
    results = run(builder, options=SuiteOptions(never=tuple(NEEDS)))
    assert rule in {result.findings[0].rule for result in results if result.failed}


def suggested(*outcomes, is_full_run=True):
    return tomllib.loads("\n".join(advice(outcomes, ["media"], ["old"], is_full_run=is_full_run)[1:]))


def test_advice_rules_out_only_input_that_alone_shows_a_cause():
    assert suggested(
        CaseOutcome("a-plain", "wrong", [], "one"),
        CaseOutcome("a-thought", "wrong", ["thinking"], "one"),
        CaseOutcome("b-both", "wrong", ["raw", "empty"], "two"),
        CaseOutcome("b-empty", "errored", ["empty"], "two"),
        CaseOutcome("b-plain", "passed"),
    ) == {"never": ["media", "empty"], "known-failing": ["old", "a-*"]}


def test_a_suggested_glob_hides_no_case_that_passes_or_did_not_run():
    failing = [CaseOutcome(name, "wrong", [], "one") for name in ("a-x-1", "a-x-2")]
    assert suggested(*failing, CaseOutcome("a-y", "passed")) == {"known-failing": ["old", "a-x-*"]}
    assert suggested(*failing, is_full_run=False) == {"known-failing": ["old", "a-x-1", "a-x-2"]}


def test_a_builder_that_passes_nothing_is_not_told_to_list_everything():
    assert suggested(CaseOutcome("a", "errored", [], "one")) == {}
