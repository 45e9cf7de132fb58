"""What a response says about the cache, whether it came whole or as a stream."""

from msgspec.structs import replace

from ..dialects import DIALECTS
from ..jsonio import Body, Json, count_at, dumps, object_at, objects_in
from ..model import Reply, Usage
from ..model.exchange import Iteration, service_tier_of
from .bodies import as_bytes, decompressed, from_brotli, load_within_limits
from .counts import read_counts

_SERVER_WORK = ("server_tool_use", "mcp_tool_use", "compaction")
_LONGEST_ERROR = 4096
_ANSWERING = ("message", "fallback_message")
_THINKING = ("thinking", "redacted_thinking")
_REASONING_FIELDS = {"reasoningContent", "reasoning_details", "thinking_blocks"}  # Converse, OpenRouter, LiteLLM
_ANSWER_KEYS = frozenset(("content", "choices", "output", "response"))
# Nearly all of a stream is deltas of text, which need not be decoded.
_WORDS_OF_NEEDED_EVENTS = (b'"usage"', b'_start"', b'"signature"', b'"redactedContent"', b'"reasoning.encrypted"')


def status_code(status: object) -> int | None:
    """From `200`, `"200"` or `"200 OK"`. Browsers and proxies write 0 where no response came."""
    if type(status) is int:
        return status if 100 <= status < 600 or status == 0 else None
    if isinstance(status, str) and (digits := status.partition(" ")[0]).isdecimal() and len(digits) == 3:
        status = int(digits)
    return int(status) if isinstance(status, int | float) and 100 <= status < 600 else None


def read_reply(response: object, request: Body | None = None) -> Reply | None:
    """Read a response: its bytes or text as sent, its decoded JSON, or a list of its decoded events.

    None if the response tells nothing. A stream's content is slow to put together, so that is done only where the
    next request must bring it back intact: for a thread, for thinking, and after the provider's own tools.
    """
    keep_content = request is not None and bool(request.get("thread") or request.get("thinking"))
    reply = _read_reply(response, keep_content)
    return _read_reply(response, True) if reply and reply.iterated and reply.content is None else reply


def _read_reply(response: object, keep_content: bool) -> Reply | None:
    response = decoded_response(response, whole=keep_content)
    parts = None
    if isinstance(response, list):
        events = objects_in(response)
        response, parts = merged_events(events, keep_content), [part for event in events for part in _parts(event)]
    if not isinstance(response, dict):
        return None
    counts, identifier, content = object_at(response, "usage"), response.get("id"), response.get("content")
    counted = read_counts(counts)
    usage = counted.usage
    identifier = identifier if isinstance(identifier, str) else None
    content = content if isinstance(content, list) else None
    if usage is None and identifier is None and not content:
        return None
    upstream, model = response.get("provider"), response.get("model")
    if parts is None:
        parts = [] if _ANSWER_KEYS.isdisjoint(response) else objects_in(content) if content else _parts(response)
    details = counts.get("output_tokens_details")
    thought = (isinstance(details, dict) and count_at(details, "thinking_tokens") > 0) or any(map(_is_thinking, parts))
    tier = service_tier_of(response.get("service_tier")) if counted.service_tier is None else counted.service_tier
    return replace(
        counted,
        iterated=_iterated(counts, parts),
        id=identifier,
        content=content,
        thought=thought,
        upstream=upstream if isinstance(upstream, str) else None,
        iterations=_iterations(counts, usage) if usage and "iterations" in counts else (),
        service_tier=tier,
        model=model if isinstance(model, str) else "",
        miss_reason=_miss_reason(response) if response.get("diagnostics") else "",
    )


def _miss_reason(response: Json) -> str:
    reason = object_at(object_at(response, "diagnostics"), "cache_miss_reason").get("type")
    return reason if isinstance(reason, str) else ""


def error_text(response: object) -> str:
    """The whole response as text, since each gateway wraps the provider's message in fields of its own."""
    if not isinstance(response, (str, bytes)):
        response = dumps(response)
    return decompressed(as_bytes(response))[:_LONGEST_ERROR].decode(errors="replace")


def decoded_response(response: object, *, whole: bool) -> object:
    """The response's JSON, or a stream's events: unless `whole`, only those that tell of the cache."""
    if not isinstance(response, (str, bytes)):
        return response
    decoded = _decoded(decompressed(as_bytes(response)), whole)
    return _decoded(from_brotli(response), whole) if decoded == [] and isinstance(response, bytes) else decoded


def _decoded(body: bytes, keep_content: bool) -> object:
    try:
        if body[:64].lstrip().startswith((b"{", b"[")) or body[:64].isspace():
            return load_within_limits(body)
    except ValueError:
        pass
    from .streams import events_in

    return list(events_in(body, keep=() if keep_content else _WORDS_OF_NEEDED_EVENTS))


def merged_events(events: list[Json], keep_content: bool) -> Json:
    """A stream as one response. Counts are cumulative, so later ones replace earlier ones."""
    counts: Json = {}
    merged: Json = {"usage": counts}
    for event in events:
        # Messages opens with a `message` and Responses ends with a `response`.
        # boto3 hands over Converse's last event under `metadata`.
        event = object_at(event, "message") or object_at(event, "response") or object_at(event, "metadata") or event
        counts.update((key, count) for key, count in object_at(event, "usage").items() if count is not None)
        merged.update({key: merged.get(key) or event.get(key) for key in ("id", "provider", "model", "diagnostics")})
        merged["service_tier"] = event.get("service_tier") or merged.get("service_tier")
    if keep_content:
        from .streams import assemble_content

        merged["content"] = assemble_content(events)
    return merged


def _parts(answer: Json) -> list[Json]:
    for dialect in DIALECTS:
        if (parts := dialect.answer_parts(answer)) is not None:
            return parts
    return []


def _is_server_work(part: Json) -> bool:
    return part.get("type") in _SERVER_WORK


def _is_thinking(part: Json) -> bool:
    has_reasoning = not _REASONING_FIELDS.isdisjoint(part) and any(map(part.get, _REASONING_FIELDS))
    return has_reasoning or part.get("type") in _THINKING


def _iterations(counts: Json, total: Usage) -> tuple[Iteration, ...]:
    """Nothing if the request's own model ran just once, so that `total` is the whole bill."""
    listed = objects_in(counts["iterations"])
    kinds = [step.get("type") for step in listed]
    if kinds == ["message"]:
        return ()
    steps = []
    for kind, step in zip(kinds, listed, strict=True):
        # The user's prices for the request's model go by the request's name for it.
        is_own_model = kind == "message" and "fallback_message" not in kinds
        if usage := read_counts(step).usage:
            steps.append(Iteration(usage, "" if is_own_model else str(step.get("model") or ""), kind not in _ANSWERING))
    if steps and total.prompt and all(step.aside for step in steps):
        steps.append(Iteration(total))
    return tuple(steps)


def _iterated(counts: Json, parts: list[Json]) -> bool:
    steps = objects_in(counts["iterations"]) if "iterations" in counts else []
    server_calls = counts.get("server_tool_use") or counts.get("serverToolUsage")
    if len(steps) > 1 or (isinstance(server_calls, dict) and any(server_calls.values())):
        return True
    return any(map(_is_server_work, steps + parts))
