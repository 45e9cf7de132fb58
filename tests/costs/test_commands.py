"""`run --baseline`, around a real command in another language."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from pytest_cachecheck import bundled
from pytest_cachecheck.cli.command_baseline import name_of
from tests.ci.wiring import ROOT, git, run, run_action, tool

APP = """\
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";

const { CHANGE, ANTHROPIC_BASE_URL } = process.env;
const folder = mkdtempSync(`${tmpdir()}/work-`);
rmSync(folder, { recursive: true });

const rules = CHANGE === "longer" ? 1100 : 1000;

async function chat() {
  const started = new Date().toISOString(), messages = [];
  for (let turn = 0; turn < 4; turn++) {
    const now = CHANGE === "clock" ? `${started.slice(0, 20)}00000${turn}` : "dawn";
    const text = `You sort the post at ${now}, in ${folder}. ` + "Be kind. ".repeat(rules);
    const system = [{ type: "text", text, cache_control: { type: "ephemeral" } }];
    messages.push({ role: "user", content: `Letter ${crypto.randomUUID()} came ${started}, ${Math.random()} kg.` });
    const body = { model: "claude-sonnet-4-6", max_tokens: 9, system, messages, cache_control: { type: "ephemeral" } };
    const response = await fetch(`${ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", body: JSON.stringify(body) });
    messages.push({ role: "assistant", content: (await response.json()).content });
    if (CHANGE === "crash") process.exit(7);
  }
}
await Promise.all([chat(), chat(), chat()]);
"""
UPDATE, GATE = ("--baseline=known.json", "--update-baseline"), ("--baseline=known.json", "--max-cost-increase=5")


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "app.mjs").write_text(APP, encoding="utf-8")
    git("init", "-q", cwd=folder)
    git("add", ".", cwd=folder)
    return folder


@pytest.fixture
def kit(project):
    def report(*options, change=""):
        command = (sys.executable, "-m", "pytest_cachecheck", "run", "--save=json=../report.json", *options)
        done = run(*command, "--", tool("node"), "app.mjs", cwd=project, CHANGE=change)
        document = json.loads((project.parent / "report.json").read_bytes())
        assert bundled.violation("report", document) is None
        return document | {"exit": done.returncode, "text": done.stdout}

    return report


def test_unchanged_code_moves_nothing_and_a_tenth_more_fails(kit, project):
    assert kit(*UPDATE)["exit"] == 0
    stored = (project / "known.json").read_bytes()
    unchanged = kit("--baseline=known.json", "--max-cost-increase=0")
    assert (unchanged["exit"], unchanged["cost_changes"], "before" in unchanged["text"]) == (0, [], False)
    assert (kit(*UPDATE)["exit"], (project / "known.json").read_bytes()) == (0, stored)

    longer = kit(*GATE, change="longer")
    (row,) = longer["cost_changes"]
    assert (longer["exit"], row["name"], row["rewrites"]) == (1, "$ node app.mjs", ["system"])
    assert row["reasons"][0]["detail"] == "system prompt +225 tokens"
    assert kit("--baseline=known.json", change="longer")["exit"] == 0
    assert (kit(*UPDATE, change="longer")["exit"], kit(*GATE, change="longer")["exit"]) == (0, 0)


def test_a_fault_has_its_line_and_can_be_admitted(kit):
    kit(*UPDATE)
    faulty = kit(*GATE, change="clock")
    assert faulty["findings"][0]["source"] == {"file": "app.mjs", "line": 14}
    assert faulty["cost_changes"][0]["reasons"][0]["kind"] == "misses"
    kit(*UPDATE, change="clock")
    admitted = kit(*GATE, change="clock")
    assert (admitted["exit"], admitted["findings"], admitted["baseline"]["admitted"]) == (0, [], 1)
    mended = kit(*GATE)
    assert (mended["exit"], len(mended["baseline"]["stale"]), mended["cost_changes"][0]["percent"] < 0) == (0, 1, True)


def test_a_command_that_fails_changes_nothing(kit, project):
    kit(*UPDATE, change="clock")
    stored = (project / "known.json").read_bytes()
    crashed = kit(*UPDATE, change="crash")
    assert (crashed["exit"], crashed["cost_changes"], (project / "known.json").read_bytes()) == (7, [], stored)


@pytest.mark.parametrize("options", [GATE, GATE[1:], UPDATE[1:], (*UPDATE, "--max-cost-increase=nan")])
def test_a_gate_that_cannot_work_starts_no_command(kit, options):
    refused = kit(*options)
    assert (refused["exit"], refused["requests"]) == (2, [])


def test_an_older_baseline_keeps_its_entries_and_gains_the_cost(kit, project):
    older = shutil.copy(ROOT / "tests/cli/samples/baseline-v1.json", project / "known.json")
    files = [entry["file"] for entry in json.loads(older.read_bytes())["findings"]]
    new = kit(*GATE)
    assert (new["exit"], "has no cost" in new["notes"][0]) == (0, True)
    kit(*UPDATE)
    stored = json.loads(older.read_bytes())
    assert ([entry["file"] for entry in stored["findings"]], list(stored["costs"])) == (files, ["$ node app.mjs"])


def test_this_release_measures_as_the_one_that_stored_a_cost_did(kit, project):
    """If this fails, so will users' unchanged code. Do not record the sample again."""
    shutil.copy(Path(__file__).with_name("baseline-v3.json"), project / "known.json")
    unchanged = kit(*GATE)
    assert (unchanged["cost_changes"], unchanged["notes"]) == ([], [])


def test_the_action_shows_the_table(kit, project, monkeypatch):
    kit(*UPDATE)
    monkeypatch.setenv("CHANGE", "longer")
    done = run_action({"command": "run", "args": f"{' '.join(GATE)} -- node app.mjs"}, project)
    assert (done.returncode, "::error title=cachecheck::the cost of" in done.stdout) == (1, True)
    assert "| system prompt +225 tokens |" in (project.parent / "summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["/opt/venv/bin/python3.12", "app.py"], "python app.py"),
        (["node", "/srv/build-7/a.mjs"], "node */a.mjs"),
        (["npm.cmd", "test", "--", "--shard=2"], "npm test -- --shard=2"),
        (["go", "test", "./..."], "go test ./..."),
        (["pytest", "{here}/tests/a.py", "--basetemp=/tmp/run-17/x"], "pytest tests/a.py --basetemp=*"),
        (
            ["app", "--id", "0b9f1c52-7a44-4e0c-9d1e-5f6a7b8c9d0e", "http://127.0.0.1:4711"],
            "app --id * http://127.0.0.1:*",
        ),
        (
            ["app", "--password", "hunter", "--api-key=abc", "db://ann:pw@host"],
            "app --password * --api-key=* db://*@host",
        ),
    ],
)
def test_a_commands_name_is_the_same_on_every_machine(command, name):
    assert name_of([word.format(here=Path.cwd()) for word in command], Path.cwd()) == f"$ {name}"


def test_a_commands_name_has_its_folder_and_no_prompt():
    first, second = (name_of(["ask", prompt], Path.cwd().parent) for prompt in ("Sort the post", "Sort the bulbs"))
    assert (first.startswith(f"$ cd {Path.cwd().name} && ask <"), "Sort" in first, first == second) == (
        True,
        False,
        False,
    )
