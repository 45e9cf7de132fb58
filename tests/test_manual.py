"""The manual's snippets run, its transcripts are real and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {path.relative_to(ROOT).as_posix(): path for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}
PAGES = {name: path.read_text(encoding="utf-8") for name, path in sorted(PAGES.items())}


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


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[name])
    assert [target for target in targets if not ((ROOT / name).parent / target).exists()] == []
