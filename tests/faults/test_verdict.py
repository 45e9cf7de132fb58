"""Traffic on each side of each line of the verdict's table, so that moving a line fails a test."""

import json
from email.utils import formatdate
from pathlib import Path

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.replay.account import account
from tests.faults import wires
from tests.faults.billing import Claude
from tests.faults.logs import checked, clock, line, replayed, said, verdicts, words
from tests.traffic import tool

RULES = words("rules", 2000)
EDITED = "history-changed"
ONE = {"session": "one"}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chat(user, turns, *, tokens=100, edited=(), back=None, system=RULES):
    """At each `edited` turn a message is rewritten for good: the first one, or the one `back` from the end."""
    history, lines = [], []
    for turn in range(1, turns + 1):
        history += said(user, turn, tokens)[len(history) :]
        if turn in edited:
            history[-back if back else 0] += " " + words((user, turn), 3)
        lines.append(line(system, list(history), 20 * user + turn))
    return lines


def bill(lines):
    provider, ordered = Claude(), sorted(lines, key=lambda pair: pair[1]["time"])
    return sum(provider.dollars(provider.send(body, log["time"])) for body, log in ordered)


def beside_healthy_chats(faulty, mended, share):
    """The faulty traffic, with as many healthy chats as bring its loss just under this share of the bill."""
    healthy, loss = [], bill(faulty) - bill(mended)
    while loss > share * bill(faulty + healthy):
        healthy += chat(len(healthy) + 1, 8)
    assert loss > 0.85 * share * bill(faulty + healthy)
    return faulty + healthy


@pytest.mark.parametrize(
    ("share", "expected"),
    [(0.12, [("error", EDITED)]), (0.097, [("warning", EDITED)]), (0.023, [("warning", EDITED)]), (0.0195, [])],
)
def test_a_rare_loss_goes_by_its_share_of_the_bill(share, expected):
    lines = beside_healthy_chats(chat(0, 16, tokens=200, edited=[16]), chat(0, 16, tokens=200), share)
    assert verdicts(lines) == expected
    assert [fix.rule for fix in checked(lines).small_fixes] == [EDITED] * (not expected)


@pytest.mark.parametrize(("struck", "expected"), [(10, [("error", EDITED)]), (9, [])])
def test_a_cheap_loss_goes_by_its_share_of_the_turns(struck, expected):
    large = words("rules", 20_000)
    chats = [chat(user, 11, tokens=50, edited=[8] * (user < struck), back=3, system=large) for user in range(10)]
    assert verdicts([it for lines in chats for it in lines]) == expected


@pytest.mark.parametrize(("tokens", "severity"), [(800, "warning"), (1100, "error")])
def test_one_slip_under_the_minimum_size_only_warns(tokens, severity):
    assert verdicts(chat(0, 3, tokens=30, edited=[3], system=words("rules", tokens))) == [(severity, EDITED)]


def test_but_an_accident_is_an_error_at_any_size():
    lines = [line(f"{clock(turn)} Be brief.", said(0, turn), turn) for turn in (1, 2)]
    assert verdicts(lines) == [("error", "system-changed"), ("warning", "too-short-to-cache")]


@pytest.mark.parametrize(("users", "severity"), [(3, "warning"), (4, "error")])
def test_what_may_be_meant_only_warns_the_first_two_times(users, severity):
    lines = [line(RULES, said(user, 1), user, system_marker=None) for user in range(users)]
    assert verdicts(lines) == [(severity, "shared-prefix-uncached")]


def compacting(times):
    history, lines = [], []
    for turn in range(1, 8 * times + 5):
        history += [words(turn, 300), words(-turn, 300)][not history :]
        if turn % 8 == 0:
            history = [f"Summary of the conversation so far: {words(('summary', turn), 150)}", *history[-2:]]
        lines.append(line(RULES, list(history), turn, log=ONE))
    return lines


def test_a_compaction_is_a_one_off_and_one_on_every_turn_is_a_fault():
    assert verdicts(compacting(2)) == []
    assert verdicts(compacting(5)) == []
    summaries = [[f"Summary of the conversation so far: {words(turn, 600)}", "Understood."] for turn in range(9)]
    every_turn = [line(RULES, summaries[turn] + said(0, turn)[-3:], turn, log=ONE) for turn in range(2, 9)]
    assert [severity for severity, _ in verdicts(every_turn)] == ["error"]


def kinds_of(lines):
    return {row.kind for row in account(replayed(lines)) if row.dollars > 0.001}


def test_midnight_is_a_one_off():
    dated = [line(f"Today is 2027-03-0{4 + (turn > 3)}. {RULES}", said(0, turn), turn) for turn in range(1, 7)]
    assert verdicts(dated) == []
    assert kinds_of(dated) == {"necessary", "one-off"}


@pytest.mark.parametrize("part", ["system", "tools"])
def test_so_is_a_deployment(part):
    lines = []
    for user in range(8):
        for turn in range(1, 7):
            at = 40 * user + 20 * turn
            is_new = at > 200
            system = RULES + " Never promise a refund." * (is_new and part == "system")
            tools = [tool("search"), tool("refund")][: 1 + (is_new and part == "tools")]
            lines.append(line(system, said(user, turn), at, tools=tools))
    assert verdicts(lines) == []
    assert kinds_of(lines) == {"necessary", "one-off"}


def test_a_tests_own_timing_only_warns():
    lines = [line(RULES, said(0, turn), 400 * turn) for turn in (1, 2, 3)]
    assert verdicts(lines) == [("error", "cache-expired")]
    interactions = [
        {
            "request": {"method": "POST", "uri": wires.API, "headers": {}, "body": json.dumps(body)},
            "response": {"status": {"code": 200}, "headers": {"date": [formatdate(log["time"], usegmt=True)]}},
        }
        for body, log in lines
    ]
    Path("test.json").write_text(json.dumps({"version": 1, "interactions": interactions}))
    [finding] = check_paths(["test.json"], Settings()).findings
    assert (finding.severity, finding.rule) == ("warning", "cache-expired")
