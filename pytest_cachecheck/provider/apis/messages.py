"""Anthropic's Messages API, as the Claude API and Vertex speak it."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ...jsonio import Body, dumps
from ...model import Usage
from ..terms import Answer, Refusal, RequestOptions, Response, Speech, json_response
from .common import Api, dig, json_text, listed_tools, parameters, pieces, require_messages, server_sent

_ERROR_TYPES = {404: "not_found_error", 413: "request_too_large", 500: "api_error", 529: "overloaded_error"}
_REFUSED = {"type": "refusal", "category": None, "explanation": None}


class _ToolChoice(Struct):
    type: Literal["auto", "any", "tool", "none"] = "auto"
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class _Thinking(Struct):
    type: str
    budget_tokens: int | None = None


class _Diagnostics(Struct):
    previous_message_id: str | None = None


class _Thread(Struct):
    type: Literal["create", "continue"]
    previous_message_id: str | None = None


class _Parameters(Struct):
    model: str = ""
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    stream: bool | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    metadata: dict[str, Any] | None = None
    tool_choice: _ToolChoice | None = None
    thinking: _Thinking | None = None
    output_config: dict[str, Any] | None = None
    compaction: dict[str, Any] | None = None
    diagnostics: _Diagnostics | None = None
    thread: _Thread | None = None


def options(body: Body) -> RequestOptions:
    given = parameters(body, _Parameters)
    choice, thread = given.tool_choice or _ToolChoice(), given.thread
    if thread and thread.type == "continue":
        _check_continuation(thread, body)
    else:
        require_messages(body)
    if given.compaction is not None and body.get("context_management") is not None:
        raise Refusal("compaction: cannot be combined with context_management")
    return RequestOptions(
        model=given.model,
        stream=bool(given.stream),
        tool_use="any" if choice.type == "tool" else choice.type,
        forced_tool=choice.name,
        parallel=not choice.disable_parallel_tool_use,
        output_schema=dig(given.output_config, "format", "schema"),
        thread=thread.type if thread else None,
        continues=thread.previous_message_id if thread and thread.type == "continue" else None,
        resumes=bool(body.get("resumption") or body.get("fallback_credit_token")),
        compacts=given.compaction is not None,
        diagnostics=given.diagnostics is not None,
        compare_with=given.diagnostics.previous_message_id if given.diagnostics else None,
    )


def _check_continuation(thread: _Thread, body: Body) -> None:
    if thread.previous_message_id is None:
        raise Refusal("thread.previous_message_id: Field required")
    if body.get("messages") != []:  # with none, the thread resumes a paused turn
        require_messages(body)
    for field in ("system", "tools"):
        if body.get(field) is not None:
            raise Refusal(f"{field}: cannot be sent again when continuing a thread")


def content(speech: Speech) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    if speech.summary:
        blocks.append({"type": "compaction", "content": speech.summary.text, "signature": speech.summary.signature})
    if speech.thought:
        blocks.append({"type": "thinking", "thinking": speech.thought.text, "signature": speech.thought.signature})
    if speech.text:
        blocks.append({"type": "text", "text": speech.text})
    blocks += [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in speech.calls]
    return blocks


def _message(answer: Answer) -> dict[str, Any]:
    return {
        "id": answer.id,
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": content(answer.speech),
        "stop_reason": answer.speech.stop_reason,
        "stop_sequence": None,
        "stop_details": _REFUSED if answer.speech.stopped == "refusal" else None,
        "diagnostics": answer.cache_miss_reason and {"cache_miss_reason": answer.cache_miss_reason},
        "usage": _usage(answer),
    }


def _usage(answer: Answer) -> dict[str, Any]:
    """A compaction is counted only among the iterations."""
    counts = usage_fields(answer.usage)
    return (
        usage_fields(Usage()) | {"iterations": [{"type": "compaction"} | counts]} if answer.speech.summary else counts
    )


def usage_fields(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.input,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation": {
            "ephemeral_5m_input_tokens": usage.cache_write - usage.cache_write_1h,
            "ephemeral_1h_input_tokens": usage.cache_write_1h,
        },
        "output_tokens": usage.output,
    }


def events(answer: Answer) -> Iterator[dict[str, Any]]:
    message = _message(answer)
    opening = {
        "content": [],
        "stop_reason": None,
        "stop_details": None,
        "usage": message["usage"] | {"output_tokens": 1},
    }
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        emptied, deltas = _in_deltas(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {name: message[name] for name in ("stop_reason", "stop_sequence", "stop_details")},
        "usage": {name: count for name, count in message["usage"].items() if name != "cache_creation"},
    }
    yield {"type": "message_stop"}


def _in_deltas(block: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """A block's fields as they are when it starts, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
    if block["type"] == "compaction":
        return {"content": None}, [{"type": "compaction_delta", "content": block["content"]}]
    if block["type"] == "tool_use":
        arguments = pieces(json_text(block["input"]))
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in arguments]
    deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(block["thinking"])]
    return {"thinking": "", "signature": ""}, [*deltas, {"type": "signature_delta", "signature": block["signature"]}]


def _error(refusal: Refusal) -> Response:
    error: dict[str, Any] = {
        "type": _ERROR_TYPES.get(refusal.status, "invalid_request_error"),
        "message": refusal.message,
    }
    if refusal.code:
        error["details"] = {"error_code": refusal.code}
    return json_response({"type": "error", "error": error}, refusal.status)


MESSAGES = Api(
    options=options,
    tools=listed_tools(lambda tool: None if dig(tool, "defer_loading") else dig(tool, "input_schema")),
    whole=lambda answer: json_response(_message(answer)),
    stream=lambda answer: server_sent((event["type"], dumps(event)) for event in events(answer)),
    error=_error,
    overload=Refusal("Overloaded", 529),
    too_long=lambda tokens, most, _: _error(Refusal(f"prompt is too long: {tokens} tokens > {most} maximum")),
    request_id="request-id",
)
