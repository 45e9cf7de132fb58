"""Logs to replay, and builders to replay them through."""

import json
from datetime import UTC, datetime
from pathlib import Path

from pytest_cachecheck import place_breakpoints
from pytest_cachecheck.config import parse_settings
from pytest_cachecheck.replay import Options, Reading, replay
from tests.traffic import MARKER

URL = "https://api.anthropic.com/v1/messages"


def entry(body, usage=None, *, at=None, url=URL, status=None, **more_usage):
    """`usage` is (fresh, read, written); `at` is in seconds."""
    logged = {"url": url, "body": body, "status": status}
    if at is not None:
        logged["time"] = datetime.fromtimestamp(1_800_000_000 + at, UTC).isoformat()
    if usage:
        keys = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        logged |= {"status": 200, "response": {"usage": dict(zip(keys, usage, strict=True)) | more_usage}}
    return {key: value for key, value in logged.items() if value is not None}


def log(entries, name="log.jsonl"):
    Path(name).write_text("".join(json.dumps(item) + "\n" for item in entries), encoding="utf-8")
    return name


def replayed(*logs, settings=None, shared_cache=None, **options):
    """Each log is a list of entries."""
    paths = [log(entries, f"log{number}.jsonl") for number, entries in enumerate(logs)]
    result = replay(
        paths, parse_settings(settings or {}), Options(**options), reading=Reading(shared_cache=shared_cache)
    )
    assert not result.report.problems
    return result


def predicted_reads(result):
    return [call.record.predicted.cache_read for call in result.calls]


def mark_system(request):
    request["system"][-1]["cache_control"] = MARKER


def mark_system_and_final(request):
    mark_system(request)
    request["messages"][-1]["content"][-1]["cache_control"] = MARKER


def with_clock(request):
    request["system"].insert(0, {"type": "text", "text": f"It is {datetime.now():%H:%M}."})
    return place_breakpoints(request)
