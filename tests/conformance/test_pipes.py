"""Both kinds of pipes keep the same promises, so the kind that Windows uses is tested on every system."""

import select
import subprocess
import sys

import pytest

from pytest_cachecheck.builders import pipes

PATIENCE = 30
LONG_LINE = b"x" * 5 * 2**20 + b"\n"
ECHO = "for line in stdin: stdout.write(line); stdout.flush()"


@pytest.fixture(params=[pipes.PolledPipes, pipes.ThreadedPipes])
def child(request):
    if request.param is pipes.PolledPipes and not hasattr(select, "poll"):
        pytest.skip("this system cannot poll a pipe")

    def start(program):
        code = f"import sys, time\nstdin, stdout = sys.stdin.buffer, sys.stdout.buffer\n{program}"
        process = subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        started.append((process, opened := request.param(process.stdin, process.stdout)))
        return opened

    started = []
    yield start
    for process, opened in started:
        opened.end_input()
        process.kill()
        process.wait()
        opened.close()


def test_lines_come_back_whole_and_in_order_however_long(child):
    echo, lines = child(ECHO), [b"one\n", LONG_LINE, b"\n", LONG_LINE, b"two\n"]
    for line in lines:
        echo.send(line)
    assert [echo.receive(PATIENCE) for _ in lines] == lines


def test_a_timeout_of_a_month_is_taken(child):
    assert child("stdout.write(b'soon\\n')").receive(30 * 86400) == b"soon\n"


def test_a_child_that_does_not_read_cannot_block_us(child):
    asleep = child("time.sleep(60)")
    asleep.send(LONG_LINE)
    assert asleep.receive(0.1) is None


def test_a_child_that_writes_much_before_it_reads_is_heard(child):
    talker = child(f"stdout.write(b'x' * {len(LONG_LINE) - 1} + b'\\n')\n{ECHO}")
    talker.send(b"y" + LONG_LINE)
    assert [talker.receive(PATIENCE), talker.receive(PATIENCE)] == [LONG_LINE, b"y" + LONG_LINE]


def test_half_a_line_is_kept_when_the_time_is_up(child):
    halting = child(f"stdout.write(b'ready\\nhalf'); stdout.flush()\n{ECHO}")
    assert [halting.receive(PATIENCE), halting.receive(0.05)] == [b"ready\n", None]
    halting.send(b" and half\n")
    assert halting.receive(PATIENCE) == b"half and half\n"


def test_the_end_of_the_output_is_told_to_everyone_who_asks(child):
    leaving = child("stdout.write(b'no newline')")
    leaving.send(LONG_LINE)
    assert [leaving.receive(PATIENCE) for _ in range(3)] == [b"no newline", b"", b""]


def test_a_line_that_never_ends_is_cut(child, monkeypatch):
    monkeypatch.setattr(pipes, "_LONGEST_LINE", 2**20)
    assert 2**20 <= len(child("while True: stdout.write(b'x' * 4096)").receive(PATIENCE)) < 2**21
