"""One call, logged the way each service would."""

import csv
import io

from pytest_cachecheck.model import Usage
from tests.readers.recorders import body, lines, text

MODEL = "claude-sonnet-4-6"
START = 1772357400.25
USAGE = Usage(3, 2000, 500, 0, 9)
COUNTS = {"input_tokens": 3, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 500, "output_tokens": 9}
CHAT_COUNTS = {
    "prompt_tokens": 2503,
    "completion_tokens": 9,
    "cache_read_input_tokens": 2000,
    "cache_creation_input_tokens": 500,
}
TOOL = {"type": "function", "function": {"name": "add", "parameters": {"type": "object"}}}


def _litellm_row(turn):
    return {
        "call_type": "acompletion",
        "model": MODEL,
        "status": "success",
        "session_id": "s",
        "startTime": START + turn,
        "completionStartTime": START + turn + 0.5,
    }


def litellm(turn=0, **fields):
    logged = {"messages": body(turn)["messages"], "model_parameters": {"tools": [TOOL]}}
    return _litellm_row(turn) | logged | {"response": {"usage": CHAT_COUNTS}} | fields


def spend_row(turn=0, **fields):
    return _litellm_row(turn) | {"messages": {}, "response": {}, "metadata": {"usage_object": CHAT_COUNTS}} | fields


def bedrock(turn=0, sent=None, **fields):
    counts = {"inputTokenCount": 3, "cacheReadInputTokenCount": 2000, "cacheWriteInputTokenCount": 500}
    return {
        "schemaType": "ModelInvocationLog",
        "timestamp": f"2026-03-01T09:30:{turn:02}Z",
        "region": "us-east-1",
        "operation": "InvokeModel",
        "modelId": MODEL,
        "input": counts | ({"inputBodyJson": body(turn)} if sent is None else sent),
        "output": {"outputTokenCount": 9},
    } | fields


def transcript_line(turn=0, output=9, **fields):
    message = {"id": f"msg_{turn}", "model": MODEL, "content": [], "usage": COUNTS | {"output_tokens": output}}
    stamp = f"2026-03-01T09:30:{turn:02}.250Z"
    return {"type": "assistant", "sessionId": "s", "timestamp": stamp, "message": message} | fields


def attributes(turn=0):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.response.id": f"msg_{turn}",
        "gen_ai.conversation.id": "s",
        "gen_ai.usage.input_tokens": 2503,
        "gen_ai.usage.cache_read.input_tokens": 2000,
        "gen_ai.usage.cache_creation.input_tokens": 500,
        "gen_ai.usage.output_tokens": 9,
    }


def span(turn=0, **changes):
    return {"context": {}, "start_time": f"2026-03-01T09:30:{turn:02}.25Z", "attributes": attributes(turn) | changes}


def _typed(values):
    return [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in values.items()
    ]


