"""A response counts once, and no call is lost to an id that a mock made up."""

import json
import random
from pathlib import Path

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine import workers
from pytest_cachecheck.engine.files import Reading, check_paths
from pytest_cachecheck.model import Usage
from pytest_cachecheck.replay import Options, replay
from tests.readers.services import (
    COUNTS,
    MODEL,
    START,
    bedrock,
    codex_count,
    codex_line,
    litellm,
    spend_row,
    transcript_line,
)
from tests.replay.support import URL, entry, log, replayed
from tests.traffic import conversation, text

pytestmark = pytest.mark.usefixtures("repository")


def calls(turns=6, *, id="msg_{}", clock=False, at=0):
    entries = []
    for turn, body in enumerate(conversation(turns)):
        if clock:
            body["system"] = [text(f"It is 10:0{turn}."), *body["system"]]
        logged = entry(body, (3, 0 if clock else 2000 * turn, 2000), at=at + 30 * turn)
        logged["response"]["id"] = id and id.format(turn)
        entries.append(logged)
    return entries


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shared_cache", [None, False, True])
def test_no_way_of_repeating_lines_changes_the_bill(seed, shared_cache):
    rng, entries = random.Random(seed), calls(id=None, at=0.125) if seed % 2 else calls()
    copies = [rng.sample(entries, rng.randint(1, 5)) for _ in range(3)]
    logs = [entries + copies[0], copies[1] + copies[1], entries[: rng.randint(1, 6)], copies[2]]
    rng.shuffle(logs)
    assert replayed(*logs, shared_cache=shared_cache).total == replayed(entries).total


def test_rotated_files_that_overlap():
    entries = calls()
    assert replayed(entries[:4], entries[2:]).total == replayed(entries).total


@pytest.mark.parametrize("all_cores", [False, True])
def test_a_copy_of_a_log_repeats_no_finding(monkeypatch, all_cores):
    for name, value in {"_cores": lambda: 2, "_WORTH_A_WORKER": 1, "_BATCH": 1}.items():
        monkeypatch.setattr(workers, name, value)
    entries = calls(clock=True)
    Path("a.log").write_text("".join(f"INFO {json.dumps(it, separators=(',', ':'))}\n" for it in entries[:3]))
    report = check_paths(["a.log", log(entries, "b.jsonl")], Settings(), reading=Reading(all_cores=all_cores))
    assert (len(report.requests), report.findings) == (6, check_paths(["b.jsonl"], Settings()).findings)
    assert report.findings


def test_a_request_keeps_its_body_and_takes_the_fuller_counts():
    [sent] = calls(1)
    usage = sent["response"]["usage"] | {"cache_creation": {"ephemeral_1h_input_tokens": 2000}}
    result = replayed([{"model": MODEL, "id": "msg_0", "usage": usage}], [sent])
    assert ([it.record.file for it in result.calls], result.total.usage.cache_write_1h) == (["log1.jsonl"], 2000)


@pytest.mark.parametrize(
    "logs",
    [
        [calls(id="msg_REDACTED")],
        [[calls(1, at=30 * n)[0] for n in range(6)]],
        [[it | {"time": None} for it in calls(1) * 6]],
        [calls(1, id=None) * 6],
        [[{"answered_by": "pytest-cachecheck fake provider"} | it for it in calls(3)]] * 2,
        [calls(3), calls(3, at=86_400)],
        [calls(3), calls(2) + calls(3, clock=True)[2:]],
        [
            calls(3),
            [
                it
                | {
                    "response": it["response"]
                    | {"usage": {"prompt_tokens": 2003 + 2000 * n, "cache_read_input_tokens": 7}}
                }
                for n, it in enumerate(calls(3))
            ],
        ],
        [[*calls(2), calls(3, id="msg_other")[2]], [*calls(2), {"url": URL, "body": conversation(3)[2]}]],
        [[{"model": MODEL, "id": 1, "request_id": "7", "time": int(START), "usage": COUNTS}] * 3] * 2,
    ],
    ids=[
        "a scrubbed id",
        "a mock's one answer",
        "no times",
        "no ids, and times to the second",
        "the fake provider",
        "a mock on two days",
        "a mock, with and without a fault",
        "a mock that reads otherwise",
        "two runs that part ways",
        "a service's own ids",
    ],
)
def test_calls_that_only_look_alike_all_count(logs):
    assert len(replayed(*logs).calls) == 6


