"""OpenAI's traffic in `replay`: its bill, what a fix saves, and the policies that mean something."""

import json

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.costs.policies import POLICIES
from pytest_cachecheck.replay import Options, replay
from tests.faults.test_openai import LATEST, NEW, OLD, RULES, clock, responses, talk


@pytest.fixture
def replayed(tmp_path):
    def run(entries, **options):
        path = tmp_path / "log.jsonl"
        path.write_text("".join(json.dumps(entry) + "\n" for entry in entries), "utf-8")
        return replay([str(path)], Settings(), Options(**options))

    return run


def test_a_row_of_usage_is_billed_at_each_lifetimes_price(replayed):
    details = {
        "cached_tokens": 4000,
        "cache_write_tokens": 3000,
        "cache_write_tokens_details": {"ttl_12h_tokens": 1000},
    }
    row = {"model": NEW, "usage": {"input_tokens": 8000, "input_tokens_details": details, "output_tokens": 100}}
    assert replayed([row]).total.cost == pytest.approx((1000 * 5 + 4000 * 0.5 + 2000 * 6.25 + 1000 * 12.5) / 1e6)


@pytest.mark.parametrize(
    ("faulty", "fixed"),
    [
        (talk(NEW, prompt_cache_key=str), talk(NEW)),
        (talk(OLD, system=lambda turn: f"{clock(turn)} {RULES}"), talk(OLD, system=f"{clock(0)} {RULES}")),
        (talk(LATEST, system="", size=1100, instructions=RULES), talk(LATEST, size=1100)),
    ],
)
def test_a_fix_saves_what_replaying_it_shows(replayed, faulty, fixed):
    before, after = replayed(responses(faulty)), replayed(responses(fixed))
    [finding] = before.report.findings
    assert finding.saves == pytest.approx(before.total.cost - after.total.cost, rel=0.03)


def test_only_policies_that_mean_something_are_offered(replayed):
    what_ifs = replayed(responses(talk(NEW)), policy="all").what_ifs
    assert what_ifs.not_offered == {"one-hour"}
    assert what_ifs.policies["automatic"].cost == what_ifs.recorded.cost < what_ifs.policies["final-message"].cost
    assert what_ifs.floor <= min(bill.cost for bill in what_ifs.policies.values())
    assert replayed(responses(talk(OLD)), policy="all").what_ifs.not_offered == set(POLICIES)
    assert replayed(responses(talk(OLD)), policy="none", max_cost_increase=0).exit_code == 0