def otlp(*turns):
    spans = [
        {"traceId": "1", "startTimeUnixNano": str(int((START + n) * 1000) * 10**6), "attributes": _typed(attributes(n))}
        for n in turns
    ]
    resource = {"attributes": _typed({"service.name": "sales"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def _jaeger(turn):
    tags = [{"key": key, "value": value} for key, value in attributes(turn).items()]
    return {"traceID": "1", "startTime": int((START + turn) * 10**6), "tags": tags}


def _zipkin(turn):
    tags = {key: str(value) for key, value in attributes(turn).items()}
    return {"traceId": "1", "timestamp": int((START + turn) * 10**6), "tags": tags}


def _go(turn):
    listed = [{"Key": key, "Value": {"Type": "", "Value": value}} for key, value in attributes(turn).items()]
    return {"SpanContext": {}, "StartTime": span(turn)["start_time"], "Attributes": listed}


def _claude_code_event(turn):
    counts = {"input_tokens": 3, "cache_read_tokens": 2000, "cache_creation_tokens": 500, "output_tokens": 9}
    record = {
        "timeUnixNano": str(int(START + turn) * 10**9),
        "body": {"stringValue": "claude_code.api_request"},
        "attributes": _typed({"model": MODEL, "session.id": "s"} | counts),
    }
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}


def _old_spend_row(turn):
    extra = {key: count for key, count in CHAT_COUNTS.items() if "cache" in key}
    return spend_row(turn, prompt_tokens=2503, completion_tokens=9, metadata=text({"additional_usage_values": extra}))


def observation(turn=0, **fields):
    """Langfuse's, as its API gives it."""
    counts = {"input": 3, "input_cache_read": 2000, "input_cache_creation": 500, "output": 9, "total": 2512}
    return {
        "id": f"o{turn}",
        "traceId": "t",
        "sessionId": "s",
        "type": "GENERATION",
        "name": "ChatAnthropic",
        "startTime": f"2026-03-01T09:30:{turn:02}.250Z",
        "endTime": f"2026-03-01T09:30:{turn:02}.750Z",
        "tags": [],
        "input": body(turn)["messages"],
        "model": MODEL,
        "modelId": "a row of Langfuse's prices",
        "usageDetails": counts,
    } | fields


def _stored_observation(turn):
    """As Langfuse exports it to storage, where ClickHouse puts large integers in quotes."""
    counts = {name: str(count) for name, count in observation()["usageDetails"].items()}
    names = {"id": f"o{turn}", "trace_id": "t", "session_id": "s", "type": "GENERATION", "model_id": "a row"}
    start = f"2026-03-01 09:30:{turn:02}.250000"
    return names | {"start_time": start, "tags": ["a"], "provided_model_name": MODEL, "usage_details": counts}


def _table(*rows):
    table = io.StringIO()
    writer = csv.DictWriter(table, rows[0])
    writer.writeheader()
    writer.writerows({name: it if isinstance(it, str) else text(it) for name, it in row.items()} for row in rows)
    return table.getvalue()


def pi_line(kind, second=0, /, **fields):
    return {"type": kind, "id": f"{kind}{second}", "timestamp": f"2026-03-01T09:30:{second:02}.900Z"} | fields


def pi_answer(turn=0, **fields):
    counts = {"input": 3, "output": 9, "cacheRead": 2000, "cacheWrite": 500, "cost": {"cacheRead": 0.1, "total": 0.5}}
    message = {"role": "assistant", "content": [], "model": MODEL, "usage": counts, "timestamp": (START + turn) * 1000}
    return pi_line("message", turn, message=message | fields)


def codex_line(kind, second=0, **payload):
    return {"timestamp": f"2026-03-01T09:30:{second:02}.250Z", "type": kind, "payload": payload}


def codex_counts(calls=1):
    counts = {"input_tokens": 2503, "cached_input_tokens": 2000, "cache_write_input_tokens": 500, "output_tokens": 9}
    return {name: calls * count for name, count in counts.items()}


def codex_count(turn=0, **info):
    info = {"last_token_usage": codex_counts(), "total_token_usage": codex_counts(turn + 1)} | info
    return codex_line("event_msg", turn, type="token_count", info=info)


_OBSERVED = [
    observation(1),
    observation(2, type="AGENT"),
    observation(3, level="ERROR", usageDetails={}),
    observation(0),
    observation(0, id="the SDK's own", name="Anthropic-generation"),
]
_ASKED = {"type": "user", "sessionId": "s", "message": {"role": "user", "content": "Hi"}}
_AGENT = span(**{"gen_ai.operation.name": "invoke_agent", "gen_ai.response.id": "all"})

USAGE_LOGS = {
    "plain.jsonl": lines(*({"time": START + n, "model": MODEL, "usage": COUNTS, "session": "s"} for n in (0, 1))),
    "transcript.jsonl": lines(
        {"type": "summary", "summary": "A chat"},
        _ASKED,
        transcript_line(0, output=1),
        _ASKED,
        transcript_line(0),
        {"type": "system", "model": MODEL},
        transcript_line(1),
        transcript_line(2, message={"id": "x", "model": "<synthetic>", "usage": {"input_tokens": 0}}),
    ),
    "console.json": "\n".join(text(it, indent=4) for it in (span(0), span(0), span(1), _AGENT)),
    "otlp.jsonl": lines(otlp(1), otlp(), otlp(0, 1)),
    "otlp.json": text(otlp(0, 1), indent=2),
    "claude-code-events.jsonl": lines(*map(_claude_code_event, (0, 1))),
    "jaeger.json": text({"data": [{"traceID": "1", "spans": [_jaeger(1), _jaeger(0)]}]}),
    "zipkin.json": text([_zipkin(0), _zipkin(1)]),
    "go.jsonl": lines(_go(0), _go(1)),
    "spend.json": text({"data": [spend_row(1), spend_row(2, cache_hit="True"), spend_row(0)], "total": 3}, indent=2),
    "old-spend.jsonl": lines(*map(_old_spend_row, (0, 1))),
    "langfuse-page.json": text({"data": _OBSERVED, "meta": {"cursor": None}}, indent=2),
    "langfuse-trace.json": text({"id": "t", "tags": [], "input": "Hi", "observations": _OBSERVED}),
    "langfuse-export.jsonl": lines(*map(_stored_observation, (0, 1))),
    "langfuse-export.csv": _table(*map(_stored_observation, (0, 1))),
    "langfuse-table.csv": _table(
        *(observation(n, type=kind) for n, kind in ((1, "GENERATION"), (2, "SPAN"), (0, "GENERATION")))
    ),
    "pi.jsonl": lines(
        pi_line("session", id="s", cwd="/"),
        pi_line("model_change", provider="anthropic", modelId=MODEL),
        pi_line("message", message={"role": "user", "content": "Hi"}),
        pi_answer(0),
        pi_answer(2, stopReason="error", usage={"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}),
        pi_answer(1),
    ),
    "codex.jsonl": lines(
        codex_line("session_meta", id="s"),
        codex_line("response_item", type="message", role="user", content=[]),
        codex_line("turn_context", model=MODEL),
        codex_line("event_msg", type="token_count", info=None),
        codex_count(0),
        codex_count(0),
        codex_count(1),
        codex_count(1, last_token_usage={"input_tokens": 0, "total_tokens": 700}),
    ),
    "redacted.jsonl": lines(
        *(litellm(n, messages=[{"role": "user", "content": "redacted-by-litellm"}]) for n in (0, 1))
    ),
}
"""File name to text. Each tells of the same two calls, a second apart."""
