"""Workers, progress, and what is left when a run is stopped."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from pytest_cachecheck.cli import progress
from pytest_cachecheck.engine import workers
from pytest_cachecheck.engine.file_groups import FileGroup
from pytest_cachecheck.readers.sources import Source
from tests.replay.support import entry, log
from tests.traffic import conversation

# It holds the pipe `alive` open, as does its child, so the pipe ends only when both have.
HANG = "import subprocess; p = open('alive', 'w'); subprocess.run(['sh', '-c', 'echo up; exec sleep 60'], stdout=p)"
HUNG_WORKERS = f"""
from functools import partial
from pytest_cachecheck.engine import workers
list(workers._in_workers(partial(max, key=exec), [[{HANG!r}]] * 2, 2, None))
"""


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "_WORTH_A_WORKER", 1)
    monkeypatch.setattr(workers, "_BATCH", 1)


def logs():
    bodies = conversation(4)
    changed = [body | {"system": f"{turn} " * 3000} for turn, body in enumerate(bodies)]
    Path("damaged.jsonl").write_text(Path(log(bodies)).read_text() + '{"url": ')
    return [log([entry(it, (3, 0, 4000)) for it in changed], "changed.jsonl"), "damaged.jsonl", "log.jsonl"]


@pytest.mark.parametrize("command", [["check"], ["replay", "--policy", "all"]])
def test_workers_give_the_same_report(cli, request, monkeypatch, command):
    arguments = *command, *logs(), "--no-shared-cache", "--format", "json"
    alone = cli(*arguments)
    request.getfixturevalue("eager")
    monkeypatch.setattr("pytest_cachecheck.readers.reading.SourceText", None)  # so only a worker can read
    spread = cli(*arguments)
    assert (spread.out, spread.err) == (alone.out, alone.err)
    assert "system-changed" in spread.out


def test_a_few_small_files_start_no_worker(cli, monkeypatch):
    monkeypatch.setattr(workers, "_in_workers", None)
    assert "system-changed" in cli("check", *logs()).out


def test_what_a_worker_dies_of_is_met_again(cli, eager):
    with pytest.raises(TypeError, match="divmod"):
        list(workers.run_each(divmod, [FileGroup([Source(name)]) for name in logs()], None, spread=True))


@pytest.mark.parametrize("terminal", [True, False])
def test_check_and_conform_count_on_a_terminal_only(cli, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    assert ("checking request 3" in cli("check", log(conversation(3))).err) == terminal
    conform = cli("conform", "--builder", "pytest_cachecheck:place_breakpoints", "-k", "turns-strings")
    assert ("running case 1 of" in conform.err) == terminal


@pytest.mark.skipif(os.name == "nt", reason="needs signals and named pipes")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize(
    "arguments",
    [["-m", "pytest_cachecheck", "conform", "--", sys.executable, "-c", HANG], ["-c", HUNG_WORKERS]],
    ids=["builder", "workers"],
)
def test_nothing_outlives_a_run_that_is_stopped(tmp_path, arguments, stop):
    os.mkfifo(tmp_path / "alive")
    # A shell's background job ignores SIGINT, and so would all that it starts.
    obey = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with (
        subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL, preexec_fn=obey) as run,
        (tmp_path / "alive").open("rb", buffering=0) as alive,
    ):
        assert alive.readline() == b"up\n"
        run.send_signal(getattr(signal, stop))
        os.set_blocking(alive.fileno(), False)
        for _ in range(400):
            with suppress(BlockingIOError):
                if not os.read(alive.fileno(), 100):
                    return
            time.sleep(0.05)
        run.kill()
        pytest.fail("a process is still running")
