"""The Responses API, as OpenAI speaks it. For Claude, reasoning is spelled as by OpenRouter."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from ...facts import FACTS, openai_version
from ...jsonio import Body, Json, dumps
from ...model import Usage
from ...model.exchange import FAKE_RESPONSE_ID
from ..terms import Answer, Refusal, RequestOptions, Response, json_response
from .chat import CHAT, TOOL_USE
from .common import Api, dig, json_text, parameters, pieces, server_sent


class _ToolChoice(Struct):
    type: str
    name: str | None = None
    mode: str | None = None


class _Parameters(Struct):
    model: str = ""
    instructions: str | None = None
    max_output_tokens: int | None = None
    stream: bool | None = None
    store: bool | None = None
    temperature: float | None = None
    top_p: float | None = None
    previous_response_id: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_options: dict[str, Any] | None = None
    tool_choice: Literal["auto", "required", "none"] | _ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    text: dict[str, Any] | None = None


def _options(body: Body) -> RequestOptions:
    given = parameters(body, _Parameters)
    if not isinstance(body.get("input", []), str | list):
        raise Refusal("input: Input should be a string or a list")
    if not any(map(body.get, ("input", "previous_response_id", "prompt", "conversation"))):
        raise Refusal("input: Field required")
    choice: object = given.tool_choice
    forced = None
    if isinstance(choice, _ToolChoice):
        choice, forced = ("required", choice.name) if choice.name else (choice.mode, None)
    return RequestOptions(
        model=given.model,
        stream=bool(given.stream),
        tool_use=TOOL_USE.get(choice, "auto"),
        forced_tool=forced,
        parallel=given.parallel_tool_calls is not False,
        output_schema=dig(given.text, "format", "schema"),
        stores=given.store is not False,
        follows=given.previous_response_id,
    )


def _input_schema(tool: object) -> object:
    return (dig(tool, "parameters") or {}) if dig(tool, "type") == "function" else None


def _usage(usage: Usage) -> Json:
    short, long = FACTS.openai.ttl_seconds
    lifetimes = {short: usage.cache_write - usage.cache_write_1h, long: usage.cache_write_1h}
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {
            "cached_tokens": usage.cache_read,
            "cache_write_tokens": usage.cache_write,
            "cache_write_tokens_details": {f"ttl_{ttl}_tokens": tokens for ttl, tokens in lifetimes.items()},
        },
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.prompt + usage.output,
    }


def _output(answer: Answer) -> Iterator[Json]:
    speech, serial = answer.speech, answer.id.removeprefix("resp_")
    if thought := speech.thought:
        reasoning: Json = {"type": "reasoning", "id": f"rs_{serial}", "summary": []}
        if openai_version(answer.model):
            yield reasoning | {"encrypted_content": thought.signature}
        else:
            content = [{"type": "reasoning_text", "text": thought.text}]
            yield reasoning | {"content": content, "signature": thought.signature}
    if speech.text:
        part = {"type": "output_text", "text": speech.text, "annotations": [], "logprobs": []}
        yield {"type": "message", "id": f"msg_{serial}", "status": "completed", "role": "assistant", "content": [part]}
    for number, call in enumerate(speech.calls):
        item = {"type": "function_call", "id": f"fc_{serial}_{number}", "status": "completed"}
        yield item | {"call_id": call.id, "name": call.name, "arguments": json_text(call.arguments)}


def _response(answer: Answer) -> Json:
    return {
        "id": answer.id,
        "object": "response",
        "created_at": int(answer.time),
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "model": answer.model,
        "output": list(_output(answer)),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _usage(answer.usage),
    }


def _item_events(item: Json, index: int) -> Iterator[tuple[str, Json]]:
    at, place = {"output_index": index}, {"output_index": index, "item_id": item["id"]}
    if item["type"] == "message":
        part, place = item["content"][0], place | {"content_index": 0}
        yield "output_item.added", at | {"item": item | {"status": "in_progress", "content": []}}
        yield "content_part.added", place | {"part": part | {"text": ""}}
        yield from (("output_text.delta", place | {"delta": it, "logprobs": []}) for it in pieces(part["text"]))
        yield "output_text.done", place | {"text": part["text"], "logprobs": []}
        yield "content_part.done", place | {"part": part}
    elif item["type"] == "function_call":
        yield "output_item.added", at | {"item": item | {"status": "in_progress", "arguments": ""}}
        yield from (("function_call_arguments.delta", place | {"delta": it}) for it in pieces(item["arguments"]))
        yield "function_call_arguments.done", place | {"name": item["name"], "arguments": item["arguments"]}
    else:
        yield "output_item.added", at | {"item": item}
    yield "output_item.done", at | {"item": item}


def _stream(answer: Answer) -> Response:
    response = _response(answer)
    begun: Json = {"response": response | {"status": "in_progress", "output": [], "usage": None}}
    events = [("created", begun), ("in_progress", begun)]
    events += (event for index, item in enumerate(response["output"]) for event in _item_events(item, index))
    events.append(("completed", {"response": response}))
    return server_sent(
        (f"response.{name}", dumps({"type": f"response.{name}", "sequence_number": number} | fields))
        for number, (name, fields) in enumerate(events)
    )


RESPONSES = Api(
    options=_options,
    input_schema=_input_schema,
    whole=lambda answer: json_response(_response(answer)),
    stream=_stream,
    error=CHAT.error,
    request_id=CHAT.request_id,
    answer_id=FAKE_RESPONSE_ID,
)
