"""`run`, as a real process around real commands."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_cachecheck.errors import InputError
from pytest_cachecheck.processes import batch_line
from tests.ci.wiring import ROOT, tool

KIT = [sys.executable, "-W", "error", "-m", "pytest_cachecheck"]
SUITES = Path(__file__).parent / "suites"
AGENT = "import os, sys; from tests.provider.support import *; url = os.environ['ANTHROPIC_BASE_URL']\n"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def kit(*arguments, **options):
    return subprocess.run([*KIT, *arguments], capture_output=True, encoding="utf-8", timeout=300, **options)


def python(code):
    return "--", sys.executable, "-c", AGENT + code


@pytest.mark.parametrize(("fault", "code"), [("", 0), ("window", 1)])
@pytest.mark.parametrize("command", [("go", "test", "./..."), ("node", "--test")], ids=["go", "node"])
def test_it_gates_a_suite_that_passes_by_itself(command, fault, code, tmp_path):
    program, log = tool(command[0]), tmp_path / "sent.jsonl"
    env = os.environ | {"FAULT": fault, "CGO_ENABLED": "0"}
    options = ("--min-hit-ratio=0.7", f"--record={log}")
    done = kit("run", *options, "--", program, *command[1:], cwd=SUITES / command[0], env=env)
    assert (done.returncode, "error[history-changed]" in done.stdout) == (code, bool(code)), done.stdout + done.stderr
    assert "the command exited" not in done.stdout
    assert kit("check", log).returncode == code


@pytest.mark.parametrize(
    ("options", "code", "status", "words"),
    [
        ((), "run_agent(url)", 0, "no findings"),
        ((), "run_agent(url); sys.exit(7)", 7, "the command exited with status 7"),
        ((), "answer(url, request(user(*[text('a', MARKER)] * 5)))", 1, "error[too-many-breakpoints]"),
        ((), "pass", 3, "no request reached the fake provider"),
        (("--min-hit-ratio=0.5",), "run_agent(url)", 1, "under the required 50.0%"),
        (("--min-hit-ratio=0.5",), "run_agent(url)", 1, "few turns give a low ratio"),
        (("--min-hit-ratio=0.5", "--tool-turns=3"), "run_agent(url, system='Hi')", 1, "pass --no-minimum-sizes"),
        (("--min-hit-ratio=0.5", "--tool-turns=3"), "run_agent(url)", 0, "checked 4 requests"),
        (("--tool-turns=6",), "answer(url, request())", 1, "no request offered a tool"),
        (("--tool-turns=6", "--tool=other"), "run_agent(url)", 1, "no request offered a tool"),
        (("--tool-turns=6",), "answer(url, request(tools=[TOOL]))", 1, "no request came back"),
        (("--tool-turns=1",), "answer(url, request(tools=[TOOL]))", 0, "no findings"),
        ((), "post(url, {'tool_turns': 2}, '/cachecheck/script'); answer(url, request())", 1, "no request offered"),
        (("--strict",), "import time; run_agent(url, system=time.ctime() + HANDBOOK)", 1, "warning[clock-in-prefix]"),
    ],
)
def test_exit_codes(options, code, status, words):
    done = kit("run", *options, *python(code))
    assert (done.returncode, words in done.stdout) == (status, True), done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments",
    [(), ("--", "no-such-program"), ("--min-hit-ratio=70", *python("pass")), ("--latency=-1", *python("pass"))],
)
def test_a_run_that_cannot_start_writes_nothing(arguments):
    done = kit("run", "--record=sent.jsonl", *arguments)
    assert (done.returncode, done.stderr[:7], list(Path().iterdir())) == (2, "error: ", [])


def test_the_command_has_our_input_and_spoils_no_json():
    done = kit("run", "--format=json", *python("print(input()); run_agent(url)"), input="typed\n")
    assert (len(json.loads(done.stdout)["requests"]), done.stderr) == (1, "typed\n")


def test_a_recording_replays_as_it_was_served():
    served = kit("run", "--record=out/sent.jsonl", "--tool-turns=3", "--thinking", *python("run_agent(url)"))
    replayed = json.loads(kit("replay", "out/sent.jsonl", "--format=json").stdout)
    assert (replayed["total"]["calls"], replayed["findings"]) == (4, [])
    assert f"{sum(request['recorded']['cache_read'] for request in replayed['requests']):,} read" in served.stdout


def test_only_a_recording_replaces_a_recording_and_it_replaces_nothing_else():
    log, recording = Path("sent.jsonl"), ("run", "--record=sent.jsonl", *python("run_agent(url)"))
    assert [kit(*recording).returncode for _ in range(2)] == [0, 0]
    assert len(log.read_bytes().splitlines()) == 1
    assert kit("run", "--save=json=sent.jsonl", *python("pass")).returncode == 2
    assert kit("run", "--save=json=both", "--record=./both", *python("pass")).returncode == 2
    log.write_bytes(joined := log.read_bytes() + b'{"model": "real traffic"}\n')
    assert (kit(*recording).returncode, log.read_bytes()) == (2, joined)


# Each of these holds our pipe, so its end shows that they have all gone.
SLEEPER = "import signal, time; signal.signal(signal.SIGTERM, signal.{}); print('up', flush=True); time.sleep(600)"


def leaving(handler="SIG_DFL", **options):
    argv = [sys.executable, "-c", SLEEPER.format(handler)]
    return f"import subprocess; subprocess.Popen({argv}, stdout=-1, **{options}).stdout.readline(); run_agent(url)\n"


@pytest.mark.parametrize(
    "code",
    [
        leaving(),
        leaving("SIG_IGN"),
        pytest.param(
            leaving(start_new_session=True), marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux")
        ),
    ],
    ids=["child", "stubborn", "daemon"],
)
def test_no_process_is_left(code):
    assert kit("run", *python(code)).returncode == 0


@posix
@pytest.mark.parametrize(
    ("name", "prelude", "status"),
    [
        ("SIGINT", "signal.signal(2, lambda *_: sys.exit(42))", 42),
        ("SIGTERM", "", 143),
        ("SIGTERM", "signal.signal(15, signal.SIG_IGN)", 137),
        ("SIGKILL", "", -9),
    ],
)
def test_signals_are_passed_on(name, prelude, status):
    code = f"import signal, time; {prelude}\n{leaving()}print('ready', flush=True); time.sleep(600)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*KIT, "run", *python(code)], **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(getattr(signal, name))
        out, _ = process.communicate(timeout=60)
    assert (process.returncode, "checked 1 request" in out) == (status, name != "SIGKILL")


def test_a_batch_files_arguments_stay_text():
    assert batch_line([r"C:\a b\npx.cmd", "a|b", "dir\\"]) == r'"C:\a b\npx.cmd" "a|b" "dir\\"'
    with pytest.raises(InputError, match=r"cmd\.exe"):
        batch_line(["npx.cmd", "%PATH%"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_comes_from_a_file_and_options_amend_it(encoding):
    Path("script.json").write_text('{"steps": ["overload"], "tool_turns": 9, "text": "Né."}', encoding=encoding)
    code = "assert post(url, request())[0] == 529; assert run_agent(url)[2]['content'][0]['text'] == 'Né.'"
    assert kit("run", "--script=script.json", "--tool-turns=2", "--record=sent.jsonl", *python(code)).returncode == 0
    assert [json.loads(line)["status"] for line in Path("sent.jsonl").read_bytes().splitlines()] == [529, 200, 200, 200]


@pytest.mark.parametrize(
    ("content", "words"),
    [('{\n"steps": [,]}', "script.json:2: "), ('{"step": []}', "unknown field `step`"), (None, "cannot read")],
)
def test_a_bad_script_file_is_named(content, words):
    if content:
        Path("script.json").write_text(content)
    done = kit("run", "--script=script.json", *python("pass"))
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_command_that_never_stops_is_ended():
    done = kit("run", *python("while True: post(url, request(user(*[text('a', MARKER)] * 5)))"))
    assert (done.returncode, "the agent was stopped" in done.stdout) == (1, True)
