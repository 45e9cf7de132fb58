"""The real process, with awkward things at the other end of its output."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cli import logs

CHECK = [sys.executable, "-W", "error", "-m", "pytest_cachecheck", "check"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
pytestmark = pytest.mark.usefixtures("repository")


def check(*arguments, **environment):
    return subprocess.run([*CHECK, *arguments], capture_output=True, env=os.environ | environment, check=False)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "utf-8"])
def test_text_survives_the_consoles_encoding(encoding):
    done = check(logs.write("日本.jsonl", logs.with_a_clock("\ud83d日本")), PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "日本.jsonl:2".encode(encoding, "backslashreplace") in done.stdout
    assert b"\x1b" not in done.stdout


def test_what_programs_read_does_not_depend_on_the_console():
    log = logs.write("é日本.jsonl", logs.over_the_limit())
    assert json.loads(check(log, "--format=json", PYTHONIOENCODING="cp1252").stdout)["findings"][0]["file"] == log
    assert f"file={log},".encode() in check(log, "--format=github", PYTHONIOENCODING="cp1252").stdout


def test_a_closed_pipe_is_quiet_and_keeps_the_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    log = logs.write("log.jsonl", logs.over_the_limit())
    done = subprocess.run([*CHECK, log], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_not_a_pass():
    with Path("/dev/full").open("wb") as full:
        log = logs.write("log.jsonl", logs.healthy())
        done = subprocess.run([*CHECK, log], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (2, b"error: cannot print the report: No space left on device\n")


@posix_only
def test_ctrl_c_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A background job inherits an ignored SIGINT.
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*CHECK, "-"], **pipes, **listen) as process:
        # More than a pipe holds, so this returns only once the command is reading.
        process.stdin.write(f"{json.dumps(logs.healthy()[0])}\n".encode() * 100)
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130


@posix_only
@pytest.mark.parametrize(("setting", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_and_users_text_is_not_markup(setting, coloured):
    screen, terminal = os.openpty()
    log = logs.write("[bold]:smile:.jsonl", logs.over_the_limit())
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    process = subprocess.Popen([*CHECK, log], stdout=terminal, env=environment | setting)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait() == 1
    assert (b"31merror[too-many-breakpoints]" in shown) is coloured
    assert log.encode() in shown


def test_a_small_check_imports_nothing_heavy():
    done = check(logs.write("log.jsonl", logs.with_a_clock()), PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "msgspec" in imported
    assert imported.isdisjoint({"pytest", "rich", "jinja2", "jsonschema", "yaml", "vcr", "importlib.metadata"})
