"""One call's counts as each provider and library spells them, in a row and in a span."""

import json

import pytest

from pytest_cachecheck.model import Usage
from pytest_cachecheck.readers.counts import read_counts
from tests.readers.recorders import lines, load, save
from tests.readers.services import MODEL, START

# The input is larger than the cache, so that its size cannot tell whether it includes that.
FRESH, READ, WRITTEN, OUTPUT = 5000, 2000, 500, 9
ALL = FRESH + READ + WRITTEN
SHORT, LONG = Usage(FRESH, READ, WRITTEN, 0, OUTPUT), Usage(FRESH, READ, WRITTEN, WRITTEN, OUTPUT)
ANTHROPIC = {
    "input_tokens": FRESH,
    "cache_read_input_tokens": READ,
    "cache_creation_input_tokens": WRITTEN,
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": WRITTEN},
    "output_tokens": OUTPUT,
}
LITELLM = {
    "prompt_tokens": ALL,
    "completion_tokens": OUTPUT,
    "speed": None,
    "prompt_tokens_details": {
        "cached_tokens": READ,
        "cache_creation_tokens": WRITTEN,
        "cache_creation_token_details": {"ephemeral_1h_input_tokens": None, "ephemeral_12h_input_tokens": WRITTEN},
    },
}
LANGFUSE = {"input": FRESH, "output": OUTPUT, "cache_read_input_tokens": READ, "input_cache_creation_1h": WRITTEN}


def inclusive(**counts):
    return {"input_tokens": ALL, "output_tokens": OUTPUT} | counts


ROWS = {
    "Anthropic": (ANTHROPIC, LONG),
    "LiteLLM": (LITELLM, LONG),
    "LangChain": (inclusive(input_token_details={"cache_read": READ, "cache_creation": WRITTEN}), SHORT),
    "LangChain, by lifetime": (
        inclusive(input_token_details={"cache_read": READ, "cache_creation": 0, "ephemeral_1h_input_tokens": WRITTEN}),
        LONG,
    ),
    "Pydantic AI": (
        inclusive(cache_read_tokens=READ, cache_write_tokens=WRITTEN, cache_write_1h_tokens=WRITTEN, details=ANTHROPIC),
        LONG,
    ),
    "Claude Code": (inclusive(input_tokens=FRESH, cache_read_tokens=READ, cache_creation_tokens=WRITTEN), SHORT),
    "Codex": (inclusive(cached_input_tokens=READ, cache_write_input_tokens=WRITTEN), SHORT),
    "OpenAI's report": (inclusive(input_cached_tokens=READ, input_cache_write_12h_tokens=WRITTEN), LONG),
    "the Agent SDK": (
        {
            "inputTokens": FRESH,
            "outputTokens": OUTPUT,
            "cacheReadInputTokens": READ,
            "cacheCreationInputTokens": WRITTEN,
        },
        SHORT,
    ),
    "Vercel": (
        {
            "inputTokens": ALL,
            "inputTokenDetails": {"noCacheTokens": FRESH, "cacheReadTokens": READ, "cacheWriteTokens": WRITTEN},
            "outputTokens": OUTPUT,
            "raw": ANTHROPIC,
        },
        LONG,
    ),
    "Langfuse": (LANGFUSE | {"output": 4, "output_reasoning": OUTPUT - 4}, LONG),
}


def replies(tmp_path, *entries):
    return [exchange.reply for exchange in load(save(tmp_path, "a.jsonl", lines(*entries)), named=False)]


@pytest.mark.parametrize("writer", ROWS)
def test_a_row(tmp_path, writer):
    counts, usage = ROWS[writer]
    [reply] = replies(tmp_path, {"model": MODEL, "usage": counts})
    assert (reply.usage, reply.unknown_count) == (usage, "")


@pytest.mark.parametrize("writer", ["Anthropic", "Pydantic AI", "Codex"])
def test_counts_beside_the_model(tmp_path, writer):
    counts, usage = ROWS[writer]
    assert replies(tmp_path, {"model": MODEL, "ts": START} | counts)[0].usage == usage


def gen_ai(given, **more):
    counts = {"input_tokens": given, "output_tokens": OUTPUT, "cache_read.input_tokens": READ}
    counts |= {"cache_creation.input_tokens": WRITTEN} | more
    return {f"gen_ai.usage.{name}": count for name, count in counts.items()}


def span(name, attributes, at=0):
    times = {"start_time": START + at, "end_time": START + at + 0.5}
    return {"name": name, "traceId": "1", **times, "attributes": {"model": MODEL} | attributes}