def test_cassettes_keep_every_call():
    def stored(it):
        response = {"status": {"code": 200}, "body": {"string": json.dumps(it["response"])}}
        return {"request": {"uri": URL, "body": json.dumps(it["body"])}, "response": response, "recorded_at": START}

    cassette = [{"interactions": [stored(it) for it in calls(1) * 3]}]
    assert replayed(cassette, cassette).total.calls == 6


def test_a_client_and_its_gateway_log_one_call():
    relayed = [it | {"url": "http://gateway/v1/messages", "body": it["body"] | {"max_tokens": 9}} for it in calls()]
    assert replayed(calls(at=0.2), relayed).total.calls == 6


def test_services_logs_count_a_call_once():
    assert replayed([bedrock(requestId="a")] * 2, [bedrock(requestId="a"), bedrock(requestId="b")]).total.calls == 2
    assert replayed([litellm(id="chatcmpl-1")], [spend_row(request_id="chatcmpl-1")]).total.calls == 1


def span(name, start, end, prompt=2503, trace="t", **more):
    counts = {"input_tokens": prompt, "output_tokens": 9, "cache_read.input_tokens": 2000}
    attributes = {"gen_ai.request.model": MODEL} | {f"gen_ai.usage.{key}": it for key, it in counts.items()} | more
    return {
        "name": name,
        "traceId": trace,
        "start_time": START + start,
        "end_time": START + end,
        "attributes": attributes,
    }


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([span("sdk", 1, 2), span("wrapper", 0, 3)], 1),
        ([span("framework", 0, 5, trace="a"), span("wrapper", 1, 4, trace="b"), span("sdk", 2, 3, trace="c")], 1),
        ([span("sdk", 1, 2), span("sdk", 1, 2)], 2),
        ([span(name, start, 9 - start) for name, start in (("outer", 0), ("outer", 1), ("sdk", 2), ("sdk", 3))], 2),
        ([span("sdk", 0, 1), span("wrapper", 2, 3)], 2),
        ([span("chat a", 0, 3), span("chat b", 1, 4, **{"gen_ai.request.model": "claude-opus-4-6"})], 2),
        ([span("sdk", 1, 2), span("sdk", 3, 4, 2600), span("turn", 0, 5, 5103), span("run", 0, 6, 5103)], 2),
        ([span("stream", 0, 9), span("tool's call", 1, 2, 2600)], 2),
    ],
    ids=["nested", "three traces", "parallel", "parallel and nested", "in turn", "two models", "sums", "a call within"],
)
def test_spans(spans, expected):
    spans = [it | {"spanId": f"{number:016x}"} for number, it in enumerate(spans)]
    spans += spans[:1]
    assert replayed(spans).total.calls == replayed(spans[::-1]).total.calls == expected


def test_an_event_beside_its_span_and_its_transcript():
    counts = {
        "input_tokens": 3,
        "cache_read_tokens": 2000,
        "cache_creation_tokens": 500,
        "cache_creation_1h_tokens": 500,
    }
    event = {
        "timeUnixNano": START,
        "body": "api_request",
        "attributes": counts | {"model": MODEL, "request_id": "req_1"},
    }
    traced = span("llm_request", 0, 1, **{"request_id": "req_1", "gen_ai.response.id": "msg_0"})
    total = replayed([event], [transcript_line(0)], [traced]).total
    assert (total.calls, total.usage.cache_write_1h) == (1, 500)


def result(read, written, **fields):
    totals = {"inputTokens": 3, "cacheReadInputTokens": read, "cacheCreationInputTokens": written, "outputTokens": 9}
    return {"type": "result", "session_id": "s", "modelUsage": {"claude-sonnet-4-6[1m]": totals}} | fields


def test_a_runs_total_adds_only_the_calls_that_its_stream_left_out():
    first, second = (transcript_line(turn, session_id="s") for turn in (0, 1))
    assert replayed([first, first, result(2000, 500)]).total.calls == 1
    stream = [first, result(3000, 500), second, result(9000, 1200)]
    assert replayed(stream).total.usage == Usage(6, 9000, 1200, 0, 18)
    resumed = result(9000, 9000, model_usage_since_last_result=result(2500, 500)["modelUsage"])
    assert replayed([first, resumed]).total.usage == Usage(3, 2500, 500, 0, 9)


def streamed(turn):
    line = transcript_line(turn, output=1, session_id="s")
    del line["sessionId"]
    return line


