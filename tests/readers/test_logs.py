"""Log entries, their times and their order, and live bodies."""

import gzip

import pytest

from pytest_cachecheck.bundled import violation
from pytest_cachecheck.errors import InputError
from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.readers.live import exchange_from
from pytest_cachecheck.readers.reading import read, read_together
from pytest_cachecheck.readers.sources import Source
from tests.readers.recorders import (
    URL,
    body,
    cassette,
    entry,
    har,
    har_entry,
    interaction,
    lines,
    load,
    salvage,
    save,
    text,
)

HALF_PAST_NINE = 1772357400


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-01T09:30:00Z",
        "2026-03-01t09:30:00z",
        "2026-03-01T09:30:00.000000000Z",
        "2026-03-01 09:30:00,000",
        "2026-03-01 09:30",
        "2026-03-01T10:30:00+01:00",
        "2026-03-01 04:30:00 -0500",
        "2026-03-01 09:30:00 UTC",
        "2026-03-01 10:30:00 +0100 CET m=+0.1",
        "2026-03-01T10:30:00+01:00[Europe/Paris]",
        "2026/03/01 09:30:00",
        "20260301T093000Z",
        "20260301093000",
        "Sun, 01 Mar 2026 09:30:00 GMT",
        HALF_PAST_NINE,
        float(HALF_PAST_NINE),
        str(HALF_PAST_NINE),
        HALF_PAST_NINE * 10**3,
        HALF_PAST_NINE * 10**9,
    ],
)
def test_spellings_of_one_time(time):
    assert exchange_from(entry(time=time)).time == HALF_PAST_NINE
    assert violation("log-entry", entry(time=time)) is None


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (entry(time="01/03/2026 09:30"), "`time` must be a time such as"),
        (entry(time=["secret"]), "`time` must be a time such as"),
        (entry(time="2026-13-01T09:30:00Z"), "`time` is not a date and time that exists"),
        (entry(status="secret"), "`status` must be an HTTP status code"),
        (entry(status=42), "`status` must be an HTTP status code"),
        (entry(url=["secret"]), "`url` must be text"),
        ({"body": "secret"}, "it has no url"),
        ({"sent": body()}, "not a log entry"),
        (["secret"], "not a JSON object"),
    ],
)
def test_a_wrong_entry_is_explained_without_quoting_it(tmp_path, wrong, message):
    found, error = salvage(save(tmp_path, "a.jsonl", lines(entry(0), wrong, entry(2))))
    assert [exchange.request for exchange in found] == [0, 2]
    assert error.line == 2
    assert message in error.message
    assert "secret" not in error.message


def test_an_entry_without_a_usable_body_says_so_unless_none_was_sent(tmp_path):
    found = load(
        save(tmp_path, "a.jsonl", lines({"url": URL, "bdoy": body()}, entry(body=[1]), entry(body=None), entry()))
    )
    assert [e.unreadable for e in found] == ["missing from the entry", "not a JSON object", None, None]


@pytest.mark.parametrize(
    "write",
    [lambda log: lines(*log), lambda log: text(log, indent=2), lambda log: gzip.compress(lines(*log).encode())],
    ids=["lines", "array", "gzip"],
)
def test_a_log_is_put_in_time_order(tmp_path, write):
    log = [entry(5), body(6), entry(1), entry(5, body=body(7)), entry(3)]
    found = load(save(tmp_path, "log", write(log)))
    assert [exchange.request for exchange in found] == [2, 4, 0, 1, 3]
    assert [thaw(exchange.body) for exchange in found] == [body(n) for n in (1, 3, 5, 6, 7)]


def test_runs_of_blank_lines_keep_lines_and_order(tmp_path):
    found = load(save(tmp_path, "a.jsonl", lines(entry(1)) + "\n \n\n  " + lines(entry(0))))
    assert [(exchange.line, thaw(exchange.body)) for exchange in found] == [(5, body(0)), (1, body(1))]


def test_damage_is_still_reported_after_reordering(tmp_path):
    found, error = salvage(save(tmp_path, "a.jsonl", lines(entry(1)) + "{oops\n" + lines(entry(0))))
    assert [exchange.request for exchange in found] == [2, 0]
    assert (error.line, "more" in error.message) == (2, False)


def test_a_log_in_order_is_consumed_once(tmp_path):
    calls = []
    read(
        Source(str(save(tmp_path, "a.jsonl", lines(entry(0), entry(1, time=entry(0)["time"]), entry(2))))),
        lambda e: calls.append(len(list(e))),
    )
    assert calls == [3]


def test_a_cassette_keeps_its_order_and_har_goes_by_start_time(tmp_path):
    assert [e.request for e in load(save(tmp_path, "a.yaml", cassette(interaction(1), interaction(0))))] == [0, 1]
    assert [e.request for e in load(save(tmp_path, "a.har", har(har_entry(1), har_entry(0))))] == [1, 0]


def test_sources_read_together_are_each_in_order(tmp_path):
    paths = [save(tmp_path, "a", lines(entry(0), entry(1))), save(tmp_path, "b", lines(entry(1), entry(0)))]
    orders = read_together(
        [Source(str(path)) for path in paths], lambda logs: [[e.request for e in log] for log in logs]
    )
    assert orders == [[0, 1], [1, 0]]


def test_a_live_body_is_frozen():
    live = body()
    exchange = exchange_from(live, URL, request=4)
    live["messages"][0]["content"] = "edited"
    assert (thaw(exchange.body), exchange.url, exchange.request) == (body(), URL, 4)


@pytest.mark.parametrize("form", [dict, text, lambda value: text(value).encode()])
def test_a_live_body_may_be_an_object_text_or_bytes_bare_or_in_an_envelope(form):
    assert thaw(exchange_from(form(body())).body) == body()
    assert exchange_from(form(entry(1))).reply.usage.cache_read == 100


def test_live_traffic_need_not_be_json_but_a_body_under_test_must():
    assert exchange_from(b"a=1", URL).unreadable
    assert thaw(exchange_from(gzip.compress(text(body()).encode()), URL).body) == body()
    for unusable in ("a=1", "[]", {"messages": [object()]}):
        with pytest.raises(InputError):
            exchange_from(unusable)