ON_BEDROCK = {"gen_ai.provider.name": "aws.bedrock"}
OPENINFERENCE = {"llm.token_count.prompt": ALL, "llm.token_count.completion": OUTPUT}
SPANS = {
    "botocore": ("chat m", gen_ai(FRESH) | {"rpc.system": "aws-api"}, SHORT),
    "OpenLLMetry on Bedrock": ("chat m", gen_ai(FRESH, total_tokens=FRESH + OUTPUT) | ON_BEDROCK, SHORT),
    "OpenLLMetry on LangChain": ("ChatBedrock.chat", gen_ai(ALL, total_tokens=ALL + OUTPUT) | ON_BEDROCK, SHORT),
    "Vercel on Bedrock": ("chat m", gen_ai(ALL) | ON_BEDROCK, SHORT),
    "one whose total has the cache": ("chat", gen_ai(FRESH, total_tokens=ALL + OUTPUT), SHORT),
    "Vercel's earlier spans": (
        "ai.generateText.doGenerate",
        {"ai.usage.inputTokens": ALL, "ai.response.providerMetadata": json.dumps({"anthropic": {"usage": ANTHROPIC}})},
        LONG,
    ),
    "LiteLLM": ("litellm_request", {"gen_ai.usage.input_tokens": ALL, "metadata.usage_object": str(LITELLM)}, LONG),
    "Langfuse": ("ChatAnthropic", {"langfuse.observation.usage_details": json.dumps(LANGFUSE)}, LONG),
    "OpenInference": ("messages.create", OPENINFERENCE | {"output.value": json.dumps({"usage": ANTHROPIC})}, LONG),
    "Claude Code": ("claude_code.llm_request", ROWS["Claude Code"][0] | gen_ai(ALL) | {"cache_ttl": "1h"}, LONG),
    "Codex": (
        "codex.sse_event",
        {
            "input_token_count": str(ALL),
            "output_token_count": str(OUTPUT),
            "cached_token_count": READ,
            "cache_write_token_count": WRITTEN,
        },
        SHORT,
    ),
}


@pytest.mark.parametrize("writer", SPANS)
def test_a_span(tmp_path, writer):
    name, attributes, usage = SPANS[writer]
    [reply] = replies(tmp_path, span(name, attributes))
    assert (reply.usage, reply.unknown_count) == (usage, "")


def test_a_writer_that_once_breaks_a_convention_is_read_so_throughout(tmp_path):
    found = replies(tmp_path, span("own", gen_ai(FRESH)), span("own", gen_ai(3), 1), span("other", gen_ai(ALL), 2))
    assert [reply.usage.input for reply in found] == [FRESH, 3, FRESH]
    rows = [{"input_tokens": fresh, "cache_read_tokens": READ, "cache_write_tokens": 0} for fresh in (FRESH, 3)]
    assert [it.usage.input for it in replies(tmp_path, *({"model": MODEL, "usage": row} for row in rows))] == [FRESH, 3]


@pytest.mark.parametrize(
    ("counts", "unknown"),
    [
        ({"input_tokens": 3, "cache_read_input_tokens": 0, "cache_fills": 500}, "cache_fills"),
        ({"input_tokens": 3, "details": {"fromCache": 500}}, "details.fromCache"),
        ({"tokens_in": 3, "tokens_cached": 500}, "tokens_cached"),
        ({"input_tokens": 3, "cache_generation_tokens": 500}, "cache_generation_tokens"),
        ({"input_tokens": 503, "prompt_tokens_details": {"cached_tokens": 500}}, "prompt_tokens_details.cached_tokens"),
        ({"input_tokens": 3, "cache_read_input_tokens": "[REDACTED]"}, "cache_read_input_tokens"),
        ({"input_tokens": 3, "cache_fills": 0}, ""),
        ({"input_tokens": 3, "cache_hit": True, "cache_hit_ratio": 1, "cache_read_cost": 2}, ""),
        (ANTHROPIC | {"cache_reads_by_region": {"us": 7}}, ""),
        ({"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 5}, "prompt_cache_hit_tokens": 5}, ""),
    ],
)
def test_a_cache_count_that_is_not_known_is_named(counts, unknown):
    assert read_counts(counts).unknown_count == unknown


@pytest.mark.parametrize(("window", "summed"), [("≤ 200k", True), ("0-200k", True), ("200k-1M", False)])
def test_a_reports_row_is_a_long_prompt_only_if_it_says_so(window, summed):
    assert read_counts({"uncached_input_tokens": 900_000, "context_window": window}).summed == summed


def test_langchain_tells_the_tier_by_its_names():
    reply = read_counts(inclusive(input_token_details={"priority_cache_read": READ, "priority": ALL - READ}))
    assert (reply.service_tier, reply.usage.cache_read) == ("priority", READ)
