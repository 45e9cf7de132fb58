"""Spans and transcripts are put in order through a window, which must give what an index of the whole file gives."""

import gzip
import random

import pytest

from pytest_cachecheck.readers.formats import ordering
from pytest_cachecheck.readers.reading import read
from pytest_cachecheck.readers.sources import Source
from tests.readers.recorders import lines, save
from tests.readers.services import START, otlp, span, transcript_line


def a_span(name, trace, start, end, tokens, response):
    counts = {"gen_ai.usage.input_tokens": 2500 * tokens, "gen_ai.response.id": response}
    times = {"start_time": START + start, "end_time": START + end}
    return span(**counts) | times | {"name": name, "context": {"trace_id": str(trace)}}


def spans(rng):
    """Calls that overlap, some with a second span or a sum around them, exported as each ends."""
    found = []
    for call in range(150):
        start, length, tokens = call + rng.random(), rng.uniform(0.1, 4), 2 + call
        found.append(a_span("chat", call, start, start + length, tokens, f"msg_{call}"))
        if (kind := rng.randrange(4)) == 0:
            found.append(a_span("framework", -call, start - 0.1, start + length + 0.1, tokens, None))
        elif kind == 1:
            found.append(a_span("chat", call, start + length, start + length + 1, 1000, f"msg_{call}b"))
            found.append(a_span("agent", call, start + 0.001, start + length + 1, tokens + 1000, None))
    return sorted(found, key=lambda it: it["end_time"])


def transcript(rng):
    """Each response has two lines, between which other responses may come."""
    said = [(call + output * rng.random(), call, output) for call in range(150) for output in (1, 3)]
    return [transcript_line(call, output, timestamp=START + time) for time, call, output in sorted(said)]


def read_with(path, monkeypatch, window):
    """The calls, and how often the file was begun."""
    monkeypatch.setattr(ordering, "WINDOW", window)
    attempts = []

    def consume(exchanges):
        attempts.append(1)
        return [(e.request, e.time, e.reply.usage) for e in exchanges]

    return read(Source(path), consume), len(attempts)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("write", [spans, transcript])
def test_a_log_that_is_nearly_in_order_is_read_once(tmp_path, monkeypatch, write, seed):
    path = save(tmp_path, "a.jsonl", lines(*write(random.Random(seed))))
    assert read_with(path, monkeypatch, 24) == read_with(path, monkeypatch, 10_000)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("write", [spans, transcript])
def test_no_window_changes_a_result(tmp_path, monkeypatch, write, seed):
    log = write(rng := random.Random(seed))
    moved = log[at] if (at := rng.randrange(len(log))) % 2 else log.pop(at)
    log.insert(rng.randrange(len(log)), moved)
    path = save(tmp_path, "a.jsonl", lines(*log))
    assert read_with(path, monkeypatch, rng.choice((2, 8, 24)))[0] == read_with(path, monkeypatch, 10_000)[0]


@pytest.mark.parametrize("stored", [bytes, gzip.compress])
@pytest.mark.parametrize("export", [otlp, lambda n: a_span("chat", n, n, n + 0.5, 2, f"msg_{n}")])
def test_entries_are_read_back_while_later_ones_still_arrive(tmp_path, monkeypatch, export, stored):
    monkeypatch.setattr(ordering, "WINDOW", 2)
    path = save(tmp_path, "a.jsonl", stored(lines(*map(export, range(30))).encode()))
    ids = read(Source(path), lambda exchanges: [e.entry["attributes"]["gen_ai.response.id"] for e in exchanges])
    assert ids == [f"msg_{n}" for n in range(30)]


def test_a_late_span_can_still_show_how_its_writer_counts(tmp_path, monkeypatch):
    log = [a_span("chat", n, n, n + 0.5, 2, f"msg_{n}") for n in range(20)]
    log[-1]["attributes"]["gen_ai.usage.input_tokens"] = 3
    calls, _ = read_with(save(tmp_path, "a.jsonl", lines(*log)), monkeypatch, 2)
    assert [usage.input for *_, usage in calls] == [5000] * 19 + [3]
