"""What a response says about the cache, in the spelling of each dialect."""

from typing import Any

from ..jsonio import Body, loads
from ..model import Reply, Usage
from . import limits
from .bodies import as_bytes, decompressed

_SERVER_WORK = ("server_tool_use", "mcp_tool_use", "compaction")
_THINKING = ("thinking", "redacted_thinking")
_REASONING_FIELDS = ("reasoningContent", "reasoning_details", "thinking_blocks")  # Converse, OpenRouter, LiteLLM
# Nearly all of a stream is deltas of text, which need not be decoded.
_TELLING_WORDS = (b'"usage"', b'_start"', b'"signature"', b'"redactedContent"', b'"reasoning.encrypted"')
_MOST_TOKENS = 1 << 40


def status_code(status: object) -> int | None:
    """From `200`, `"200"` or `"200 OK"`."""
    if isinstance(status, str) and (digits := status.partition(" ")[0]).isdecimal() and len(digits) == 3:
        status = int(digits)
    return int(status) if isinstance(status, int | float) and 100 <= status < 600 else None


def read_reply(response: object, request: Body | None = None) -> Reply | None:
    """Read a response: its bytes or text as sent, its decoded JSON, or a list of its decoded events.

    The content is kept only if `request` has a thread or thinking. None if the response tells nothing.
    """
    keep_content = request is not None and bool(request.get("thread") or request.get("thinking"))
    if isinstance(response, str | bytes):
        response = _decoded(decompressed(as_bytes(response)), keep_content)
    parts = None
    if isinstance(response, list):
        events = _mappings(response)
        response, parts = _merged(events, keep_content), [part for event in events for part in _parts(event)]
    if not isinstance(response, dict):
        return None
    counts, identifier, content = _mapping(response, "usage"), response.get("id"), response.get("content")
    usage = _usage(counts)
    identifier = identifier if isinstance(identifier, str) else None
    content = content if keep_content and isinstance(content, list) else None
    if usage is None and identifier is None and not content:
        return None
    parts = _parts(response) if parts is None else parts
    thought = _count(_mapping(counts, "output_tokens_details"), "thinking_tokens") > 0 or any(map(_is_thinking, parts))
    return Reply(usage, _iterated(counts, parts), identifier, content, thought)


def _decoded(body: bytes, keep_content: bool) -> object:
    try:
        if body[:64].lstrip().startswith((b"{", b"[")) or body[:64].isspace():
            limits.check_values(body)
            return loads(body)
    except ValueError:
        pass
    from .streams import events_in

    return list(events_in(body, keep=() if keep_content else _TELLING_WORDS))


def _merged(events: list[dict[str, Any]], keep_content: bool) -> dict[str, Any]:
    """A stream as one response. Counts are cumulative, so later ones replace earlier ones."""
    counts: dict[str, Any] = {}
    merged: dict[str, Any] = {"usage": counts}
    for event in events:
        # Messages opens with a `message`; boto3 hands over Converse's last event under `metadata`.
        event = _mapping(event, "message") or _mapping(event, "metadata") or event
        counts.update((key, count) for key, count in _mapping(event, "usage").items() if count is not None)
        merged["id"] = merged.get("id") or event.get("id")
    if keep_content:
        from .streams import assemble_content

        merged["content"] = assemble_content(events)
    return merged


def _parts(answer: dict[str, Any]) -> list[dict[str, Any]]:
    """The blocks, or pieces of blocks, in a whole response or in one event."""
    if "choices" in answer:
        return [_mapping(choice, "message") or _mapping(choice, "delta") for choice in _mappings(answer["choices"])]
    if "output" in answer:
        return _mappings(_mapping(_mapping(answer, "output"), "message").get("content"))
    if "content" in answer:
        return _mappings(answer["content"])
    return [_mapping(answer, "content_block") or _mapping(_mapping(answer, "contentBlockDelta") or answer, "delta")]


def _is_thinking(part: dict[str, Any]) -> bool:
    return part.get("type") in _THINKING or any(map(part.get, _REASONING_FIELDS))


def _usage(counts: dict[str, Any]) -> Usage | None:
    if "prompt_tokens" in counts:
        details = _mapping(counts, "prompt_tokens_details")
        read = _count(details, "cached_tokens") or _count(counts, "cache_read_input_tokens")
        # OpenRouter's spelling, then LiteLLM's two.
        written = (
            _count(details, "cache_write_tokens")
            or _count(details, "cache_creation_tokens")
            or _count(counts, "cache_creation_input_tokens")
        )
        for_an_hour = _count(_mapping(details, "cache_creation_token_details"), "ephemeral_1h_input_tokens")
        uncached, output = max(0, _count(counts, "prompt_tokens") - read - written), _count(counts, "completion_tokens")
    elif "inputTokens" in counts:
        read, written = _count(counts, "cacheReadInputTokens"), _count(counts, "cacheWriteInputTokens")
        writes = _mappings(counts.get("cacheDetails"))
        for_an_hour = sum(_count(write, "inputTokens") for write in writes if write.get("ttl") == "1h")
        uncached, output = _count(counts, "inputTokens"), _count(counts, "outputTokens")
    elif "input_tokens" in counts or "cache_read_input_tokens" in counts or "cache_creation_input_tokens" in counts:
        read, written = _count(counts, "cache_read_input_tokens"), _count(counts, "cache_creation_input_tokens")
        for_an_hour = _count(_mapping(counts, "cache_creation"), "ephemeral_1h_input_tokens")
        uncached, output = _count(counts, "input_tokens"), _count(counts, "output_tokens")
    else:
        return None
    return Usage(uncached, read, written, min(for_an_hour, written), output)


def _iterated(counts: dict[str, Any], parts: list[dict[str, Any]]) -> bool:
    steps = _mappings(counts.get("iterations"))
    server_calls = _mapping(counts, "server_tool_use") or _mapping(counts, "serverToolUsage")
    return (
        len(steps) > 1 or any(server_calls.values()) or any(part.get("type") in _SERVER_WORK for part in steps + parts)
    )


def _count(counts: dict[str, Any], key: str) -> int:
    count = counts.get(key, 0)
    if isinstance(count, str) and count.isdecimal():  # some loggers write every number as text
        count = float(count)
    return int(count) if isinstance(count, int | float) and 0 < count < _MOST_TOKENS else 0


def _mapping(parent: dict[str, Any], key: str) -> dict[str, Any]:
    child = parent.get(key)
    return child if isinstance(child, dict) else {}


def _mappings(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
