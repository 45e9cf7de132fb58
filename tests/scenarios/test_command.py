"""`run --scenarios`, around real commands."""

import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from pytest_cachecheck.bundled import schema
from pytest_cachecheck.scenarios import SCENARIOS
from tests.scenarios import apps

KIT = [sys.executable, "-W", "error", "-m", "pytest_cachecheck"]
# A command's clock cannot be moved, and it asks only three questions.
NOT_SHOWN = ("HourClock", "HourClockBehindSharedPrompt", "ClockInATool", "WindowOfAHundredWithNoTools")
NOT_SHOWN += ("SummaryAheadOfItsLastReply", "SummaryAndNothingElse")


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def kit(*arguments):
    return subprocess.run([*KIT, *arguments], capture_output=True, encoding="utf-8", timeout=300)


def app(name, *arguments):
    return "--", sys.executable, "-S", apps.__file__, name, "0", *arguments


def report(*arguments):
    done = kit("run", "--format=json", *arguments)
    return json.loads(done.stdout) | {"exit": done.returncode}


@pytest.mark.parametrize(
    "name", ["App", "GivesUp", "HalvesAfterOverflow", "UserBehindSharedPrompt", "GuardForEachQuestion"]
)
def test_a_healthy_command(name):
    result = report("--scenarios", *app(name, "{user}"))
    jsonschema.validate(result, schema("report"))
    assert (result["exit"], result["findings"]) == (0, [])
    assert [it["name"] for it in result["scenarios"]] == list(SCENARIOS)
    skipped = {it["name"] for it in result["scenarios"] if it["outcome"] == "skipped"}
    assert skipped == {"models", *["overload", "outage", "cut-stream", "too-long"] * (name == "GivesUp")}


@pytest.mark.parametrize("name", [name for name in apps.FAULTY if name not in NOT_SHOWN])
def test_a_faulty_command(name):
    _, scenario, rule = apps.FAULTY[name]
    scenario = "tools" if name == "MarkersPileUp" else scenario
    result = report(f"--scenario={scenario}", *app(name, "{user}", "{model}"))
    assert (result["exit"], {it["rule"] for it in result["findings"] if it["severity"] == "error"}) == (1, {rule})


def test_one_cause_is_one_finding_with_a_command_that_repeats_it():
    output = kit("run", "--scenarios", "--tool=quote", *app("NoMarkers")).stdout
    assert (output.count("error["), "long       failed: as in chat" in output) == (1, True)
    _, *repeat = shlex.split(re.search(r"to repeat \| (.*)", output)[1])
    assert "--tool=quote" in repeat
    assert kit(*repeat).returncode == 1


@pytest.mark.parametrize("name", ["WindowOfSixty", "MarkersPileUp"])
def test_ignore_and_the_baseline_apply(name):
    chosen = ("--scenario=tools", "--scenario=long")
    assert report(*chosen, f"--ignore={apps.FAULTY[name][2]}", *app(name))["exit"] == 0
    assert report(*chosen, "--baseline=known.json", "--update-baseline", *app(name))["exit"] == 0
    result = report(*chosen, "--baseline=known.json", "--max-cost-increase=0", *app(name))
    assert (result["exit"], result["baseline"]["admitted"] > 0, result["cost_changes"]) == (0, True, [])


def test_a_rise_in_cost_fails_each_scenario_in_one_table():
    chosen = ("--scenario=chat", "--scenario=tools", "--baseline=known.json")
    code = f"import sys; sys.argv[1:] = open('arguments').read().split(); exec(open({apps.__file__!r}).read())"
    Path("arguments").write_text("App 0 Ann")
    kit("run", *chosen, "--update-baseline", "--", sys.executable, "-c", code)
    Path("arguments").write_text("App 0 " + "Ann" * 500)
    result = report(*chosen, "--max-cost-increase=5", "--", sys.executable, "-c", code)
    assert (result["exit"], len(result["cost_changes"]), len(result["failures"])) == (1, 2, 2)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("--", sys.executable, "-c", "print('no config'); raise SystemExit(7)"), 7, "no config"),
        (("--", sys.executable, "-c", "pass"), 3, "no request reached the fake provider"),
        (("--tool=fnid", *app("App")), 1, "no request offered a tool named fnid"),
        (("--no-tools", *app("App")), 0, "long       skipped: the conversation ended after request 3"),
        (("--scenario=long", "--format=markdown", "--no-tools", *app("App")), 0, "skipped: scenario long, since"),
        (("--scenario=chat", *app("App")), 0, "not judged: a clock that shows only the hour"),
        (("--tool-turns=2", *app("App")), 2, "--tool-turns does not go with scenarios"),
        (("--record=sent.jsonl", *app("App")), 2, "--scenario NAME"),
        (("--scenario=lung", *app("App")), 2, "invalid choice"),
    ],
)
def test_what_cannot_be_played_is_said(arguments, status, words):
    done = kit("run", "--scenarios", *arguments)
    assert (done.returncode, words in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr


def program(code, *arguments):
    return "--", sys.executable, "-S", "-c", f"exec(open({apps.__file__!r}).read(), it := {{}}); {code}", *arguments


def test_a_command_that_asks_one_question_has_no_chat_and_is_not_told_to_write_less():
    code = "app = it['App'](0, '', 'claude-sonnet-4-6'); app.ask(it['prose'](3000, it['STARTED'].hex))"
    result = report("--scenario=chat", "--scenario=users", "--strict", *program(code))
    assert (result["findings"], [it["outcome"] for it in result["scenarios"]]) == ([], ["skipped", "passed"])


def test_a_command_that_gets_over_a_failure_passes_whatever_its_exit_status():
    result = report("--scenario=too-long", *program("it['App'](0, '', 'claude-sonnet-4-6').ask('Hello'); 1 / 0"))
    assert (result["exit"], result["scenarios"][0]["outcome"]) == (0, "passed")


def test_a_placeholder_is_filled_within_a_plain_word_and_left_alone_in_a_program():
    code = "import sys; assert '{model}' == '{' 'model}'; it['ListOfModels'](0, '', sys.argv[1][7:]).ask('Hello')"
    result = report("--scenario=models", *program(code, "vendor/{model}"))
    assert "models: claude-haiku-5-5" in result["findings"][0]["details"]


def test_a_skip_names_the_models_that_failed_and_leads_to_the_commands_own_words():
    code = "import sys; assert 'haiku-4' not in sys.argv[1], 'too' ' old'; it['App'](0, '', sys.argv[1]).ask('Hello')"
    everything, one = (kit("run", it, *program(code, "{model}")) for it in ("--scenarios", "--scenario=models"))
    assert "models     skipped: the command exited with status 1 for claude-haiku-4-5\n" in everything.stdout
    assert ("pass --scenario NAME" in everything.stdout, "too old" in everything.stderr) == (True, False)
    assert (one.returncode, "too old" in one.stderr) == (0, True)


def test_one_scenario_can_be_recorded_and_its_failure_is_read_as_one():
    assert kit("run", "--scenario=cut-stream", "--record=sent.jsonl", *app("App")).returncode == 0
    assert "no findings" in kit("check", "sent.jsonl", "--ignore=too-short-to-cache").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_all_of_the_scenarios():
    code = (
        "import os, signal, time; open('starts', 'a').write('x'); os.kill(os.getppid(), signal.SIGINT); time.sleep(60)"
    )
    assert kit("run", "--scenarios", "--", sys.executable, "-c", code).returncode == 128 + signal.SIGINT
    assert Path("starts").read_text() == "x"
