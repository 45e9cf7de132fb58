"""A repository set up from the manual: its tests, its action step, and vcrpy's cassette of the real SDK."""

import re
import subprocess
import sys

import pytest
import yaml

from tests.ci.wiring import PLACEHOLDER, ROOT, documented, git, run, run_action

AGENT = """
from datetime import datetime

from pytest_cachecheck import place_breakpoints

MANUAL = "Answer from the manual. " * 600


def chat(client, questions):
    history = []
    for question in questions:
        history.append({"role": "user", "content": question})
        request = {"model": "claude-sonnet-4-6", "max_tokens": 64, "system": MANUAL, "messages": history}
        answer = client.messages.create(**place_breakpoints(request))
        history.append({"role": "assistant", "content": answer.content[0].text})
    return history
"""
BAD_CHANGE = ('"system": MANUAL', '"system": f"It is {datetime.now()}. {MANUAL}"')
README_S_CHANGE = {
    "import anthropic": "import time\n\nimport anthropic",
    'f"Answer from': "f\"It is {time.strftime('%H:%M')}. Answer from",
    "* 1000": "* 1400",
}
TEST = """
import anthropic
import vcr
from agent import chat

from pytest_cachecheck import vcr_config


def test_chat():
    with vcr.use_cassette("tests/cassettes/chat.yaml", **vcr_config(record_mode="all")):
        with anthropic.Anthropic(api_key="unused") as client:
            assert len(chat(client, ["One", "Two", "Three"])) == 6
"""


@pytest.fixture
def provider_url():
    serve = [sys.executable, "-m", "pytest_cachecheck", "serve", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield process.stdout.readline().strip()
        process.kill()


@pytest.mark.parametrize(("opening", "page"), [("def build", "README.md"), ("import anthropic", "docs/agents.md")])
@pytest.mark.parametrize(
    ("good", "bad", "rule"),
    [
        (r', "?cache_control.*?}', "", "final-message-unmarked"),
        ('"Be brief."', '__import__("datetime").datetime.now().strftime("It is %H:%M.")', "system-changed"),
    ],
)
def test_the_manual_s_first_tests_fail_a_bad_builder(workspace, opening, page, good, bad, rule):
    (workspace / "test_ask.py").write_text(re.sub(good, bad, documented(opening, page)), encoding="utf-8")
    done = run(sys.executable, "-m", "pytest", "-qx", cwd=workspace)
    assert done.returncode == 1
    assert f"error[{rule}]" in done.stdout


def test_a_pull_request_sees_what_the_readme_opens_with(workspace):
    agent = (ROOT / "examples/application/agent.py").read_text(encoding="utf-8")
    (workspace / "agent.py").write_text(agent, encoding="utf-8")
    (workspace / "test_agent.py").write_text(documented("from agent import", "README.md"), encoding="utf-8")
    (workspace / "pyproject.toml").write_text(documented("[tool.cachecheck]", "README.md"), encoding="utf-8")
    git("add", ".", cwd=workspace)
    command = (sys.executable, "-B", "-m", "pytest", "-k", "chat or users")
    assert run(*command, "--cachecheck-update-baseline", cwd=workspace).returncode == 0

    for old, new in README_S_CHANGE.items():
        agent = agent.replace(old, new)
    (workspace / "agent.py").write_text(agent, encoding="utf-8")
    done = run(*command, cwd=workspace)
    assert done.returncode == 1
    shown = documented("error[", "README.md").splitlines()
    assert [line for line in shown if f"{line}\n" not in done.stdout] == [], done.stdout


def test_green_then_red_at_the_right_line_then_green(workspace, provider_url):
    assert provider_url.startswith("http://127.0.0.1:")
    [job] = yaml.safe_load(documented("name: Prompt cache"))["jobs"].values()
    [inputs] = (step["with"] for step in job["steps"] if step["uses"] == PLACEHOLDER)
    cassette = workspace / "tests/cassettes/chat.yaml"
    (workspace / "test_agent.py").write_text(TEST, encoding="utf-8")

    def pull_request(agent):
        (workspace / "agent.py").write_text(agent, encoding="utf-8")
        cassette.unlink(missing_ok=True)
        recorded = run(sys.executable, "-m", "pytest", "-q", cwd=workspace, ANTHROPIC_BASE_URL=provider_url)
        assert recorded.returncode == 0, recorded.stdout
        return run_action(inputs, workspace)

    green = pull_request(AGENT)
    assert (green.returncode, green.stdout) == (0, "checked 3 requests in 1 file: no findings\n")

    red = pull_request(AGENT.replace(*BAD_CHANGE))
    assert red.returncode == 1
    [line] = re.findall(r"(?m)^::error file=tests/cassettes/chat\.yaml,line=(\d+),title=system-changed::", red.stdout)
    starts = [n for n, text in enumerate(cassette.read_text(encoding="utf-8").splitlines(), 1) if text == "- request:"]
    assert int(line) in (starts[1], starts[1] + 1)  # the second request, or its body
    summary = (workspace.parent / "summary.md").read_text(encoding="utf-8")
    assert "clock" in summary
    assert "It is" not in summary + red.stdout

    assert pull_request(AGENT).returncode == 0
