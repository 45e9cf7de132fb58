"""Every command asks the same Dialect and CacheModel, so none can disagree with another about an API."""

import copy

import pytest

from pytest_cachecheck import dialects
from pytest_cachecheck.dialects import memo
from pytest_cachecheck.jsonio import slice_value
from tests.faults import wires
from tests.faults.stages import Stage, all_cached
from tests.replay.support import mark_system, replayed
from tests.traffic import broken_rules, conversation, prose, request, tool, user


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("wire", [wires.converse, wires.chat])
def test_translation_keeps_thinking(wire):
    bodies, seen = Stage().reasoner(), []
    log = [wire(body).entry() for body in all_cached(copy.deepcopy(bodies))]
    replayed(log, builder=lambda body: seen.append(copy.deepcopy(body)) or body)
    assert [body["messages"][-2]["content"][0] for body in seen[1:]] == [
        body["messages"][-2]["content"][0] for body in bodies[1:]
    ]
    assert replayed(log, builder=mark_system, max_cost_increase=5).exit_code == 1


def test_no_hit_is_predicted_where_markers_are_ignored():
    log = [wires.chat(body).entry(url="https://api.anthropic.com/v1/chat/completions") for body in conversation(3)]
    result = replayed(log, policy="all")
    assert result.total.usage.cache_read == result.total.usage.cache_write == 0
    assert result.what_ifs.floor == pytest.approx(result.total.cost)


def test_a_policy_is_not_offered_where_check_rejects_its_markers():
    def on_nova(**fields):
        url = f"{wires.BEDROCK}/eu.amazon.nova-pro-v1:0/converse"
        return [wires.converse(body).entry(url=url) for body in conversation(3, **fields)]

    assert replayed(on_nova(tools=[tool("look_up")]), policy="rolling").exit_code == 1
    assert replayed(on_nova(), policy="rolling").exit_code == 0


@pytest.mark.parametrize(("port", "platform"), [(4000, "litellm"), (40001, "gateway"), (14000, "gateway")])
def test_only_its_own_port_is_taken_for_litellm(port, platform):
    assert dialects.address_of(f"http://127.0.0.1:{port}/v1/messages").platform.name == platform


def test_a_port_is_no_change_of_platform():
    ports = zip((50001, 40001), conversation(2), strict=True)
    assert broken_rules(*({"url": f"http://127.0.0.1:{port}/v1/messages", "body": body} for port, body in ports)) == []


def test_parsed_messages_are_shared_while_in_use_and_then_forgotten(monkeypatch):
    def parsed(words):
        body = slice_value(request(user(words)))
        return dialects.parse(dialects.route("", body), body).segments[-1]

    monkeypatch.setattr(memo, "_GENERATION_BYTES", 20_000)
    used, unused = parsed("in use"), parsed("not in use")
    for number in range(100):
        parsed(prose(f"filler {number}", 1000))
        assert parsed("in use") is used
    assert parsed("not in use") is not unused
