"""Amazon Bedrock: Converse, and InvokeModel, which wraps the Messages API in AWS's framing and errors."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ...jsonio import Body, dumps, loads, slice_text, thaw
from ...model import Usage
from ..terms import Answer, Refusal, RequestOptions, Response, Speech, json_response
from . import messages
from .common import Api, aws_events, dig, json_text, listed_tools, parameters, pieces, require_messages

_ERROR_TYPES = {404: "ResourceNotFoundException", 500: "InternalServerException", 503: "ServiceUnavailableException"}


class _Inference(Struct, rename="camel"):
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop_sequences: list[str] | None = None


class _ToolConfig(Struct, rename="camel"):
    tool_choice: dict[Literal["auto", "any", "tool"], dict[str, str]] | None = None


class _Parameters(Struct, rename="camel"):
    inference_config: _Inference | None = None
    tool_config: _ToolConfig | None = None
    additional_model_request_fields: dict[str, Any] | None = None
    output_config: dict[str, Any] | None = None


def _options(body: Body) -> RequestOptions:
    given = parameters(body, _Parameters)
    require_messages(body)
    choice = (given.tool_config and given.tool_config.tool_choice) or {}
    schema = dig(given.output_config, "textFormat", "structure", "jsonSchema", "schema")
    try:
        output_schema = loads(schema) if isinstance(schema, str) else None
    except ValueError:
        raise Refusal("outputConfig.textFormat: the schema is not valid JSON") from None
    return RequestOptions(
        tool_use="any" if choice.keys() & {"any", "tool"} else "auto",
        forced_tool=dig(choice, "tool", "name"),
        output_schema=output_schema,
    )


def to_be_counted(body: Body) -> tuple[str, Body]:
    """The operation that a CountTokens request asks about, and the body that it would be sent."""
    if isinstance(converse := dig(body, "input", "converse"), dict):
        return "converse", slice_text(dumps(thaw(converse)))
    with suppress(TypeError, ValueError):
        return "invoke", slice_text(b64decode(dig(body, "input", "invokeModel", "body")))
    raise Refusal("input: either converse or invokeModel, with a JSON body in base64, is required")


def _metadata(usage: Usage) -> dict[str, Any]:
    written = {"1h": usage.cache_write_1h, "5m": usage.cache_write - usage.cache_write_1h}
    counts = {
        "inputTokens": usage.input,
        "outputTokens": usage.output,
        "totalTokens": usage.prompt + usage.output,
        "cacheReadInputTokens": usage.cache_read,
        "cacheWriteInputTokens": usage.cache_write,
        "cacheDetails": [{"ttl": ttl, "inputTokens": tokens} for ttl, tokens in written.items() if tokens],
    }
    return {"usage": counts, "metrics": {"latencyMs": 0}}


def _stop_reason(speech: Speech) -> str:
    return "content_filtered" if speech.stop_reason == "refusal" else speech.stop_reason


def _whole(answer: Answer) -> Response:
    speech = answer.speech
    blocks: list[dict[str, Any]] = []
    if speech.thought:
        reasoning = {"text": speech.thought.text, "signature": speech.thought.signature}
        blocks.append({"reasoningContent": {"reasoningText": reasoning}})
    if speech.text:
        blocks.append({"text": speech.text})
    blocks += [{"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}} for call in speech.calls]
    output = {"message": {"role": "assistant", "content": blocks}}
    return json_response({"output": output, "stopReason": _stop_reason(speech)} | _metadata(answer.usage))


def _events(answer: Answer) -> Iterator[tuple[str, object]]:
    speech = answer.speech
    # Each block as its start, which only a tool call has, and its deltas.
    blocks: list[tuple[object, list[object]]] = []
    if speech.thought:
        fields = [*({"text": piece} for piece in pieces(speech.thought.text)), {"signature": speech.thought.signature}]
        blocks.append((None, [{"reasoningContent": field} for field in fields]))
    if speech.text:
        blocks.append((None, [{"text": piece} for piece in pieces(speech.text)]))
    for call in speech.calls:
        named = {"toolUse": {"toolUseId": call.id, "name": call.name}}
        blocks.append((named, [{"toolUse": {"input": piece}} for piece in pieces(json_text(call.arguments))]))

    yield "messageStart", {"role": "assistant"}
    for index, (start, deltas) in enumerate(blocks):
        if start:
            yield "contentBlockStart", {"contentBlockIndex": index, "start": start}
        yield from (("contentBlockDelta", {"contentBlockIndex": index, "delta": delta}) for delta in deltas)
        yield "contentBlockStop", {"contentBlockIndex": index}
    yield "messageStop", {"stopReason": _stop_reason(speech)}
    yield "metadata", _metadata(answer.usage)


def _error(refusal: Refusal) -> Response:
    kind = _ERROR_TYPES.get(refusal.status, "ValidationException")
    return json_response({"message": refusal.message}, refusal.status, ("x-amzn-errortype", kind))


def _invoked(answer: Answer) -> Response:
    """LangChain takes its usage from these headers, and not from the body."""
    usage = answer.usage
    counts = {
        "input-token-count": usage.input,
        "output-token-count": usage.output,
        "cache-read-input-token-count": usage.cache_read,
        "cache-write-input-token-count": usage.cache_write,
        "invocation-latency": 0,
    }
    headers = tuple((f"x-amzn-bedrock-{name}", str(count)) for name, count in counts.items())
    return replace(messages.MESSAGES.whole(answer), headers=headers)


def _invoked_stream(answer: Answer) -> Response:
    usage, events = answer.usage, list(messages.events(answer))
    events[-1]["amazon-bedrock-invocationMetrics"] = {
        "inputTokenCount": usage.input,
        "outputTokenCount": usage.output,
        "cacheReadInputTokenCount": usage.cache_read,
        "cacheWriteInputTokenCount": usage.cache_write,
        "invocationLatency": 0,
        "firstByteLatency": 0,
    }
    return aws_events(("chunk", {"bytes": b64encode(dumps(event)).decode()}) for event in events)


CONVERSE = Api(
    options=_options,
    tools=listed_tools(lambda tool: dig(tool, "toolSpec", "inputSchema", "json")),
    whole=_whole,
    stream=lambda answer: aws_events(_events(answer)),
    error=_error,
    overload=Refusal("Bedrock is unable to process your request.", 503),
    too_long=lambda *_: _error(Refusal("Input is too long for requested model.")),
    request_id="x-amzn-requestid",
)
INVOKE_MODEL = replace(
    CONVERSE,
    options=messages.options,
    tools=messages.MESSAGES.tools,
    whole=_invoked,
    stream=_invoked_stream,
)
