"""OpenTelemetry's GenAI spans and Langfuse's observations.

They hold usage, and at most a retelling of the messages without their markers.
"""

from collections.abc import Iterator
from sys import intern

from msgspec import Raw

from ..jsonio import Json, count_at, first_at, object_at, objects_in, thaw
from ..model.exchange import Span
from .counts import read_counts
from .entries import Layout
from .paths import at, opened
from .spellings import INPUT_NAMES, UNCACHED_IN_A_SPAN
from .times import parse_time

# Today's convention first; then OpenInference's, Langfuse's, and that of Claude Code and Codex.
_MODEL = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "langfuse.observation.model.name", "model")
_SESSION = ("gen_ai.conversation.id", "session.id", "conversation.id")
_REQUEST_IDS = ("request_id", "anthropic.request.id", "aws.request_id", "litellm.call_id")
_COST = ("cost_usd", "gen_ai.cost.total_cost", "litellm.cost.total", "operation.cost", "llm.cost.total")
_TIER = (
    "openai.response.service_tier",
    "gen_ai.openai.response.service_tier",
    "openai.request.service_tier",
    "gen_ai.openai.request.service_tier",
    "service_tier",
)
_LANGFUSE_USAGE, _COMPACTION = "langfuse.observation.usage_details", "anthropic.usage.compaction."
_LITELLM_USAGE, _VERCEL_METADATA = "metadata.usage_object", "ai.response.providerMetadata"
_HOLDERS = {_LANGFUSE_USAGE, _LITELLM_USAGE, _VERCEL_METADATA, "output.value"}
_GEN_AI_INPUT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens")
# The span of an agent or a workflow adds up the calls under it.
_OTHER_OPERATIONS = ("invoke_agent", "create_agent", "invoke_workflow", "execute_tool", "embeddings", "retrieval")

_SPAN_KEYS = ("context", "traceId", "traceID", "trace_id", "SpanContext", "timeUnixNano", "resource")
_started = at("start_time", "startTimeUnixNano", "startTime", "StartTime", "timestamp")
_ended = at("end_time", "endTimeUnixNano", "endTime", "EndTime")
_name = at("name", "operationName", "Name")
_trace_id = at("traceId", "context.trace_id", "traceID", "trace_id", "SpanContext.TraceID")
_span_id = at("spanId", "context.span_id", "spanID", "span_id", "SpanContext.SpanID", "id")
_usage_in_output = at("usage", "llm_output.usage", "llm_output.token_usage")
_id_in_output = at("id", "llm_output.id")
_usage_in_metadata = at("anthropic.usage")


def _attributes(holder: Json) -> Json:
    """The attributes as a mapping. OTLP, Jaeger and Go's exporter list them; Zipkin and Jaeger call them tags."""
    found = holder.get("attributes") or holder.get("tags") or holder.get("Attributes")
    if isinstance(found, dict):
        return found
    attributes = {}
    for pair in _objects_in(found):
        key, value = (pair["key"], pair.get("value")) if "key" in pair else (pair.get("Key"), pair.get("Value"))
        if type(value) is dict:  # OTLP names the type by the only key
            value = value["Value"] if "Value" in value else next(iter(value.values()), None)
        if type(key) is str:
            attributes[key] = value
    return attributes


def _objects_in(items: object) -> list[Json]:
    """The objects in a list that is sliced or plain. Unlike `thaw`, this copies nothing."""
    is_sliced = isinstance(items, list) and items and type(items[0]) is Raw
    return objects_in(thaw(items) if is_sliced else items)


def _is_model_call(span: Json) -> bool:
    attributes = _attributes(span)
    return (
        (_LANGFUSE_USAGE in attributes or not INPUT_NAMES.isdisjoint(attributes))
        and attributes.get("gen_ai.operation.name") not in _OTHER_OPERATIONS
        and attributes.get("openinference.span.kind") in (None, "LLM")
        and attributes.get("langfuse.observation.type") in (None, "generation")
        and str(attributes.get("litellm.cache_hit")).lower() != "true"  # answered from LiteLLM's own cache
        and first_at(attributes, _MODEL) is not None
    )


def _response(span: Json) -> Json:
    attributes = _attributes(span)
    output = opened(attributes["output.value"]) if "output.value" in attributes else None
    return {
        "id": attributes.get("gen_ai.response.id")
        or (output and _id_in_output(output))
        or attributes.get("request_id"),
        "service_tier": (isinstance(output, dict) and output.get("service_tier")) or first_at(attributes, _TIER),
        "usage": (not attributes.keys().isdisjoint(_HOLDERS) and _whole_usage(attributes, output))
        or _counts(span, attributes),
    }


def _whole_usage(attributes: Json, output: object) -> Json | None:
    """Some libraries keep the usage whole in one attribute. It has the lifetimes, which their own counts leave out."""
    litellms = attributes.get(_LITELLM_USAGE)
    if isinstance(litellms, str):  # as Python prints a dict
        litellms = litellms.replace("'", '"').replace("None", "null").replace("True", "true").replace("False", "false")
    vercels = _usage_in_metadata(attributes.get(_VERCEL_METADATA))
    for usage in map(opened, filter(None, (litellms, vercels, _usage_in_output(output)))):
        if isinstance(usage, dict) and (reply := read_counts(usage)).usage and not reply.omits_cache:
            return usage
    langfuses = opened(attributes.get(_LANGFUSE_USAGE))
    return langfuses if isinstance(langfuses, dict) else None


