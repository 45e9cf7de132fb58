"""The manual's snippets run, its transcripts are real and its links lead somewhere."""

import gzip
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from examples.savings import example_log
from pytest_cachecheck.scenarios import SCENARIOS

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "examples/*/*.md")
    for path in sorted(ROOT.glob(pattern))
}


def blocks(pattern):
    return [
        pytest.param(found, id=f"{name}-{number}")
        for name, page in PAGES.items()
        for number, found in enumerate(re.findall(pattern, page, re.DOTALL | re.MULTILINE), 1)
    ]


def run(*arguments):
    command = [sys.executable, "-X", "utf8", "-m", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize("snippet", blocks(r"(?<!<!-- fragment -->\n)^```python\n(.*?)^```"))
def test_snippets_pass(snippet, tmp_path):
    file = tmp_path / "test_snippet.py"
    file.write_text(snippet, encoding="utf-8")
    done = run("pytest", "-q", "-p", "no:cacheprovider", "-p", "no:randomly", f"--rootdir={tmp_path}", str(file))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("transcript", blocks(r"^```console\n\$ pytest-cachecheck ([^\n]*\n[^`$].*?)^```"))
def test_transcripts_are_what_the_command_prints(transcript):
    arguments, _, output = transcript.partition("\n")
    assert run("pytest_cachecheck", *shlex.split(arguments)).stdout == output


def test_the_example_log_is_what_its_script_writes():
    assert gzip.decompress(example_log.LOG.read_bytes()) == example_log.content()


def test_the_commands_that_follow_the_install_pass():
    commands = re.findall(r"\.venv/bin/pytest-cachecheck ([^&\n]+)", PAGES["README.md"])
    assert [run("pytest_cachecheck", *shlex.split(command)).returncode for command in commands] == [0, 0]


def test_the_table_of_scenarios_is_complete():
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", PAGES["docs/scenarios.md"])
    assert re.findall(r"`(.*?)`", " ".join(first_cells)) == list(SCENARIOS)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    def leads_somewhere(link):
        file, _, anchor = link.partition("#")
        target = (ROOT / name).parent / file if file else ROOT / name
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in re.findall(r"\]\((?!https?:)([^)]+)", PAGES[name]) if not leads_somewhere(link)] == []
