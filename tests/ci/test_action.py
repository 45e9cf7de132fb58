import json
import os
import shutil
import sys
import textwrap

import pytest

from tests.ci.wiring import ACTION, PLACEHOLDER, ROOT, documented, run, run_action, tool
from tests.cli import logs


@pytest.mark.parametrize(("paths_input", "accepted"), [("paths:", True), ("pahts:", False)])
def test_actionlint_accepts_the_documented_workflows(workspace, paths_input, accepted):
    workflow = documented("name: Prompt cache") + textwrap.indent(documented("- uses:"), " " * 6)
    shutil.copytree(ROOT / ".github", workspace / ".github")
    shutil.copy(ROOT / "action.yml", workspace)
    # As a local action, its inputs are checked too: the mistyped one proves that.
    workflow = workflow.replace(PLACEHOLDER, "./").replace("paths:", paths_input)
    (workspace / ".github/workflows/documented.yml").write_text(workflow, encoding="utf-8")
    done = run(tool("actionlint"), cwd=workspace)
    assert (done.returncode == 0) is accepted, done.stdout


def test_no_input_is_read_by_a_shell(workspace):
    assert all("${{" not in step["run"] for step in ACTION["runs"]["steps"])
    name = "a $(touch ran) `touch ran`; *.jsonl"
    logs.write(workspace / name, logs.healthy())
    done = run_action({"paths": f"{name}\n\n", "args": "--save 'json=$(touch ran).json'"}, workspace)
    assert done.returncode == 0, done.stdout
    assert {path.name for path in workspace.iterdir()} == {".git", name, "$(touch ran).json"}


def test_unbalanced_quotes_are_wrong_usage(workspace):
    done = run_action({"args": "--ignore 'ttl-order"}, workspace)
    assert (done.returncode, done.stdout[:7]) == (2, "::error")


def test_a_builders_command_may_end_the_arguments(workspace):
    (workspace / "unchanged.py").write_text(
        "import json, sys\n"
        "for call in map(json.loads, sys.stdin):\n"
        "    print(json.dumps({'id': call['id'], 'body': call['request']}), flush=True)\n",
        encoding="utf-8",
    )
    done = run_action({"command": "conform", "args": "-- python unchanged.py --format xml"}, workspace)
    assert done.returncode == 1
    assert "title=final-message-unmarked::" in done.stdout


def test_a_job_without_the_kit_gets_a_copy(workspace):
    folders = [each for each in os.get_exec_path() if not shutil.which("pytest-cachecheck", path=each)]
    logs.write(workspace / "tapes/a.jsonl", logs.healthy() + logs.over_the_limit())
    inputs = {"paths": "tapes", "python": sys.executable, "sarif-file": "out/cache.sarif"}
    done = run_action(inputs, workspace, path=os.pathsep.join(folders))
    assert done.returncode == 1, done.stdout
    assert "::error file=tapes/a.jsonl,line=3,title=too-many-breakpoints::" in done.stdout
    [result] = json.loads((workspace / "out/cache.sarif").read_bytes())["runs"][0]["results"]
    assert result["ruleId"] == "too-many-breakpoints"


@pytest.mark.parametrize(("ratio", "code"), [(0.7, 0), (0.99, 1)])
def test_run_gates_a_command_that_writes_to_the_summary_too(workspace, ratio, code):
    shutil.copy(ROOT / "tests/provider/suites/node/agent.test.mjs", workspace)
    (workspace / "test.sh").write_text('node --test && echo "# Tests" >> "$GITHUB_STEP_SUMMARY"', encoding="utf-8")
    tool("node")
    done = run_action({"command": "run", "args": f"--min-hit-ratio {ratio} -- bash test.sh"}, workspace)
    assert (done.returncode, "::error title=cachecheck::the hit ratio" in done.stdout) == (code, bool(code)), (
        done.stdout
    )
    assert (workspace.parent / "summary.md").read_text(encoding="utf-8").startswith("# Tests\n\n### Prompt cache")
