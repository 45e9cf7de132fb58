"""OpenTelemetry's GenAI spans. They hold usage, and at most a retelling of the messages without their markers."""

from collections.abc import Iterator
from typing import Any

from ..jsonio import Json, count_at, object_at, objects_in, thaw
from .entries import Layout
from .paths import at

# Today's convention first; then its earlier spellings, OpenInference's and Claude Code's.
_MODEL = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "model")
_PROMPT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_UNCACHED = ("input_tokens",)
_OUTPUT = (
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
    "output_tokens",
)
_READ = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "gen_ai.usage.details.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "cache_read_tokens",
)
_WRITTEN = (
    "gen_ai.usage.cache_write.input_tokens",
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "gen_ai.usage.details.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
    "cache_creation_tokens",
)
_FOR_AN_HOUR = ("anthropic.usage.cache_creation.ephemeral_1h_input_tokens",)
# The span of an agent or a workflow adds up the calls under it.
_OTHER_OPERATIONS = ("invoke_agent", "create_agent", "invoke_workflow", "execute_tool", "embeddings", "retrieval")

_SPAN_KEYS = ("context", "traceId", "traceID", "trace_id", "SpanContext", "timeUnixNano", "resource")
_started = at("start_time", "startTimeUnixNano", "startTime", "StartTime", "timestamp")


def _attributes(holder: Json) -> Json:
    """As a mapping. OTLP, Jaeger and Go's exporter list them; Zipkin and Jaeger call them tags."""
    found = holder.get("attributes") or holder.get("tags") or holder.get("Attributes")
    if isinstance(found, dict):
        return found
    pairs = ((it.get("key", it.get("Key")), it.get("value", it.get("Value"))) for it in objects_in(thaw(found)))
    return {key: _untyped(value) for key, value in pairs if isinstance(key, str)}


def _untyped(value: object) -> object:
    return value.get("Value", next(iter(value.values()), None)) if isinstance(value, dict) else value


def _first(attributes: Json, names: tuple[str, ...]) -> Any:
    return next(filter(None, map(attributes.get, names)), None)


def _count(attributes: Json, names: tuple[str, ...]) -> int:
    for name in names:
        if name in attributes:
            return count_at(attributes, name)
    return 0


def _is_model_call(span: Json) -> bool:
    attributes = _attributes(span)
    return (
        attributes.get("gen_ai.operation.name") not in _OTHER_OPERATIONS
        and attributes.get("openinference.span.kind") in (None, "LLM")
        and not attributes.keys().isdisjoint(_PROMPT + _UNCACHED)
        and _first(attributes, _MODEL) is not None
    )


def _response(span: Json) -> Json:
    attributes = _attributes(span)
    prompt, read, written = (_count(attributes, names) for names in (_PROMPT, _READ, _WRITTEN))
    # By the convention the input includes what was cached. Where it is too small for that, it plainly does not.
    uncached = prompt - read - written if prompt >= read + written else prompt
    usage = {
        "input_tokens": uncached or _count(attributes, _UNCACHED),
        "output_tokens": _count(attributes, _OUTPUT),
    }
    cached = {
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "cache_creation": {"ephemeral_1h_input_tokens": _count(attributes, _FOR_AN_HOUR)},
    }
    counts_cache = not attributes.keys().isdisjoint(_READ + _WRITTEN)
    return {
        "id": _first(attributes, ("gen_ai.response.id", "request_id")),
        "usage": usage | cached if counts_cache else usage,
    }


SPAN = Layout(
    known_by=("attributes", "tags", "Attributes"),
    # A service's own entry may have tags and a trace id beside its usage or its request.
    fits=lambda entry: not entry.keys().isdisjoint(_SPAN_KEYS) and "model" not in entry,
    is_call=_is_model_call,
    among_others=True,
    repeats=True,  # an SDK and an instrumentation around it may each write a span
    url=lambda span: _attributes(span).get("url.full"),
    session=lambda span: _first(_attributes(span), ("gen_ai.conversation.id", "session.id")),
    status=lambda span: _attributes(span).get("http.response.status_code"),
    response=_response,
    model=lambda span: _first(_attributes(span), _MODEL),
    started=_started,
    wait=lambda span: _attributes(span).get("gen_ai.response.time_to_first_chunk"),
    logged=at("timeUnixNano"),
)


def exported_spans(export: Json) -> Iterator[Json]:
    """The spans or log records in OTLP's JSON or in a Jaeger trace, each with its attributes as a mapping."""
    for signal, key in (("Spans", "spans"), ("Logs", "logRecords")):
        for group in objects_in(thaw(export.get(f"resource{signal}"))):
            for scope in objects_in(group.get(f"scope{signal}")):
                yield from _with_resource(scope.get(key), object_at(group, "resource"))
    if "traceID" in export:
        yield from _with_resource(thaw(export.get("spans")), {})


def _with_resource(spans: object, resource: Json) -> Iterator[Json]:
    resource = {"attributes": _attributes(resource)}
    for span in objects_in(spans):
        yield span | {"attributes": _attributes(span), "resource": resource}
