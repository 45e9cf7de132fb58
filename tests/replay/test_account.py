"""The account adds up to the bill, and each fix is priced at what replaying the fixed traffic saves."""

import random

import pytest

from pytest_cachecheck.replay.account import account
from tests.faults import wires
from tests.faults.logs import checked, clock, line, replayed, said, saved, usage, words
from tests.traffic import tool

pytestmark = pytest.mark.usefixtures("repository")

FAULTS = {
    "clock": "system-changed",
    "shuffled": "tools-changed",
    "unmarked": "final-message-unmarked",
    "pauses": "cache-expired",
    "question": "shared-prefix-uncached",
    "name": "prefix-nearly-shared",
    "status": "throwaway-marked",
    "written": "write-never-read",
    "never": "final-message-unmarked",
}
SEEDS = range(4)


def service(fault, seed, *, fixed=False):
    """One agent's traffic. The seed picks its sizes, its model and its pace, which the fixed twin shares."""
    rng = random.Random(f"{fault} {seed}")
    rules, model = words(fault, rng.randint(2000, 6000)), rng.choice(["claude-sonnet-4-6", "claude-opus-5-5"])
    tokens, span = 2500 if fault == "written" else rng.randint(100, 500), rng.choice([600, 3000])
    is_one_shot = fault in ("question", "name", "written")
    lines = []
    for user in range(40 if is_one_shot else 6):
        at = rng.random() * span
        for turn in range(1, 2 if is_one_shot else rng.randint(5, 9)):
            system, history, tools = rules, said((fault, user), turn, tokens), [tool(f"{fault}_{n}") for n in range(5)]
            shuffled, options = rng.sample(tools, 5), {}
            match fault, fixed:
                case "clock", False:
                    system = f"{clock(at)} {rules}"
                case "shuffled", False:
                    tools = shuffled
                case ("unmarked", False) | ("question" | "written", True):
                    options = {"marker": None}
                case "never", False:
                    options = {"marker": None, "system_marker": None}
                case "pauses", True:
                    options = {"ttl": "1h"}
                case "question", False:
                    options = {"system_marker": None}
                case "name", _:
                    detail = f"You are helping {words(user, 3)}."
                    system, options = [rules, detail] if fixed else f"{detail} {rules}", {"system_marker": 0}
                case "status", _:
                    history[-1] = [history[-1], f"Step {turn} of 20."]
            body, logged = line(system, history, at, model=model, tools=tools, log={"service": fault}, **options)
            if (fault, fixed) == ("status", True):
                question, status = body["messages"][-1]["content"]
                question["cache_control"] = status.pop("cache_control")
            lines.append((body, logged))
            at += rng.choice([60, 400, 700]) if fault == "pauses" else 20
    return lines


def in_rows(result, *kinds):
    return sum(row.dollars for row in account(result) if row.kind in kinds)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fix_saves_what_it_promises(fault, seed):
    wire = (wires.api, wires.converse, wires.chat)[seed % 3]
    faulty, fixed = (replayed(service(fault, seed, fixed=fixed), wire) for fixed in (False, True))
    assert max(faulty.report.findings, key=lambda finding: finding.saves).rule == FAULTS[fault]
    # Where users come seldom, a longer life would pay in the fixed twin too.
    promised = in_rows(faulty, "fix") - in_rows(fixed, "fix")
    assert promised == pytest.approx(faulty.total.cost - fixed.total.cost, rel=0.05)
    assert {finding.rule for finding in fixed.report.findings} <= {"cache-expired"}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rows_add_up_and_what_is_left_is_the_bill_with_every_fix(seed):
    faults = random.Random(seed).sample(sorted(FAULTS), 5)
    result, fixed = (
        replayed([it for fault in faults for it in service(fault, seed, fixed=fixed)]) for fixed in (False, True)
    )
    fixes = [row.dollars for row in account(result) if row.kind == "fix"]
    assert fixes == sorted(fixes, reverse=True)
    assert in_rows(result, "unexplained") == pytest.approx(0, abs=0.005 * result.total.cost)
    assert in_rows(result, "necessary", "one-off") == pytest.approx(in_rows(fixed, "necessary", "one-off"), rel=0.05)


@pytest.mark.parametrize("seed", SEEDS)
def test_unrelated_traffic_changes_no_verdict(seed):
    def verdicts(lines):
        return sorted((it.rule, it.severity, it.tokens_lost, it.saves, len(it.also)) for it in checked(lines).findings)

    rng = random.Random(seed)
    services = [service(fault, seed, fixed=rng.random() < 0.3) for fault in FAULTS]
    assert verdicts([it for lines in services for it in lines]) == sorted(
        it for lines in services for it in verdicts(lines)
    )


def test_a_loss_that_no_rule_claims_still_shows():
    counts = [(3, 0, 5100), (3, 5100, 200), (3, 0, 5500)]
    result = replayed(line(words("rules", 5000), said("a", n), n, log=usage(*it)) for n, it in enumerate(counts, 1))
    assert not result.report.findings
    assert in_rows(result, "unexplained") == pytest.approx(5300 * (3.75 - 0.3) / 1e6, rel=0.01)


@pytest.mark.parametrize(("pause", "is_wasted"), [(200, True), (900, False)])
def test_an_hour_that_no_pause_needs_is_wasted(pause, is_wasted):
    def chat(ttl):
        return replayed(line(words("rules", 3000), said("a", turn), pause * turn, ttl=ttl) for turn in range(1, 25))

    hour = chat("1h")
    expected = [pytest.approx(hour.total.cost - chat(None).total.cost)] if is_wasted else []
    assert [row.dollars for row in account(hour) if row.kind == "fix"] == expected


def test_the_text_leads_with_the_fixes_and_splits_by_a_field(cli):
    path = saved(service("clock", 0) + service("question", 0, fixed=True))
    header, first, *_ = cli("replay", path, "--by", "service").out.splitlines()
    assert header.split()[:2] == ["fix", "service"]
    assert "looks like a clock" in first
    by_field, by_agent = (cli("replay", path, "--format", "json", *by).json for by in (["--by", "service"], []))
    assert {group["name"] for group in by_field["groups"]} == {"clock", "question"}
    assert [group["cost"] for group in by_agent["groups"]] == [group["cost"] for group in by_field["groups"]]
    assert cli("replay", path, "--by", "servise").code == 2
