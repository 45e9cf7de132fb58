"""When a request started and its response began, and how exactly that is known."""

import pytest

from tests.readers.recorders import cassette, entry, har, har_entry, interaction, lines, load, pair, save, text, traced
from tests.readers.services import bedrock, span

T = 1772357400
DATE = {"Date": "Sun, 01 Mar 2026 09:30:00 GMT"}
TIMINGS = {"blocked": -1, "connect": 200, "ssl": 150, "send": 50, "wait": 1750, "receive": 9000}


def _answered(**fields):
    return cassette(interaction() | {"response": interaction()["response"] | fields})


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (lines(entry(time="2026-03-01T09:30:00.5Z", responded=T + 2)), (T + 0.5, True, T + 2)),
        (lines(entry(time=T * 1000)), (T, True, None)),
        (lines(entry(time="2026-03-01T09:30:00Z")), (T, False, None)),
        (lines(entry(time=T)), (T, False, None)),
        (lines(entry(time=None, timestamp=T + 0.5)), (T + 0.5, False, None)),
        (har(har_entry() | {"timings": TIMINGS}), (T, True, T + 2)),
        (har(har_entry() | {"timings": {"wait": -1}}), (T, True, None)),
        (_answered(), (T, False, T)),
        (_answered(duration="4m0.5s"), (T - 240.5, False, T)),
        (_answered(duration="250ms"), (T - 0.25, False, T)),
        (text(pair(headers=DATE | {"x-envoy-upstream-service-time": "1500"})), (T - 1.5, False, T)),
        (lines(traced(0)), (T + 0.25, True, T + 0.75)),
        (lines(bedrock()), (T, False, None)),
        (lines(span(**{"gen_ai.response.time_to_first_chunk": 0.5})), (T + 0.25, True, T + 0.75)),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_times(tmp_path, data, expected):
    [exchange] = load(save(tmp_path, "recording", data))
    assert (exchange.time, exchange.time_is_start, exchange.responded) == expected


def test_a_duration_does_not_reorder_what_a_recorder_kept_in_order(tmp_path):
    pairs = [pair(n, headers=DATE | {"x-envoy-upstream-service-time": str(100 + 500 * n)}) for n in (0, 1)]
    assert [e.request for e in load(save(tmp_path, "a.json", text(pairs)))] == [0, 1]


def test_a_request_that_was_never_answered_has_status_zero(tmp_path):
    for data in (har(har_entry() | {"response": {"status": 0}}), lines(traced(0) | {"response": None})):
        assert [e.status for e in load(save(tmp_path, "recording", data))] == [0]
