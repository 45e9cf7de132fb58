"""Just enough of GitHub's runner to run action.yml, and the snippets that the README and docs/ci.md give to users."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
PLACEHOLDER = "OWNER/pytest-cachecheck@REF"


def tool(name):
    found = shutil.which(name, path=os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"])))
    if not found:
        (pytest.fail if os.environ.get("CACHECHECK_REQUIRE_TOOLS") else pytest.skip)(f"{name} is not installed")
    return found


def run(*command, cwd, **environment):
    # A git hook's variables would point git at the kit's own repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTEST_"))}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(command, cwd=cwd, env=inherited | environment, check=False, **output)


def git(*arguments, cwd, **environment):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    return run(tool("git"), *identity, *arguments, cwd=cwd, **environment)


def documented(opening, page="docs/ci.md"):
    """The page's fenced block that starts with these words."""
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))
    return next(block for block in blocks if block.startswith(opening))


def run_action(inputs, workspace, *, path=None):
    """Run the action's step. The job's summary lands beside the workspace, as summary.md."""
    assert inputs.keys() <= ACTION["inputs"].keys()
    values = {name: declared["default"] for name, declared in ACTION["inputs"].items()} | inputs
    [step] = ACTION["runs"]["steps"]
    environment = {
        name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", expression)[1]]
        for name, expression in step["env"].items()
    }
    environment |= {
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_STEP_SUMMARY": str(workspace.parent / "summary.md"),
        "PATH": path or os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"])),
    }
    return run(
        tool("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], cwd=workspace, **environment
    )
