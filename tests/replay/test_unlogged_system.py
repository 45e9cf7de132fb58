"""LiteLLM's payload for /v1/messages, which leaves out a system prompt that is a list, and its marker with it."""

import pytest

from tests.faults.billing import Claude
from tests.faults.logs import START, clock, line, said, words
from tests.faults.services import PLATFORMS, RULE_OF, Service, claude_usage
from tests.replay.support import log
from tests.traffic import tool

RULES = words("rules", 3000)


def payloads(requests, logged=lambda body: body, metadata=lambda at: {}):
    provider = Claude(4.5, 3.2)
    return log(
        {
            "call_type": "anthropic_messages",
            "model": body["model"],
            "startTime": START + at,
            "messages": logged(body)["messages"],
            "model_parameters": {key: body[key] for key in body.keys() - {"system", "messages"}},
            "metadata": metadata(at),
            "response": {"id": f"msg_{number}", "usage": claude_usage(provider.send(body, at)) | {"output_tokens": 9}},
        }
        for number, (at, body) in enumerate(sorted(requests, key=lambda pair: pair[0]))
    )


def chats(system, users=8, turns=5, name="", apart=100, **options):
    moments = [(user, turn, user * apart + turn * 15) for user in range(users) for turn in range(1, turns + 1)]
    return [(at, line(system(user, at), said((name, user), turn, 400), **options)[0]) for user, turn, at in moments]


def replayed(cli, name):
    return cli("replay", name, "--format", "json").json


def verdicts(result):
    return [(it["severity"], it["rule"]) for it in result["findings"]]


@pytest.mark.parametrize("fault", ["shuffled tools", "clock", "window", "history unmarked", "pauses"])
def test_a_fault_has_its_true_price_and_its_mended_twin_no_finding(cli, fault):
    service = Service(PLATFORMS["api"], 1, frozenset([fault]), with_usage=True)
    result = replayed(cli, payloads(service.requests({fault})))
    assert set(verdicts(result)) == {("error", "cache-missed" if fault == "clock" else RULE_OF[fault])}
    saved = sum(row["dollars"] for row in result["account"] if row["kind"] == "fix")
    assert saved == pytest.approx(service.bill({fault}) - service.bill(()), rel=0.05)
    assert "necessary" not in {row["kind"] for row in result["account"]}
    assert not replayed(cli, payloads(service.requests(set())))["findings"]


@pytest.mark.parametrize(
    "requests",
    [
        chats(lambda user, at: words(user, 3000)),
        chats(lambda user, at: ""),
        chats(lambda user, at: RULES, users=30, turns=1, marker=None),
        chats(lambda user, at: RULES, ttl="1h", apart=1500),
    ],
    ids=["one for each user", "none at all", "one-shots", "an hour's life"],
)
def test_healthy_system_prompts_give_no_finding(cli, requests):
    result = replayed(cli, payloads(requests))
    assert not result["findings"]
    assert sum(result["summary"]["not_judged"].values()) == len(requests)


def test_markers_that_the_gateway_adds_give_no_finding(cli):
    def bare(body):
        return {"messages": [it | {"content": it["content"][0]["text"]} for it in body["messages"]]}

    assert not replayed(cli, payloads(chats(lambda user, at: RULES), bare))["findings"]


def test_one_shots_that_never_read_get_a_warning_since_their_system_prompts_may_be_meant_to_differ(cli):
    requests = chats(lambda user, at: f"{clock(at)} {RULES}", users=20, turns=1, marker=None)
    assert verdicts(replayed(cli, payloads(requests))) == [("warning", "cache-missed")]


def test_a_deployment_in_the_middle_of_every_conversation_is_no_error(cli):
    requests = chats(lambda user, at: RULES + " Be kind." * (at > 50), apart=2)
    assert verdicts(replayed(cli, payloads(requests))) == [("warning", "cache-missed")]


def test_services_without_a_name_are_told_apart_by_their_tools_and_models(cli):
    requests = chats(lambda *_: RULES) + chats(lambda *_: words("b", 2000), name="b", tools=[tool("add")])
    requests += chats(lambda *_: words("c", 2000), name="c", model="claude-opus-4-8")
    printed = cli("replay", payloads(requests)).out
    assert (printed.count("with 0 tools"), printed.count("with 1 tool ")) == (2, 1)


def test_a_regression_names_the_field_that_changed_in_the_spend_logs_metadata(cli):
    requests = chats(lambda user, at: f"{clock(at)} " * (at >= 1000) + RULES, users=20)
    name = payloads(requests, metadata=lambda at: {"spend_logs_metadata": {"version": "v2" if at >= 1000 else "v1"}})
    [finding] = replayed(cli, name)["findings"]
    assert "when `metadata.spend_logs_metadata.version` became v2" in finding["details"][0]
