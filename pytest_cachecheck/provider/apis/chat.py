"""OpenAI-style chat, as OpenAI and gateways to Claude speak it. Claude's reasoning is spelled as by OpenRouter."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from ...facts import openai_version
from ...jsonio import Body, dumps
from ...model import Usage
from ..terms import Answer, Refusal, RequestOptions, Response, ToolCall, json_response
from .common import Api, dig, json_text, listed_tools, parameters, pieces, require_messages, server_sent

_FINISH_REASONS = {"tool_use": "tool_calls", "end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}
TOOL_USE: dict[object, Literal["auto", "any", "none"]] = {"none": "none", "required": "any"}


class _Function(Struct):
    name: str


class _ToolChoice(Struct):
    function: _Function | None = None


class _Parameters(Struct):
    model: str = ""
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    stream: bool | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop: str | list[str] | None = None
    tool_choice: Literal["auto", "required", "none"] | _ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None


def _options(body: Body) -> RequestOptions:
    given = parameters(body, _Parameters)
    require_messages(body)
    choice, forced = given.tool_choice, None
    if isinstance(choice, _ToolChoice):
        choice, forced = ("required", choice.function.name) if choice.function else ("auto", None)
    return RequestOptions(
        model=given.model,
        stream=bool(given.stream),
        tool_use=TOOL_USE.get(choice, "auto"),
        forced_tool=forced,
        parallel=given.parallel_tool_calls is not False,
        output_schema=dig(given.response_format, "json_schema", "schema"),
    )


def _input_schema(tool: object) -> object:
    return dig(tool, "function") and (dig(tool, "function", "parameters") or {})


def _envelope(answer: Answer, kind: str, choice: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": answer.id,
        "object": kind,
        "created": int(answer.time),
        "model": answer.model,
        **({} if openai_version(answer.model) else {"provider": "Anthropic"}),
        "choices": [{"index": 0, "finish_reason": None} | choice],
    }


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.output,
        "total_tokens": usage.prompt + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
    }


def _reasoning(answer: Answer) -> dict[str, Any]:
    if not answer.speech.thought or openai_version(answer.model):  # OpenAI's chat shows none
        return {}
    text, signature = answer.speech.thought.text, answer.speech.thought.signature
    detail = {"type": "reasoning.text", "text": text, "signature": signature, "format": "anthropic-claude-v1"}
    return {"reasoning": text, "reasoning_details": [detail | {"index": 0}]}


def _tool_call(call: ToolCall, arguments: str) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _whole(answer: Answer) -> Response:
    speech = answer.speech
    message = {"role": "assistant", "content": speech.text or None} | _reasoning(answer)
    if speech.calls:
        message["tool_calls"] = [_tool_call(call, json_text(call.arguments)) for call in speech.calls]
    choice = {"message": message, "finish_reason": _FINISH_REASONS[speech.stop_reason]}
    return json_response(_envelope(answer, "chat.completion", choice) | {"usage": _usage(answer.usage)})


def _deltas(answer: Answer) -> Iterator[dict[str, Any]]:
    speech = answer.speech
    yield {"role": "assistant"} | _reasoning(answer)
    if speech.text:
        yield from ({"content": piece} for piece in pieces(speech.text))
    for index, call in enumerate(speech.calls):
        yield {"tool_calls": [{"index": index} | _tool_call(call, "")]}
        for piece in pieces(json_text(call.arguments)):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _stream(answer: Answer) -> Response:
    choices: list[dict[str, Any]] = [{"delta": delta} for delta in _deltas(answer)]
    choices.append({"delta": {}, "finish_reason": _FINISH_REASONS[answer.speech.stop_reason]})
    chunks = [_envelope(answer, "chat.completion.chunk", choice) for choice in choices]
    # On a chunk that has a choice, so that a client that did not ask for usage can still index `choices[0]`.
    chunks[-1]["usage"] = _usage(answer.usage)
    return server_sent((None, data) for data in [*map(dumps, chunks), b"[DONE]"])


def _error(refusal: Refusal) -> Response:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    error = {"message": refusal.message, "type": kind, "param": None, "code": refusal.code or refusal.status}
    return json_response({"error": error}, refusal.status)


def _too_long(tokens: int, most: int, stream: bool) -> Response:
    message = (
        f"This model's maximum context length is {most} tokens. However, your messages resulted in {tokens} tokens. "
        "Please reduce the length of the messages."
    )
    return _error(Refusal(message, code="context_length_exceeded"))


CHAT = Api(
    options=_options,
    tools=listed_tools(_input_schema),
    whole=_whole,
    stream=_stream,
    error=_error,
    overload=Refusal("The server is overloaded. Please try again later.", 503, "server_is_overloaded"),
    too_long=_too_long,
    request_id="x-request-id",
)
