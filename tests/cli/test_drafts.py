"""A file that the kit replaces is the older one or the whole new one, and never a part."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli import logs

resource = pytest.importorskip("resource")

SEND = """
import json, os, urllib.request
for question in ("Hi", "Why? " * 200):
    body = {"model": "claude-sonnet-4-6", "max_tokens": 9, "messages": [{"role": "user", "content": question}]}
    urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode())
"""
WRITERS = {
    "page": (("replay", "log.jsonl", "--html=out"), 64),
    "report": (("check", "log.jsonl", "--save=json=out"), 64),
    "baseline": (("check", "log.jsonl", "--baseline=out", "--update-baseline"), 64),
    "recording": (("run", "--record=out", "--", sys.executable, "-c", SEND), 1024),
}


@pytest.fixture(autouse=True)
def log(repository):
    return logs.write("log.jsonl", logs.with_a_clock())


def kit(*arguments, **options):
    command = [sys.executable, "-B", "-m", "pytest_cachecheck", *arguments]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options)


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(("arguments", "room"), WRITERS.values(), ids=WRITERS)
def test_a_full_disk_leaves_the_older_file_and_no_draft(arguments, room):
    kit(*arguments)
    logs.write("log.jsonl", logs.over_the_limit())
    before = files()
    done = kit(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, files()) == (2, before)
    assert b"File too large" in done.stdout
    assert len(before[Path("out")]) > room


def test_a_link_and_the_permissions_are_kept(cli):
    Path("private.json").touch(0o600)
    Path("latest.json").symlink_to("private.json")
    cli("check", "log.jsonl", "--save=json=latest.json")
    assert (Path("latest.json").is_symlink(), Path("private.json").stat().st_mode & 0o777) == (True, 0o600)
    assert b"system-changed" in Path("private.json").read_bytes()


def test_a_pipe_is_written_and_not_replaced(cli):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        cli("check", "log.jsonl", "--save=json=pipe")
        assert b"system-changed" in pipe.read()


def test_standard_output_is_not_replaced_when_it_leads_to_a_file():
    with Path("printed").open("a+b") as printed:
        kit("check", "log.jsonl", "--save=markdown=/dev/stdout", stdout=printed)
    assert all(words in Path("printed").read_bytes() for words in (b"### Prompt cache", b"error[system-changed]"))
