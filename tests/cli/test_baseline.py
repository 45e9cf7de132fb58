import json
import os
import shutil
from pathlib import Path

import pytest

from pytest_cachecheck import bundled
from pytest_cachecheck.engine.baseline import Baseline
from tests.cli import logs
from tests.faults import logs as chats
from tests.render.samples import finding, report

BASELINE = "--baseline=known.json"
UPDATE = "--update-baseline"
JSON = "--format=json"


def stored():
    document = json.loads(Path("known.json").read_bytes())
    assert bundled.violation("baseline", document) is None
    return [(entry["file"], entry["rule"]) for entry in document["findings"]]


CLOCK, LIMIT = ("tapes/clock.jsonl", "system-changed"), ("tapes/limit.jsonl", "too-many-breakpoints")


@pytest.fixture(autouse=True)
def two_known_findings(cli):
    logs.write("tapes/limit.jsonl", logs.over_the_limit())
    logs.write("tapes/clock.jsonl", logs.with_a_clock())
    assert cli("check", "tapes/limit.jsonl", "tapes/clock.jsonl", BASELINE, UPDATE).code == 0


def test_the_file_is_sorted_and_quotes_no_prompt():
    assert stored() == [CLOCK, LIMIT]
    assert b"10:04" not in Path("known.json").read_bytes()


def test_known_findings_pass_and_new_ones_fail(cli):
    done = cli("check", "tapes", BASELINE, "--strict")
    assert done.code == 0
    assert "admitted by the baseline: 2 findings" in done.out
    logs.write("tapes/new.jsonl", logs.over_the_limit())
    logs.write("tapes/clock.jsonl", logs.with_a_clock() + logs.over_the_limit())
    done = cli("check", "tapes", BASELINE, JSON)
    assert (done.code, done.rules) == (1, ["too-many-breakpoints"] * 2)


def test_entries_survive_a_new_recording_with_other_lines_and_words(cli):
    login = {"url": "https://example.com/login", "body": {}}
    logs.write("tapes/clock.jsonl", [login, login, *logs.with_a_clock("Reworded. ")])
    done = cli("check", "tapes", BASELINE, JSON)
    assert (done.code, done.json["baseline"]) == (0, {"file": "known.json", "admitted": 2, "stale": []})


def test_entries_survive_another_working_directory_and_another_checkout(cli, repository, tmp_path_factory, monkeypatch):
    clone = shutil.copytree(repository, tmp_path_factory.mktemp("elsewhere") / "clone")
    assert cli("check", str(clone / "tapes"), "--baseline", str(clone / "known.json")).code == 0
    monkeypatch.chdir(clone / "tapes")
    assert cli("check", ".", "--baseline", "../known.json").code == 0


def test_the_setting_names_the_baseline(cli, monkeypatch):
    logs.configure('baseline = "known.json"')
    monkeypatch.chdir("tapes")
    assert cli("check", ".").code == 0


def test_a_version_1_baseline_still_admits_its_findings(cli):
    shutil.copy(Path(__file__).parent / "samples/baseline-v1.json", "known.json")
    assert cli("check", "tapes", BASELINE, JSON).json["baseline"]["admitted"] == 2


def test_a_version_2_baseline_admits_its_findings_and_an_update_leaves_it_as_it_was(cli):
    sample = Path(__file__).parent / "samples/baseline-v2.json"
    shutil.copy(sample, "known.json")
    assert cli("check", "tapes", BASELINE, JSON).json["baseline"]["admitted"] == 2
    assert (cli("check", "tapes", BASELINE, UPDATE).code, Path("known.json").read_bytes()) == (0, sample.read_bytes())


@pytest.mark.parametrize(("known", "found", "is_new"), [("warning", "error", True), ("error", "warning", False)])
def test_an_entry_admits_nothing_graver_than_itself(known, found, is_new):
    baseline = Baseline("b.json").updated(report(finding(severity=known)), [])
    assert bool(baseline.admit(report(finding(severity=found))).findings) is is_new


def test_another_fault_of_the_same_rule_is_new():
    baseline = Baseline("b.json").updated(report(finding(fault="one")), [])
    assert baseline.admit(report(finding(fault="two"))).findings == [finding(fault="two")]


@pytest.mark.parametrize("change", [lambda path: logs.write(path, logs.healthy()), os.remove], ids=["fixed", "deleted"])
def test_a_stale_entry_is_reported_then_removed(cli, change):
    change("tapes/limit.jsonl")
    done = cli("check", "tapes", BASELINE)
    assert done.code == 0
    assert "stale entry in known.json: tapes/limit.jsonl" in done.out
    assert stored() == [CLOCK, LIMIT]
    assert "0 added, 1 removed" in cli("check", "tapes", BASELINE, UPDATE).out
    assert stored() == [CLOCK]


