"""What one API takes and another refuses, and the provider's own word on it."""

import pytest

from tests.faults import wires
from tests.faults.logs import line, said, usage, words
from tests.faults.stages import assert_one, assert_quiet, judge

RULES = words("rules", 2000)
NATIVE = [wires.api, wires.vertex, wires.invoke]
BETA = "prompt-caching-2024-07-31"


def body(turn=1, **options):
    return line(RULES, said("ada", turn), **options)[0]


def refusal(message):
    return {"status": 400, "response": {"type": "error", "error": {"message": message}}}


@pytest.mark.parametrize("wire", NATIVE)
@pytest.mark.parametrize(
    "field", ["prompt_cache_key", "prompt_cache_retention", "prompt_cache_options", "cachedContent"]
)
def test_claude_refuses_another_apis_cache_field(wire, field):
    assert_one(judge(wire(body(**{field: "a"})).entry()), "unsupported-option")


def test_converse_hands_its_additional_fields_to_claude():
    sent = wires.converse(body())
    sent.body["additionalModelRequestFields"] = {"prompt_cache_key": "a"}
    assert_one(judge(sent.entry()), "unsupported-option")


def test_a_gateway_may_take_such_a_field():
    sent = wires.chat(body())
    assert_quiet(judge(sent._replace(body=sent.body | {"prompt_cache_key": "a"}).entry()))


@pytest.mark.parametrize("wire", [wires.vertex, wires.invoke])
@pytest.mark.parametrize("place", ["header", "body"])
def test_a_caching_beta_on_a_cloud_platform(wire, place):
    def judged(beta=BETA, **fields):
        if place == "header":
            return judge(wire(body()).entry(headers={"anthropic-beta": beta}, **fields))
        return judge(wire(body(anthropic_beta=[beta])).entry(**fields))

    assert_one(judged(), "unsupported-option", "warning")
    assert_one(judged(**refusal("invalid beta flag")), "unsupported-option")
    assert_quiet(judged(**usage(3, 0, 2100)))
    assert_quiet(judged("context-1m-2025-08-07"))


def test_the_claude_api_takes_that_beta():
    assert_quiet(judge(wires.api(body()).entry(headers={"anthropic-beta": BETA})))


@pytest.mark.parametrize("wire", [*NATIVE, wires.converse, wires.chat])
@pytest.mark.parametrize(
    "message",
    [
        "messages.0.content.0.cache_control: Extra inputs are not permitted",
        "extraneous key [cachePoint] is not permitted",
        "You invoked an unsupported model or your request did not allow prompt caching.",
        "Unknown parameter: 'prompt_cache_retention'.",
        "Unexpected value(s) `extended-cache-ttl-2025-04-11` for the `anthropic-beta` header.",
    ],
)
def test_a_recorded_400_that_names_a_cache_field(wire, message):
    assert_one(judge(wire(body()).entry(**refusal(message))), "refused-for-caching")


@pytest.mark.parametrize("message", ["max_tokens: too large", 'bad role in {"role": "x", "cache_control": {}}'])
def test_a_400_for_something_else(message):
    assert_quiet(judge(wires.api(body()).entry(**refusal(message))))


def test_a_rule_that_knows_the_fault_reports_it_alone():
    refused = wires.api(body(prompt_cache_key="a")).entry(**refusal("prompt_cache_key: Extra inputs are not permitted"))
    assert_one(judge(refused), "unsupported-option")


def injecting(turn, **fields):
    points = [{"location": "message", "role": "system"}, {"location": "message", "index": -1}]
    sent = wires.chat(body(turn, system_marker=None, marker=None)).body | {"cache_control_injection_points": points}
    return {"url": "http://litellm.example/v1/chat/completions", "body": sent, **fields}


def test_a_request_that_asks_litellm_for_markers_has_them():
    assert_quiet(judge(*map(injecting, range(1, 5))))


def test_if_they_never_arrive_the_fix_is_not_to_add_them():
    missed = [injecting(turn, **usage(1900 + 200 * turn, 0, 0)) for turn in range(1, 5)]
    assert "cache_control_injection_points" in assert_one(judge(*missed), "cache-missed").fix


@pytest.mark.parametrize(("wire", "is_advised"), [(wires.api, True), (wires.invoke, False), (wires.vertex, False)])
def test_diagnostics_are_advised_only_where_they_are_taken(wire, is_advised):
    missed = [wire(body(turn)).entry(**usage(3, 0, 1900 + 200 * turn)) for turn in range(1, 5)]
    assert ("diagnostics" in assert_one(judge(*missed), "cache-missed").fix) == is_advised


@pytest.mark.parametrize(("wire", "is_advised"), [(wires.api, True), (wires.vertex, True), (wires.converse, False)])
def test_so_is_the_top_level_marker(wire, is_advised):
    unmarked = [wire(body(turn, marker=None)).entry() for turn in range(1, 5)]
    assert ("top level" in assert_one(judge(*unmarked), "final-message-unmarked").fix.replace("-", " ")) == is_advised
