"""Services' logs, the user's own layout, and rows that hold only usage."""

import gzip

import pytest
import yaml

from pytest_cachecheck.config import LogPaths, Settings, parse_settings
from pytest_cachecheck.dialects import route
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.errors import InputError
from pytest_cachecheck.jsonio import thaw
from pytest_cachecheck.readers.damage import NotARecording
from pytest_cachecheck.readers.paths import value_at
from pytest_cachecheck.replay import replay
from tests.readers.recorders import URL, answer, body, cassette, entry, interaction, lines, load, salvage, save, text
from tests.readers.services import (
    MODEL,
    START,
    TOOL,
    USAGE,
    USAGE_LOGS,
    bedrock,
    litellm,
    otlp,
    span,
    spend_row,
    transcript_line,
)


@pytest.mark.parametrize("name", USAGE_LOGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_rows_of_usage(tmp_path, name, encoding):
    found = load(save(tmp_path, name, USAGE_LOGS[name].encode(encoding)), named=False)
    assert [(e.usage_only, e.model, e.reply.usage, e.session, int(e.time)) for e in found] == [
        (True, MODEL, USAGE, "s", int(START) + n) for n in (0, 1)
    ]


def test_a_response_counts_once_however_far_apart_its_lines_are(tmp_path):
    log = [transcript_line(n, timestamp=None) for n in (*range(600), 0)]
    assert len(load(save(tmp_path, "a.jsonl", lines(*log)))) == 600


def test_a_subagent_is_a_conversation_of_its_own(tmp_path):
    found = load(save(tmp_path, "a.jsonl", lines(transcript_line(0), transcript_line(1, agentId="a"))))
    assert [e.session for e in found] == ["s", "s/a"]


def test_spans_of_models_may_come_after_any_number_of_others(tmp_path):
    assert len(load(save(tmp_path, "a.jsonl", lines(*[{"context": {}, "attributes": {}}] * 1500, span())))) == 1


def test_a_span_of_an_operation_that_we_do_not_know_is_still_billed(tmp_path):
    assert len(load(save(tmp_path, "a.json", text(span(**{"gen_ai.operation.name": "messages"}))))) == 1


def test_a_span_whose_input_leaves_out_the_cache(tmp_path):
    [exchange] = load(save(tmp_path, "a.json", text(span(**{"gen_ai.usage.input_tokens": 3}))))
    assert exchange.reply.usage == USAGE


def test_a_path_may_lead_through_keys_with_dots(tmp_path):
    [exchange] = load(save(tmp_path, "a.json", text(otlp(0))))
    assert value_at(exchange.entry, "resource.attributes.service.name") == "sales"
    assert value_at(exchange.entry, "resource.attributes.service") is None


def test_litellm_keeps_its_tools_times_and_usage(tmp_path):
    failed = litellm(2, status="failure", error_information={"error_code": "429"})
    first, second = load(save(tmp_path, "a.jsonl", lines(litellm(), litellm(1, cache_hit=True), failed)), named=False)
    assert thaw(first.body) == {"model": MODEL, "tools": [TOOL], "messages": body()["messages"]}
    assert (first.time, first.time_is_start, first.responded, first.reply.usage) == (START, True, START + 0.5, USAGE)
    assert (route(first.url, first.body).platform.name, second.status) == ("litellm", 429)


def test_litellm_tells_the_tier_and_an_azure_deployments_model(tmp_path):
    priority = {"cost_breakdown": {"service_tier": "priority"}}
    answered = {"model": "gpt-5-mini", "usage": {"prompt_tokens": 3}}
    log = [
        litellm(model="prod", custom_llm_provider="azure", response=answered, **priority),
        spend_row(1, prompt_tokens=3, metadata=text(priority)),
    ]
    found = load(save(tmp_path, "a.jsonl", lines(*log)))
    assert ([e.reply.service_tier for e in found], found[0].body["model"]) == (["priority"] * 2, "gpt-5-mini")


def test_litellm_gives_a_messages_call_its_system_prompt_back(tmp_path):
    messages = [{"role": "system", "content": "Be brief"}, *body()["messages"]]
    [exchange] = load(save(tmp_path, "a.json", text(litellm(call_type="anthropic_messages", messages=messages))))
    assert (exchange.body["system"], thaw(exchange.body["messages"])) == ("Be brief", body()["messages"])
    assert route(exchange.url, exchange.body).dialect.name == "messages"


@pytest.mark.parametrize(
    "write",
    [lambda log: lines(*log), lambda log: text({"events": [{"message": text(it)} for it in log]}, indent=2)],
    ids=["S3", "CloudWatch"],
)
def test_bedrock(tmp_path, write):
    arn = "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-6"
    converse = {"messages": [], "toolConfig": {"tools": [{"toolSpec": {"name": "add"}}]}}
    log = [bedrock(1, {"inputBodyJson": converse}, operation="ConverseStream", modelId=arn), bedrock(0)]
    found = load(save(tmp_path, "a.json", write(log)), named=False)
    routes = [route(e.url, e.body) for e in found]
    assert [(it.dialect.name, it.platform.name, it.model) for it in routes] == [
        ("messages", "bedrock", MODEL),
        ("converse", "bedrock", arn),
    ]
    assert [(thaw(e.body), e.reply.usage) for e in found] == [(body(), USAGE), (converse, USAGE)]
    assert isinstance(found[1].body["toolConfig"]["tools"], list)


@pytest.mark.parametrize("operation", ["Responses", "Converse", "SomethingNew"])
def test_gpt_on_bedrock_is_billed_whether_or_not_its_body_can_be_judged(tmp_path, operation):
    model = "us.openai.gpt-6-sol"
    sent = {"inputBodyJson": {"model": model, "input": "Hi"} if operation == "Responses" else {"messages": []}}
    path = save(tmp_path, "a.json", lines(bedrock(0, sent, operation=operation, modelId=model)))
    assert replay([path], Settings()).total.usage == USAGE


@pytest.mark.parametrize("request_id", ["00000000-0000-0000-0000-000000000000", "r0"])
def test_a_large_bedrock_body_is_read_from_beside_the_log_or_leaves_its_usage(tmp_path, request_id):
    name = f"data/{request_id}_input.json.gz"
    log = save(tmp_path, "a.json", lines(bedrock(sent={"inputBodyS3Path": f"s3://logs/2026/{name}"})))
    assert [(e.usage_only, e.reply.usage) for e in load(log)] == [(True, USAGE)]
    save(tmp_path, name, gzip.compress(text(body()).encode()))
    assert [thaw(e.body) for e in load(log)] == [body()]
    assert len(check_paths([tmp_path], Settings()).requests) == 1
    assert len(check_paths([log, tmp_path / name], Settings()).requests) == 1


@pytest.mark.parametrize("write", [lambda batch: lines(*batch), lambda batch: text({"requests": batch}, indent=2)])
def test_a_batch_of_messages(tmp_path, write):
    found = load(save(tmp_path, "a.json", write([{"custom_id": str(n), "params": body(n)} for n in (0, 1)])), False)
    assert [(e.url, thaw(e.body)) for e in found] == [(f"{URL}/batches", body(n)) for n in (0, 1)]


def _own(turn):
    call = {"to": URL, "sent": text(body(turn)), "got": [{"answer": answer(turn)}]}
    return {"began": START + turn, "call": call, "http.status": 200, "who": {"id": 7}}


OWN = LogPaths("call.sent", "call.to", "began", "", "http.status", "call.got.0.answer", "who.id", entries="calls")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", lines({"level": "info"}, _own(1), {"level": "info", "model": "x"}, _own(0))),
        ("a.json", text({"calls": [_own(1), _own(0)]}, indent=2)),
        ("a.yaml", yaml.safe_dump({"calls": [_own(1), _own(0)]})),
    ],
    ids=["lines", "JSON", "YAML"],
)
def test_a_layout_of_ones_own(tmp_path, name, data):
    found = load(save(tmp_path, name, data), named=False, log=OWN)
    assert [(thaw(e.body), e.url, e.time, e.status, e.session, e.reply.id) for e in found] == [
        (body(n), URL, START + n, 200, "7", f"msg_{n}") for n in (0, 1)
    ]