@pytest.mark.parametrize(
    ("entries", "tail", "arguments", "code"),
    [
        pytest.param(logs.healthy(), "", ["tapes/clock.jsonl"], 0, id="file-not-checked"),
        pytest.param(logs.healthy(), '{"model', ["tapes"], 2, id="file-cut-short"),
        pytest.param([], "version https://git-lfs.github.com/spec/v1\n", ["tapes"], 0, id="file-passed-over"),
        pytest.param(logs.over_the_limit(), "", ["tapes", "--select=system-changed"], 0, id="rule-not-selected"),
        pytest.param(logs.over_the_limit(), "", ["tapes", "--ignore=too-many-breakpoints"], 0, id="rule-ignored"),
    ],
)
def test_what_was_not_looked_at_is_neither_stale_nor_dropped(cli, entries, tail, arguments, code):
    logs.write("tapes/limit.jsonl", entries, tail)
    assert cli("check", *arguments, BASELINE, JSON).json["baseline"]["stale"] == []
    assert cli("check", *arguments, BASELINE, UPDATE).code == code
    assert stored() == [CLOCK, LIMIT]


def test_a_missing_folder_empties_nothing(cli):
    shutil.rmtree("tapes")
    assert cli("check", "tapes", logs.write("other.jsonl", logs.healthy()), BASELINE, UPDATE).code == 2
    assert stored() == [CLOCK, LIMIT]


def test_a_failed_write_leaves_the_old_file_whole(cli, monkeypatch, repository):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    logs.write("tapes/new.jsonl", logs.over_the_limit())
    done = cli("check", "tapes", BASELINE, UPDATE)
    assert (done.code, stored()) == (2, [CLOCK, LIMIT])
    assert "No space left" in done.err
    assert {path.name for path in repository.iterdir()} == {".git", "known.json", "tapes"}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{\n"version": 1,\n<<<<<<< HEAD', "known.json:3: the baseline is not JSON"),
        ('{"version": 4, "entries": {}}', "needs a newer pytest-cachecheck"),
        ('{"version": 0, "findings": []}', "not a baseline"),
        ('{"name": "app"}', "not a baseline"),
        ('{"version": 1, "findings": [{"file": 1}]}', "$.findings[0].file"),
        pytest.param("[" * 100_000, "not a baseline", id="deep"),
    ],
)
def test_a_file_that_is_no_baseline_is_refused_and_left_alone(cli, content, complaint):
    Path("known.json").write_text(content, encoding="utf-8")
    done = cli("check", "tapes", BASELINE, UPDATE, JSON, "--save=json=report.json")
    assert (done.code, done.rules, Path("report.json").exists()) == (2, [], False)
    assert len(cli("check", "tapes", BASELINE, JSON).rules) == 2
    assert complaint in done.err
    assert Path("known.json").read_text(encoding="utf-8") == content


def test_a_missing_baseline_is_not_an_empty_one(cli):
    done = cli("check", "tapes", "--baseline=mistyped.json")
    assert done.code == 2
    assert "--update-baseline" in done.err


def clocked_agents(*names):
    lines = [
        chats.line(f"{chats.clock(turn)} {chats.words(name, 2000)}", chats.said(name, turn), 10 * number + turn)
        for number, name in enumerate(names)
        for turn in (1, 2)
    ]
    return chats.saved(lines)


def test_a_reworded_prompt_is_admitted_and_a_second_agent_is_not(cli):
    assert cli("check", clocked_agents("sales"), "--baseline", "known.json", "--update-baseline").code == 0
    assert cli("check", clocked_agents("sales, reworded"), "--baseline", "known.json").code == 0
    assert cli("check", clocked_agents("sales", "support"), "--baseline", "known.json").code == 1


@pytest.mark.parametrize("severity", ["error", "warning"])
def test_version_1_admits_every_agent_as_it_did_until_it_is_updated(cli, severity):
    entry = {"file": "log.jsonl", "rule": "system-changed", "fault": "clock", "severity": severity, "message": ""}
    Path("known.json").write_text(json.dumps({"version": 1, "findings": [entry]}), encoding="utf-8")
    assert cli("check", clocked_agents("a", "b"), "--baseline", "known.json").code == 0
    assert cli("check", clocked_agents("a", "b"), "--baseline", "known.json", "--update-baseline").code == 0
    assert cli("check", clocked_agents("a", "b", "c"), "--baseline", "known.json").code == 1
