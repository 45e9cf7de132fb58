"""A command's clock of minutes. The harness reads the time from a file, so that no test waits."""

import calendar
import json
import time
from types import SimpleNamespace

import pytest

from pytest_cachecheck import assert_replay, place_breakpoints
from pytest_cachecheck.builders import minutes
from pytest_cachecheck.conformance.suite import SuiteOptions
from tests.conformance.support import command, outcomes, run

NOW = calendar.timegm((2027, 3, 4, 14, 7, 20))
READ_THE_TIME = 'now, request = float(open("now").read()), question["request"]\n'
CONVERSATIONS = ("turns-strings", "turns-bare", "turns-long")


@pytest.fixture
def waits(tmp_path, monkeypatch):
    def sleep(seconds):
        taken.append(seconds)
        (tmp_path / "now").write_text(str(NOW + sum(taken)))

    taken = []
    (tmp_path / "now").write_text(str(NOW))
    monkeypatch.setattr(minutes, "real_time", lambda: NOW + sum(taken))
    monkeypatch.setattr(minutes, "time", SimpleNamespace(sleep=sleep, strftime=time.strftime, gmtime=time.gmtime))
    return taken


def with_system(folder, expression):
    edit = f'request["system"] = {expression} + request.get("system", "")\nreturn good(question)'
    return command(folder, READ_THE_TIME + edit)


@pytest.mark.parametrize(
    ("layout", "offset"),
    [
        ("It is %H:%M. ", 0),
        ("%Y-%m-%dT%H:%M:%SZ ", 0),
        ("%I:%M %p ", -5),
        ("%Hh%M ", 5.5),
        ("klo %H.%M ", 2),
        ("%Y%m%dT%H%M ", 0),
        ("%Y%m%d%H%M%S ", 0),
    ],
)
def test_a_clock_fails_every_conversation_after_one_wait(tmp_path, waits, layout, offset):
    builder = with_system(tmp_path, f"time.strftime({layout!r}, time.gmtime(now + {offset} * 3600))")
    assert [result.findings[0].rule for result in run(builder, *CONVERSATIONS)] == ["system-changed"] * 3
    assert waits == [pytest.approx(40.1)]


def test_seconds_since_the_epoch_are_a_clock(tmp_path, waits):
    assert outcomes(with_system(tmp_path, "f'{int(now)} '"), "turns-strings") == ["wrong"]


@pytest.mark.parametrize(("text", "waited"), [("Open 9:00 to 17:30. ", 0), ("The train leaves at 14:07. ", 1)])
def test_a_fixed_time_passes_and_is_waited_for_only_if_it_is_the_present(tmp_path, waits, text, waited):
    assert outcomes(with_system(tmp_path, repr(text)), *CONVERSATIONS) == ["passed"] * 3
    assert len(waits) == waited


def test_a_clock_behind_the_last_marker_is_not_waited_for(tmp_path, waits):
    answer = """
body = place_breakpoints(request)
body["messages"][-1]["content"].append({"type": "text", "text": time.strftime("%H:%M", time.gmtime(now))})
return json.dumps({"id": question["id"], "body": body})
"""
    list(run(command(tmp_path, READ_THE_TIME + answer), "turns-strings"))
    assert waits == []


def test_one_request_or_no_clock_needs_no_wait(tmp_path, waits):
    builder = with_system(tmp_path, "time.strftime('%H:%M ', time.gmtime(now))")
    assert outcomes(builder, "final-user-string") == ["passed"]
    assert outcomes(builder, "turns-strings", options=SuiteOptions(clock=False)) == ["passed"]
    assert waits == []


@pytest.fixture
def log(tmp_path):
    """Its own system prompt holds the present time, which is no clock of the builder's."""
    history, lines = [], []
    for turn in range(6):
        history.append({"role": "user", "content": f"Question {turn}. " * 200})
        system = "The order came at 14:07 today. " + "A rule. " * 1500
        request = {"model": "claude-sonnet-4-6", "max_tokens": 9, "system": system, "messages": history}
        lines.append(json.dumps(place_breakpoints(request)))
        history.append({"role": "assistant", "content": f"Answer {turn}."})
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    return tmp_path / "log.jsonl"


def test_the_cost_gate_catches_a_clock_and_waits_for_nothing_else(tmp_path, waits, log):
    def builder(expression):
        edit = f'request["system"][0]["text"] = {expression} + request["system"][0]["text"]\nreturn good(question)'
        return command(tmp_path, READ_THE_TIME + edit)

    assert_replay(log, builder=builder("'Be kind. '"), max_cost_increase=5)
    assert waits == []
    with pytest.raises(AssertionError, match="system-changed"):
        assert_replay(
            log,
            builder=builder("time.strftime('The order came at %H:%M today. ', time.gmtime(now))"),
            max_cost_increase=5,
        )
    assert len(waits) == 1