def test_ones_own_layout_leaves_the_others_readable(tmp_path):
    for paths in (OWN, LogPaths(time="timestamp")):
        for data in (lines(entry()), lines(bedrock()), cassette(interaction())):
            assert load(save(tmp_path, "a", data), log=paths) == load(tmp_path / "a")


def test_a_mistake_in_ones_own_layout_is_no_pass(tmp_path):
    with pytest.raises(InputError, match="body"):
        parse_settings({"log": {"bdoy": "call.sent"}})
    path = save(tmp_path, "a.jsonl", lines(_own(0)))
    for log in ({"body": "call.snet", "url": "call.to"}, {"body": "call.sent", "time": "call.to"}):
        assert check_paths([path], parse_settings({"log": log})).exit_code() == 2


@pytest.mark.parametrize("key", ["time", "timestamp", "@timestamp", "created_at"])
@pytest.mark.parametrize("bare", [False, True])
def test_an_export_with_the_newest_first_even_within_a_second(tmp_path, key, bare):
    rows = [(body(n) if bare else {"url": URL, "body": body(n)}) | {key: 1772357400 + n // 2} for n in (3, 2, 1, 0)]
    assert [len(e.body["messages"]) for e in load(save(tmp_path, "a.jsonl", lines(*rows)))] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "logged",
    [
        {"request": body(), "response": answer()},
        {"request": text(body()), "response": text(answer())},
        {"request": {"method": "POST", "body": body()}, "response": {"status_code": 200, "body": answer()}},
        {"request_body": body(), "response_body": answer(), "status": "success"},
    ],
)
def test_a_request_beside_its_response_needs_no_url(tmp_path, logged):
    [exchange] = load(save(tmp_path, "a.jsonl", lines(logged | {"timestamp": START})), named=False)
    assert (thaw(exchange.body), exchange.reply.usage.cache_write, exchange.time) == (body(), 100, START)


def test_a_row_for_evaluation_is_no_request(tmp_path):
    row = {"request": {"messages": body()["messages"]}, "response": "Hello"}
    with pytest.raises(NotARecording):
        load(save(tmp_path, "a.jsonl", lines(row)), named=False)


def test_other_keys_do_not_make_our_own_entry_another_formats(tmp_path):
    extras = {"tags": {"team": "a"}, "trace_id": "1", "request": {"url": "/chat"}, "scope": "app"}
    assert [thaw(e.body) for e in load(save(tmp_path, "a.jsonl", lines({"body": body()} | extras)))] == [body()]


def test_a_timestamp_that_could_be_two_days(tmp_path):
    _, error = salvage(save(tmp_path, "a.jsonl", lines({"url": URL, "body": body(), "timestamp": "01/03/2026"})))
    assert (error.line, error.message.startswith("`timestamp` must be")) == (1, True)


def test_a_damaged_request_among_rows_of_usage_is_not_taken_for_an_aside(tmp_path):
    path = save(tmp_path, "a.jsonl", USAGE_LOGS["plain.jsonl"] + lines({"url": URL, "body": '{"model'}))
    assert load(path)[-1].unreadable
