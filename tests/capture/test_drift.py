import httpx
import pytest
import vcr

from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.drift import drift
from pytest_cachecheck.config import Settings
from tests.capture.bodies import text, turn
from tests.capture.senders import SENDERS, by_requests

MARKER = {"cache_control": {"type": "ephemeral"}}
GONE = "a breakpoint that the cassette recorded in the messages is gone"


@pytest.fixture
def replayed(base, tmp_path):
    def findings(recorded, today, send=by_requests, **options):
        for mode, bodies in (("once", recorded), ("none", today)):
            with vcr.use_cassette(tmp_path / "tape.yaml", record_mode=mode, **options), watch() as traffic:
                for body in bodies:
                    send(base, body)
        return drift(traffic, Settings())

    return findings


def with_tools(count, marked):
    tools = [{"name": f"tool_{number}", "input_schema": {"type": "object"}} for number in range(count)]
    tools[marked] |= MARKER
    return turn() | {"tools": tools}


def with_system(*marks):
    return turn() | {"system": [text(f"Rule {number}", mark) for number, mark in enumerate(marks)]}


def marked_first():
    body = turn(2, final=False)
    body["messages"][0]["content"][0] |= MARKER
    return body


@pytest.mark.parametrize("send", SENDERS)
def test_a_lost_marker_is_found_through_each_client(replayed, send):
    (finding,) = replayed([turn()], [turn(final=False)], send)
    assert (finding.message, finding.pointer, finding.severity) == (GONE, "/messages/0/content/0", "error")
    assert finding.file.endswith("tape.yaml")


@pytest.mark.parametrize(
    ("recorded", "today"),
    [
        pytest.param(turn(2), turn(2, system="Be brief.", ask="Query"), id="reworded"),
        pytest.param(with_tools(2, -1), with_tools(3, -1), id="one more tool"),
        pytest.param(with_system(True), with_system(False, True), id="a block before"),
        pytest.param(with_system(True), with_system(True, False), id="a block after"),
        pytest.param(with_system(True, True), with_system(False, True, True), id="a block before two markers"),
        pytest.param(turn(1), turn(2), id="examples added to the history"),
        pytest.param(turn(head=False), turn(), id="one more marker"),
        pytest.param(turn(), turn(final=False) | MARKER, id="automatic in place of explicit"),
    ],
)
def test_no_drift(replayed, recorded, today):
    assert replayed([recorded], [today]) == []


@pytest.mark.parametrize(
    ("recorded", "today", "expected"),
    [
        (turn(), turn(head=False), {("system is gone", "error")}),
        (turn(2), marked_first(), {("messages has moved", "error")}),
        (with_tools(3, -1), with_tools(3, 0), {("tools has moved", "error")}),
        (with_system(True, True), with_system(True), {("system is gone", "error")}),
        (turn(head=False, ttl="1h"), turn(head=False), {("messages now lasts 5m, not 1h", "error")}),
        (turn(head=False), turn(head=False, ttl="1h"), {("messages now lasts 1h, not 5m", "warning")}),
    ],
)
def test_drift(replayed, recorded, today, expected):
    assert {(finding.fault, finding.severity) for finding in replayed([recorded], [today])} == expected


def test_one_fault_over_many_requests_is_one_finding(replayed):
    (finding,) = replayed([turn(n) for n in (1, 2, 3)], [turn(n, final=False) for n in (1, 2, 3)])
    assert (finding.request, finding.also) == (0, (1, 2))


def test_concurrent_requests_may_be_answered_in_another_order(replayed):
    side_call = turn(head=False, final=False, ask="Title")
    assert replayed([turn(), side_call], [side_call, turn(system="Be brief.")]) == []


def test_an_unmarked_side_call_does_not_excuse_a_lost_marker(replayed):
    side_call = turn(final=False, ask="Title")
    assert [finding.message for finding in replayed([turn(), side_call], [side_call, turn(final=False)])] == [GONE]


def test_a_gateway_alias_that_loses_every_marker(replayed):
    def chat(base, marked):
        body = {"model": "house-model", "messages": [{"role": "user", "content": [text("Hello", marked)]}]}
        httpx.post(f"{base}/v1/chat/completions", json=body, verify=False)

    assert [finding.message for finding in replayed([True], [False], chat)] == [GONE]


def test_a_cassette_without_bodies_shows_no_drift(replayed):
    def blank(request):
        request.body = None
        return request

    assert replayed([turn()], [turn(final=False)], before_record_request=blank) == []
