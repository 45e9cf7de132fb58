import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.costs.policies import POLICIES
from pytest_cachecheck.engine.audit import Audit
from pytest_cachecheck.readers.live import exchange_from
from pytest_cachecheck.replay import report, wording
from tests.replay.support import entry, replayed
from tests.traffic import assistant, conversation, marked, prose, request, text, thinking, tool, user

pytestmark = pytest.mark.usefixtures("repository")

SYSTEM = [text(prose("system", 8000))]


def places(policy, body):
    prompt = POLICIES[policy].apply(Audit(Settings()).add(exchange_from(body)).prompt)
    return [prompt.pointer(point.index) for point in prompt.breakpoints]


def unmarked_chat(turns, blocks=1):
    history = [user(prose("opening", 2000))]
    for turn in range(turns):
        yield request(*history, system=SYSTEM)
        history += [assistant(prose(f"answer {turn}")), user(*(prose(f"{turn} {n}") for n in range(blocks)))]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("none", []),
        ("tools-and-system", ["/tools/1", "/system/0"]),
        ("final-message", ["/tools/1", "/system/0", "/messages/2/content/1"]),
        ("rolling", ["/tools/1", "/system/0", "/messages/0/content/0", "/messages/2/content/1"]),
        ("automatic", ["/messages/2/content/1"]),
    ],
)
def test_where_a_policy_puts_its_markers(policy, expected):
    body = request(user("a"), assistant("b"), user("c", "d"), system=SYSTEM, tools=[tool("x"), tool("y")])
    assert places(policy, body) == expected


def test_a_policy_steps_back_over_what_takes_no_marker():
    assert places("automatic", request(user("a"), assistant("b", thinking("c")))) == ["/messages/1/content/0"]


def test_a_pre_warming_placeholder_is_not_marked():
    assert places("final-message", request(user("warm up"), system=SYSTEM, max_tokens=0)) == ["/system/0"]


@pytest.mark.parametrize(
    ("traffic", "cheapest"),
    [
        (list(unmarked_chat(1)), "none"),
        ([request(user(prose(seed)), system=SYSTEM) for seed in range(4)], "tools-and-system"),
        (list(unmarked_chat(6)), "final-message"),
        (list(unmarked_chat(6, blocks=25)), "rolling"),
        ([entry(body, at=600 * turn) for turn, body in enumerate(unmarked_chat(6))], "one-hour"),
    ],
    ids=["one shot", "shared prefix", "chat", "turns wider than the lookback", "slow chat"],
)
def test_the_cheapest_policy_follows_the_traffic(traffic, cheapest):
    assert replayed(traffic, policy="all").what_ifs.cheapest == cheapest


def test_a_policy_that_the_platform_refuses_is_flagged_and_fails_a_gate():
    url = "https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.claude-sonnet-4-6/invoke"
    traffic = [entry(body, url=url) for body in unmarked_chat(3)]
    assert replayed(traffic, policy="all").what_ifs.not_offered == {"automatic"}
    assert replayed(traffic, policy="automatic").exit_code == 1


def advice_on(traffic):
    result = replayed(traffic, policy="all")
    return wording.advice(result, report.policies_by_group(result))


def test_a_placement_that_cannot_be_bettered_is_kept():
    [advice] = advice_on(conversation(5))
    assert advice.startswith("keep the recorded placement")


def test_a_prefix_fault_is_named_as_what_costs():
    traffic = [
        body | {"system": [marked(text(f"It is 10:0{turn}:00. {prose('system', 8000)}"))]}
        for turn, body in enumerate(conversation(5))
    ]
    assert "fix those before moving markers" in advice_on(traffic)[-1]


def test_one_policy_can_be_gated():
    assert replayed(conversation(4), policy="none", max_cost_increase=5).exit_code == 1
    assert replayed(conversation(4), policy="rolling", max_cost_increase=0).exit_code == 0
