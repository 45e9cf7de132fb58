"""Faults that only some dialects can have: where a request is routed, when it starts, and what it links to."""

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.audit import audit
from pytest_cachecheck.readers.live import exchange_from
from tests.faults import wires
from tests.faults.logs import line, said, usage, words
from tests.faults.stages import Stage, assert_one, assert_quiet, cached, final, image
from tests.traffic import judge

RULES = words("rules", 2000)


@pytest.mark.parametrize(
    ("wire", "home", "away"), [(wires.converse, "eu-west-1", "us-east-2"), (wires.vertex, "global", "europe-west4")]
)
def test_regions_in_turn_need_no_usage_but_must_recur(wire, home, away):
    def judged(*regions):
        sent = [wire(line(RULES, said("a", turn))[0]) for turn in range(1, 4)]
        return judge(*(it.entry(url=it.url.replace(home, region)) for it, region in zip(sent, regions, strict=True)))

    assert assert_one(judged(home, away, home), "route-changed", "warning").fault == "region"
    assert_quiet(judged(home, away, away))


def test_a_gateway_that_names_another_upstream():
    answers = [usage(3, 0, 2100, provider="Anthropic"), usage(3, 0, 2300, provider="Google")]
    log = [wires.chat(line(RULES, said("a", turn))[0]).entry(**answer) for turn, answer in enumerate(answers, 1)]
    assert assert_one(judge(*log), "route-changed", "warning").fault == "upstream"


@pytest.mark.parametrize(("gap", "rules"), [(0.1, ["cold-fan-out"]), (2, [])])
def test_timings_alone_show_a_cold_fan_out(gap, rules):
    exchanges = [
        exchange_from(
            line(RULES, said(n, 1), marker=None)[0], request=n, time=n * gap, responded=n * gap + 1, time_is_start=True
        )
        for n in range(4)
    ]
    assert [finding.rule for finding in audit(exchanges, Settings()).findings] == rules


def test_a_link_that_is_signed_afresh():
    bodies = Stage().chat()
    for turn, body in enumerate(bodies):
        source = {
            "type": "url",
            "url": f"https://files.example.com/plan.png?expires=18000000{turn}0&sig=9f{turn}c41aa7b",
        }
        body["messages"][0]["content"].insert(0, {"type": "image", "source": source})
    finding = assert_one(judge(*map(cached, bodies)), "history-changed", "warning", "/messages/0", "signed-link")
    assert "fixed window" in finding.fix


@pytest.mark.parametrize("wire", [wires.api, wires.converse, wires.chat])
def test_an_image_that_moves_to_the_newest_message(wire):
    bodies = Stage().chat()
    for body in bodies:
        final(body).append(image("plan"))
    assert_one(Stage(wire).judge(list(map(cached, bodies))), "history-changed", at="/messages", cause="moved")


@pytest.mark.parametrize(
    "fields",
    [
        {"stream": True},
        {"thinking": {"type": "enabled", "budget_tokens": 2000}},
        {"tool_choice": {"type": "any"}},
        {"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}}},
    ],
)
def test_pre_warming_that_needs_output(fields):
    body, _ = line(RULES, ["Warm up."], marker=None, max_tokens=0)
    assert_quiet(judge(body | {"stream": False, "thinking": {"type": "adaptive"}}))
    assert_one(judge(body | fields), "prewarm-refused")


@pytest.mark.parametrize(("marker", "severities"), [(None, []), (-1, ["warning"])])
def test_a_recorded_400_about_something_else_is_no_error(marker, severities):
    body, _ = line(None, ["Hi"], marker=marker)
    body["messages"].insert(0, "not a message")
    assert [
        it.severity for it in judge(wires.api(line(None, ["Hi"])[0]).entry(body=body, status=400), sizes=False).findings
    ] == severities
    assert judge(body, sizes=False).errors