def run_of(calls, **fields):
    totals = {"inputTokens": 3, "cacheReadInputTokens": 2000, "cacheCreationInputTokens": 500, "outputTokens": 9}
    return result(0, 0, modelUsage={MODEL: {name: calls * count for name, count in totals.items()}}, **fields)


@pytest.mark.parametrize("compactions", [0, 1])
@pytest.mark.parametrize("has_nested", [False, True])
def test_a_stream_beside_its_transcripts(compactions, has_nested):
    calls = 3 + compactions
    stream = [streamed(0), streamed(2), run_of(calls, uuid="r")]
    main, nested = [transcript_line(0), transcript_line(2)], [transcript_line(1, agentId="a")] * has_nested
    other = [transcript_line(3, sessionId="another")]
    for logs in ([stream, main, nested], [nested, stream, main, stream], [main + nested + stream]):
        usage = replayed(*filter(None, logs), other).total.usage
        assert usage == Usage(*((calls + 1) * count for count in (3, 2000, 500, 0, 9)))


def test_a_resumed_runs_calls_are_not_taken_off_an_earlier_total():
    first, second = [streamed(0), run_of(2, uuid="a")], [streamed(1), run_of(1, uuid="b")]
    assert replayed(first, second, [transcript_line(0), transcript_line(1)]).total.usage.cache_read == 3 * 2000


def test_a_file_that_loses_its_timed_entries_to_a_longer_one_keeps_the_rest():
    untimed = entry(conversation(1)[0], (3, 0, 2000), at=None)
    assert replayed([*calls(2, at=0.125), untimed], calls(6, at=0.125)).total.calls == 7


def codex_event(turn, thread="t"):
    counts = {"input_token_count": "2503", "cached_token_count": 2000, "output_token_count": "9"}
    attributes = counts | {"model": "gpt-6-sol", "conversation.id": thread}
    return {"timeUnixNano": START + turn + 0.125, "body": None, "attributes": attributes}


@pytest.mark.parametrize(("thread", "events", "expected"), [("t", 1, 2), ("t", 2, 2), ("t", 3, 3), ("another", 2, 4)])
def test_codexs_events_beside_its_rollout(thread, events, expected):
    opening = [codex_line("session_meta", id="t"), codex_line("turn_context", model="gpt-6-sol")]
    rollout, sent = [*opening, codex_count(0), codex_count(1)], [codex_event(turn, thread) for turn in range(events)]
    for logs in ([rollout, sent], [sent, rollout, sent], [rollout + sent]):
        assert replayed(*logs).total.calls == expected


def test_a_runs_total_alone_is_no_long_prompt():
    alone = result(0, 0) | {"modelUsage": {"claude-sonnet-4-5": {"inputTokens": 1_000_000}}}
    assert replayed([alone]).total.cost == pytest.approx(3)


ASKED = {"model": "gpt-6-sol", "messages": [{"role": "user", "content": "Hi"}]}
BATCHES = {
    "OpenAI": (
        {"custom_id": "1", "method": "POST", "url": "/v1/chat/completions", "body": ASKED},
        {"custom_id": "1", "response": {"body": {"model": "gpt-6-sol", "usage": {"prompt_tokens": 100_000}}}},
        0.1,
    ),
    "Anthropic": (
        {"custom_id": "1", "params": ASKED | {"model": MODEL}},
        {"custom_id": "1", "result": {"message": {"model": MODEL, "usage": {"input_tokens": 100_000}}}},
        0.15,
    ),
}


@pytest.mark.parametrize("vendor", BATCHES)
def test_a_batch_is_billed_once_at_half_price(vendor):
    request, answer, dollars = BATCHES[vendor]
    failed = {"custom_id": "2", "response": None, "error": {"code": "expired"}}
    assert replayed([answer, failed]).total.cost == pytest.approx(dollars)
    assert replayed([request], [answer], [request], [answer]).total.cost == pytest.approx(2 * dollars)
    alone = replayed([request.get("body") or request["params"]]).total.cost
    assert replayed([request]).total.cost == pytest.approx(alone / 2)


def test_a_damaged_copy_is_still_reported():
    Path("copy.jsonl").write_text(Path(log(calls())).read_text()[:-50])
    found = replay(["copy.jsonl", "log.jsonl"], Settings(), Options())
    assert (found.total.calls, [(it.file, it.line) for it in found.report.problems]) == (6, [("copy.jsonl", 6)])
