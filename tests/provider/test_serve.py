"""`serve`, as a real process."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.provider.support import MARKER, answer, counts, post, request, run_agent, text, user

COMMAND = [sys.executable, "-W", "error", "-m", "pytest_cachecheck", "serve"]
FIVE_MARKED = request(user(*(text(str(number), MARKER) for number in range(5))))
WINDOWS = sys.platform == "win32"
STOPS = [signal.CTRL_BREAK_EVENT] if WINDOWS else [signal.SIGINT, signal.SIGTERM]


@pytest.fixture
def serve(tmp_path):
    @contextmanager
    def running(*options):
        with subprocess.Popen(
            [*COMMAND, *options],
            cwd=tmp_path,
            env={name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP if WINDOWS else 0,
        ) as process:
            try:
                url = process.stdout.readline()
                assert re.fullmatch(r"http://127\.0\.0\.1:\d+\n", url)
                yield process, url.strip()
            finally:
                process.kill()

    return running


def stop(process, number=STOPS[-1]):
    process.send_signal(number)
    return process.wait(20), process.stdout.read(), process.stderr.read()


@pytest.mark.parametrize("number", STOPS)
def test_a_clean_run_ends_with_a_summary(serve, number):
    with serve("--port", "0", "--tool-turns", "3", "--thinking") as (process, url):
        run_agent(url)
        code, out, err = stop(process, number)
    assert (code, err) == (0, "")
    assert re.fullmatch(r"hit ratio 7\d\.\d% .*\n\nchecked 4 requests: no findings\n", out)


def test_a_finding_is_printed_as_it_comes_and_its_repeats_are_folded(serve):
    with serve() as (process, url):
        post(url, FIVE_MARKED)
        assert process.stdout.readline().startswith("error[too-many-breakpoints]: 5 breakpoints")
        post(url, FIVE_MARKED)
        code, out, _ = stop(process)
    assert (code, out.count("error[too-many-breakpoints]")) == (1, 1)
    assert "and 1 later one" in out


def test_a_run_that_saw_nothing_is_not_clean(serve):
    with serve() as (process, _):
        code, out, _ = stop(process)
    assert (code, out) == (3, "nothing was checked: found no request to Claude or GPT\n")


def test_a_request_that_could_not_be_judged_is_not_clean_either(serve):
    with serve() as (process, url):
        post(url, b"{")
        assert "request 1 got a 400" in process.stderr.readline()
        answer(url, request())
        code, out, _ = stop(process)
    assert (code, "checked 1 request" in out) == (2, True)


@pytest.mark.parametrize(
    ("options", "cached", "code"), [([], False, 0), (["--strict"], False, 1), (["--no-minimum-sizes"], True, 0)]
)
def test_minimum_sizes_apply_by_default(serve, options, cached, code):
    with serve(*options) as (process, url):
        assert bool(counts(answer(url, request(system="Be brief.")))[1]) == cached
        assert stop(process)[0] == code


def test_an_ignored_rule_is_still_rejected(serve, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.cachecheck]\nignore = ["too-many-breakpoints"]', encoding="utf-8")
    with serve("--no-minimum-sizes") as (process, url):
        assert post(url, FIVE_MARKED)[0] == 400
        code, out, _ = stop(process)
    assert (code, "error[" in out, "ignored: 1 finding" in out) == (0, False, True)


def test_any_language_can_script_it_move_its_clock_and_read_its_report(serve):
    with serve("--format", "json") as (process, url):
        assert post(url, {"tool_turns": 2}, "/cachecheck/script")[0] == 200
        assert post(url, {"tool_turn": 2}, "/cachecheck/script")[0] == 400
        assert len(run_agent(url)) == 3
        assert post(url, {"seconds": "301"}, "/cachecheck/advance")[0] == 400
        assert post(url, {"seconds": 301}, "/cachecheck/advance")[0] == 200
        assert counts(run_agent(url)[0])[0] == 0
        _, out, _ = stop(process)
    assert len(json.loads(out)["requests"]) == 6


def test_a_port_that_cannot_be_had_is_a_usage_error(cache_server, tmp_path):
    for port in (cache_server.port, 70_000):
        done = subprocess.run([*COMMAND, f"--port={port}"], cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 2
        assert f"cannot listen on port {port}" in done.stderr


def test_it_records_as_it_goes_and_gates_on_the_hit_ratio(serve, tmp_path):
    with serve("--record=sent.jsonl", "--min-hit-ratio=0.5") as (process, url):
        answer(url, request())
        assert json.loads((tmp_path / "sent.jsonl").read_bytes())["body"] == request()
        code, out, _ = stop(process)
    assert (code, "under the required 50.0%" in out) == (1, True)