def _counts(span: Json, attributes: Json) -> Json:
    counts = {key: value for key, value in attributes.items() if "usage" in key or "token_c" in key or "." not in key}
    if _passes_on_bedrocks_input(span, attributes):
        counts[UNCACHED_IN_A_SPAN] = first_at(counts, _GEN_AI_INPUT) or 0
        counts = {key: value for key, value in counts.items() if key not in _GEN_AI_INPUT}
    if counts.get("cache_ttl") == "1h":  # Claude Code's spans have this in place of its events' split
        counts.setdefault("cache_creation_1h_tokens", counts.get("cache_creation_tokens"))
    if _COMPACTION + "input_tokens" in counts:
        step = {key: counts.get(_COMPACTION + key) for key in ("input_tokens", "output_tokens")}
        counts["iterations"] = [step | {"type": "compaction"}]
    return counts


def _passes_on_bedrocks_input(span: Json, attributes: Json) -> bool:
    """botocore's and OpenLLMetry's instrumentations of Bedrock leave the cache out of the input, as Bedrock does.

    Few exporters name the instrumentation, so each is known by what only it writes. OpenLLMetry adds a total, as do
    its spans of LangChain, which are named for a class, and LiteLLM's.
    """
    if attributes.get("rpc.system") == "aws-api":
        return True
    return (
        first_at(attributes, ("gen_ai.provider.name", "gen_ai.system")) in ("aws.bedrock", "AWS")
        and ("gen_ai.usage.total_tokens" in attributes or "llm.usage.total_tokens" in attributes)
        and str(_name(span)).startswith(("chat ", "text_completion ", "bedrock."))
        and not any(key.startswith("litellm.") for key in attributes)
    )


def _ids(span: Json) -> list[object]:
    """An event has the id of the span around it, which is the call's own only by the GenAI convention."""
    attributes, own = _attributes(span), _span_id(span)
    is_calls_own = "body" not in span or "gen_ai.operation.name" in attributes
    return [*map(attributes.get, _REQUEST_IDS), is_calls_own and isinstance(own, str) and own.removeprefix("0x")]


def _span(span: Json) -> Span | None:
    """None for an event. Zipkin and Jaeger give a duration in microseconds."""
    start, end, duration = parse_time(_started(span)), parse_time(_ended(span)), count_at(span, "duration")
    if start is None or not (end or duration):
        return None
    return Span(intern(str(_name(span))), str(_trace_id(span)), start, end or start + duration / 1e6)


SPAN = Layout(
    known_by=("attributes", "tags", "Attributes"),
    # A service's own entry may have tags and a trace id beside its usage or its request.
    fits=lambda entry: not entry.keys().isdisjoint(_SPAN_KEYS) and "model" not in entry,
    is_call=_is_model_call,
    among_others=True,
    repeats=True,  # an SDK and an instrumentation around it may each write a span
    ids=_ids,
    span=_span,
    retells=lambda span: _attributes(span).get("conversation.id"),  # Codex's events, which have no response's id
    url=lambda span: _attributes(span).get("url.full"),
    session=lambda span: first_at(_attributes(span), _SESSION),
    status=lambda span: _attributes(span).get("http.response.status_code"),
    response=_response,
    model=lambda span: first_at(_attributes(span), _MODEL),
    cost=lambda span: first_at(_attributes(span), _COST),
    started=_started,
    wait=lambda span: _attributes(span).get("gen_ai.response.time_to_first_chunk"),
    logged=lambda span: _attributes(span).get("event.timestamp") or span.get("timeUnixNano"),
)

OBSERVED_USAGE = ("usageDetails", "usage_details")
"""Langfuse's API and the exports of its tables spell names in camel case, and its exports to storage in snake case."""
_OTHER_OBSERVATIONS = ("SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
_observed_usage, _observed_session = at(*OBSERVED_USAGE), at("sessionId", "session_id")

LANGFUSE = Layout(
    known_by=OBSERVED_USAGE,
    fits=lambda entry: "type" in entry and ("startTime" in entry or "start_time" in entry),
    is_call=lambda observation: observation["type"] not in _OTHER_OBSERVATIONS and opened(_observed_usage(observation)),
    among_others=True,
    repeats=True,  # a framework's callback and a wrapper of the SDK may each write a generation
    ids=lambda observation: (observation.get("id"),),
    span=_span,
    session=lambda observation: _observed_session(observation) or _trace_id(observation),
    session_may_be_fresh=lambda observation: not _observed_session(observation),
    usage=_observed_usage,
    model=at("model", "providedModelName", "provided_model_name"),
    cost=at("totalCost", "total_cost", "calculatedTotalCost"),
    started=_started,
    responded=at("completionStartTime", "completion_start_time"),
)


def exported_spans(export: Json) -> Iterator[Json]:
    """The spans or log records in OTLP's JSON or in a Jaeger trace, each with its attributes as a mapping."""
    for signal, key in (("Spans", "spans"), ("Logs", "logRecords")):
        for group in _objects_in(export.get(f"resource{signal}")):
            for scope in objects_in(group.get(f"scope{signal}")):
                yield from _with_resource(scope.get(key), object_at(group, "resource"))
    if "traceID" in export:
        yield from _with_resource(thaw(export.get("spans")), {})


def _with_resource(spans: object, resource: Json) -> Iterator[Json]:
    resource = {"attributes": _attributes(resource)}
    for span in objects_in(spans):
        yield span | {"attributes": _attributes(span), "resource": resource}
