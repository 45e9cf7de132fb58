"""The Responses API, as OpenAI speaks it. For Claude, reasoning is spelled as by OpenRouter."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from ...facts import FACTS, openai_version
from ...jsonio import Body, Json, dumps, objects_in, thaw
from ...model import Prompt, Usage
from ...model.exchange import FAKE_RESPONSE_ID
from ..terms import Answer, Refusal, RequestOptions, Response, Speech, Tool, json_response
from .chat import CHAT, TOOL_USE
from .common import Api, dig, json_text, parameters, pieces, server_sent

_INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}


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
    if not isinstance(items := body.get("input", []), str | list):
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
        compacts=isinstance(items, list) and dig(thaw(items[-1]) if items else None, "type") == "compaction_trigger",
        stores=given.store is not False,
        follows=given.previous_response_id,
    )


def _tools(prompt: Prompt) -> list[Tool]:
    """Codex declares its tools in the input, in `additional_tools` items."""
    declared = [block.value for block in prompt.blocks[: prompt.system_start]]
    for block in prompt.blocks[prompt.system_start :]:
        if block.kind == "additional_tools":
            declared += objects_in(block.value.get("tools"))
    return list(_flattened(objects_in(declared)))


def _flattened(tools: list[Json], namespace: str | None = None) -> Iterator[Tool]:
    for tool in tools:
        kind, name = tool.get("type"), str(tool.get("name"))
        if kind == "namespace":
            yield from _flattened(objects_in(tool.get("tools")), name)
        elif kind == "function":
            yield Tool(name, None if tool.get("defer_loading") else tool.get("parameters") or {}, namespace)
        elif kind == "custom":
            yield Tool(name, None, namespace, takes_text=True)


def compaction(serial: str, summary: str) -> Json:
    return {"type": "compaction", "id": f"cmp_{serial}", "encrypted_content": b64encode(summary.encode()).decode()}


def usage_fields(usage: Usage) -> Json:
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
    if speech.summary:
        yield compaction(serial, speech.summary.text)
    if thought := speech.thought:
        reasoning: Json = {"type": "reasoning", "id": f"rs_{serial}", "summary": []}
        if openai_version(answer.model):
            yield reasoning | {"encrypted_content": thought.signature}
        else:
            content = [{"type": "reasoning_text", "text": thought.text}]
            yield reasoning | {"content": content, "signature": thought.signature}
    if speech.text:
        part = {"type": "output_text", "text": speech.text, "annotations": [], "logprobs": []}
        status = "incomplete" if speech.stopped else "completed"
        yield {"type": "message", "id": f"msg_{serial}", "status": status, "role": "assistant", "content": [part]}
    for number, call in enumerate(speech.calls):
        named = {"status": "completed", "call_id": call.id, "name": call.name}
        named |= {"namespace": call.tool.namespace} if call.tool.namespace else {}
        if call.tool.takes_text:
            yield {"type": "custom_tool_call", "id": f"ctc_{serial}_{number}"} | named | call.arguments
        else:
            yield (
                {"type": "function_call", "id": f"fc_{serial}_{number}"}
                | named
                | {"arguments": json_text(call.arguments)}
            )


def _response(answer: Answer) -> Json:
    stopped = answer.speech.stopped
    return {
        "id": answer.id,
        "object": "response",
        "created_at": int(answer.time),
        "status": "incomplete" if stopped else "completed",
        "error": None,
        "incomplete_details": stopped and {"reason": _INCOMPLETE[stopped]},
        "model": answer.model,
        "output": list(_output(answer)),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": usage_fields(answer.usage),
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
    elif item["type"] == "custom_tool_call":
        yield "output_item.added", at | {"item": item | {"status": "in_progress", "input": ""}}
        yield from (("custom_tool_call_input.delta", place | {"delta": it}) for it in pieces(item["input"]))
        yield "custom_tool_call_input.done", place | {"input": item["input"]}
    else:
        yield "output_item.added", at | {"item": item}
    yield "output_item.done", at | {"item": item}


def _stream(answer: Answer) -> Response:
    response = _response(answer)
    begun: Json = {
        "response": response | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    }
    events = [("created", begun), ("in_progress", begun)]
    events += (event for index, item in enumerate(response["output"]) for event in _item_events(item, index))
    events.append((response["status"], {"response": response}))
    return _numbered((f"response.{name}", fields) for name, fields in events)


def _numbered(events: Iterable[tuple[str, Json]]) -> Response:
    return server_sent(
        (name, dumps({"type": name, "sequence_number": number} | fields))
        for number, (name, fields) in enumerate(events)
    )


def _too_long(tokens: int, most: int, stream: bool) -> Response:
    """A stream has begun by the time that this is known, so it fails within a 200."""
    message = "Your input exceeds the context window of this model. Please adjust your input and try again."
    if not stream:
        return CHAT.error(Refusal(message, code="context_length_exceeded"))
    error = {"code": "context_length_exceeded", "message": message}
    begun = _response(Answer(FAKE_RESPONSE_ID, "", 0, Speech(), Usage())) | {"status": "in_progress", "usage": None}
    return _numbered(
        [
            ("response.created", {"response": begun}),
            ("error", {"error": error | {"type": "invalid_request_error", "param": "input"}}),
            ("response.failed", {"response": begun | {"status": "failed", "error": error}}),
        ]
    )


RESPONSES = Api(
    options=_options,
    tools=_tools,
    whole=lambda answer: json_response(_response(answer)),
    stream=_stream,
    error=CHAT.error,
    overload=CHAT.overload,
    too_long=_too_long,
    request_id=CHAT.request_id,
    answer_id=FAKE_RESPONSE_ID,
)
