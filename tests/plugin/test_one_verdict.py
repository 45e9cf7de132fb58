"""The same traffic through `check`, watching, `assert_cached` and `run`."""

import json
import sys
from pathlib import Path

import pytest

from pytest_cachecheck.cli import main
from tests.faults.logs import clock, line, said, saved, words
from tests.faults.services import PLATFORMS, RULE_OF, Service

SEND = """
import json, os, pathlib, urllib.request

def send():
    for line in pathlib.Path("log.jsonl").read_text().splitlines():
        body = json.dumps(json.loads(line)["body"]).encode()
        urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body).close()
"""
ASSERTED = f"{SEND}\ndef test_it(cache_server):\n    send()\n    cache_server.assert_cached()\n"
WATCHED = f"{SEND}\ndef test_it(cache_server):\n    send()\n"
EXPECTING = f"""import pytest
{WATCHED}
    with pytest.raises(AssertionError, match="history-changed"):
        cache_server.assert_cached()
"""
RULES = words("rules", 2000)
UPDATE = "--cachecheck-update-baseline"
# Live traffic has the test's own timing, so pauses are left to the logs.
FAULTS = [fault for fault in RULE_OF if fault != "pauses"]


@pytest.fixture
def rules_by_entry_point(run, capfd):
    def from_command(*arguments):
        capfd.readouterr()
        main([arguments[0], "--format", "json", *arguments[1:]])
        return {(it["severity"], it["rule"]) for it in json.loads(capfd.readouterr().out)["findings"]}

    def from_pytest(*arguments, tests):
        shown = run(*arguments, tests=tests).stdout.str()
        return {
            (kind, rule) for kind in ("error", "warning") for rule in RULE_OF.values() if f"{kind}[{rule}]" in shown
        }

    return lambda: [
        from_command("check", "log.jsonl"),
        from_command("run", "--", sys.executable, "-c", f"{SEND}\nsend()"),
        from_pytest("--cachecheck", tests=WATCHED),
        from_pytest(tests=ASSERTED),
    ]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_an_error_everywhere_and_once_repaired_is_nothing_anywhere(rules_by_entry_point, fault):
    service = Service(PLATFORMS["api"], seed=1, designed=frozenset([fault]))
    service.save([fault])
    checked, *others = rules_by_entry_point()
    assert [rule for _, rule in checked] == [RULE_OF[fault]]
    assert others == [checked] * 3
    service.save([])
    assert rules_by_entry_point() == [set()] * 4


@pytest.mark.parametrize("as_message", [False, True])
def test_a_clock_behind_the_marker_is_nothing_anywhere(rules_by_entry_point, as_message):
    lines = [line(RULES, said("ada", turn), turn) for turn in range(1, 6)]
    for turn, (body, _) in enumerate(lines):
        late = {"type": "text", "text": clock(turn)}
        if as_message:
            body["messages"].append({"role": "user", "content": [late]})
        else:
            body["messages"][-1]["content"].append(late)
    saved(lines)
    assert rules_by_entry_point() == [set()] * 4


@pytest.mark.parametrize("system", ["Request {}. Be brief.", "Be brief. You have {} steps left."])
def test_one_test_is_one_application_however_short_its_messages(run, system):
    saved(line(system.format(turn), ["Hi", "Hello", "Why?", "So.", "Oh"][: 2 * turn - 1], turn) for turn in (1, 2, 3))
    run("--cachecheck", tests=WATCHED).stdout.fnmatch_lines(["error[[]system-changed[]]*"])


def test_the_baseline_admits_what_an_assertion_finds(run):
    service = Service(PLATFORMS["api"], seed=1, designed=frozenset())
    service.save(["window"])
    run(UPDATE, tests=ASSERTED, settings='baseline = "known.json"').assert_outcomes(passed=1)
    result = run()
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*admitted by the baseline: 1 finding"])
    run("--cachecheck").assert_outcomes(passed=1)

    service.save(["window", "shuffled tools"])
    result = run()
    result.stdout.fnmatch_lines(["*error[[]tools-changed[]]*"])
    result.stdout.no_fnmatch_line("*error[[]history-changed[]]*")

    service.save([])
    run().stdout.fnmatch_lines(["note: stale entry in known.json: test_it.py::test_it::cache_server *"])
    run(UPDATE)
    assert json.loads(Path("known.json").read_text())["findings"] == []


@pytest.mark.parametrize("arguments", [(), ("--cachecheck",), ("-p", "xdist", "-n", "1")])
def test_a_passing_test_shows_its_warning_once_with_its_price_and_its_line(run, arguments):
    saved(line(RULES, said(user, 1), user, system_marker=None) for user in range(2))
    result = run(*arguments, tests=ASSERTED, apart="xdist" in arguments)
    result.assert_outcomes(passed=1)
    expected = ["warning[[]shared-prefix-uncached[]] test_it.py::test_it: *", "*--> test_it.py:*  sent from here"]
    result.stdout.fnmatch_lines([*expected, "  loss: *the fix saves $0.00*", "  fix: *", "*0 errors, 1 warning"])
    assert result.stdout.str().count("warning[") == 1


def test_a_healthy_assertion_adds_nothing_to_the_summary(run):
    saved(line(RULES, said("ada", turn), turn) for turn in (1, 2))
    run(tests=ASSERTED).stdout.no_fnmatch_line("*= cachecheck =*")


def test_errors_that_a_test_expects_are_not_counted_beside_its_warning(run):
    Service(PLATFORMS["api"], seed=1, designed=frozenset()).save(["window"])
    faulty = Path("log.jsonl").read_text()
    saved(line(RULES, said(user, 1), user, system_marker=None) for user in range(2))
    Path("log.jsonl").write_text(faulty + Path("log.jsonl").read_text())
    result = run(tests=EXPECTING)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*0 errors, 1 warning"])
