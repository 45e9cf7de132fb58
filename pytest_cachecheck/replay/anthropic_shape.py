"""A recorded request as a builder takes it: Anthropic-shaped, whatever its dialect, and with no markers."""

from base64 import b64decode
from itertools import groupby, takewhile
from typing import Any, TypeAlias

from ..dialects import strip_markers
from ..jsonio import Body, dumps, loads, thaw
from ..model import Route

Json: TypeAlias = dict[str, Any]

_MAX_TOKENS = 4096
"""Only the Messages API demands a limit. It is no part of any cache key."""
_SYSTEM_ROLES = ("system", "developer")


def anthropic_shape(body: Body, url: str, route: Route) -> Json | None:
    """None if the request holds something that has no Anthropic form."""
    plain = strip_markers(thaw(body), url)
    try:
        translate = {"converse": _from_converse, "chat": _from_chat}.get(route.dialect)
        request = translate(plain) if translate else plain
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    # Bedrock and Vertex name the model in the URL.
    return {"model": route.model, "max_tokens": _MAX_TOKENS, **request}


def _present(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None and value != []}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _media(kind: str, media_type: str, data: str) -> Json:
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}


def _from_converse(body: Json) -> Json:
    tools = body.get("toolConfig") or {}
    choice = next(iter(tools.get("toolChoice", {}).items()), None)
    return _present(
        max_tokens=body.get("inferenceConfig", {}).get("maxTokens"),
        system=[_converse_block(block) for block in body.get("system", [])],
        tools=[_converse_tool(tool["toolSpec"]) for tool in tools.get("tools", [])],
        tool_choice=choice and {"type": choice[0], **choice[1]},
        **body.get("additionalModelRequestFields") or {},
    ) | {
        "messages": [
            {"role": message["role"], "content": [_converse_block(block) for block in message["content"]]}
            for message in body["messages"]
        ]
    }


def _converse_tool(spec: Json) -> Json:
    return _present(name=spec["name"], description=spec.get("description"), input_schema=spec["inputSchema"]["json"])


def _converse_block(block: Json) -> Json:
    match block:
        case {"text": str(text)}:
            return _text(text)
        case {"json": value}:
            return _text(dumps(value).decode())
        case {"image": {"format": format, "source": {"bytes": data}}}:
            return _media("image", f"image/{format}", data)
        case {"document": {"format": "pdf", "name": name, "source": {"bytes": data}}}:
            return _media("document", "application/pdf", data) | {"title": name}
        case {"document": {"format": "txt" | "md" | "csv" | "html", "name": name, "source": {"bytes": data}}}:
            source = {"type": "text", "media_type": "text/plain", "data": b64decode(data).decode()}
            return {"type": "document", "source": source, "title": name}
        case {"toolUse": {"toolUseId": id, "name": name, "input": arguments}}:
            return {"type": "tool_use", "id": id, "name": name, "input": arguments}
        case {"toolResult": {"toolUseId": id, "content": content} as result}:
            parts = [_converse_block(part) for part in content]
            failed = result.get("status") == "error" or None
            return _present(type="tool_result", tool_use_id=id, content=parts, is_error=failed)
        case {"reasoningContent": {"reasoningText": {"text": text} as reasoning}}:
            return _present(type="thinking", thinking=text, signature=reasoning.get("signature"))
        case {"reasoningContent": {"redactedContent": data}}:
            return {"type": "redacted_thinking", "data": data}
    raise ValueError("no Anthropic form")


def _from_chat(body: Json) -> Json:
    system = list(takewhile(lambda message: message["role"] in _SYSTEM_ROLES, body["messages"]))
    messages: list[Json] = []
    for are_results, run in groupby(body["messages"][len(system) :], lambda message: message["role"] == "tool"):
        if are_results:
            messages.append({"role": "user", "content": [_chat_result(message) for message in run]})
        else:
            messages += map(_chat_message, run)
    return _present(
        max_tokens=body.get("max_tokens", body.get("max_completion_tokens")),
        system=[block for message in system for block in _chat_blocks(message["content"])],
        tools=[_chat_tool(tool["function"]) for tool in body.get("tools") or []],
        tool_choice=_chat_choice(body.get("tool_choice")),
        thinking=body.get("thinking"),
    ) | {"messages": messages}


def _chat_tool(function: Json) -> Json:
    schema = function.get("parameters", {"type": "object"})
    return _present(name=function["name"], description=function.get("description"), input_schema=schema)


def _chat_choice(choice: str | Json | None) -> Json | None:
    if isinstance(choice, dict):
        return {"type": "tool", "name": choice["function"]["name"]}
    return {"type": "any" if choice == "required" else choice} if choice else None


def _chat_result(message: Json) -> Json:
    return _present(type="tool_result", tool_use_id=message["tool_call_id"], content=_chat_blocks(message["content"]))


def _chat_message(message: Json) -> Json:
    calls = [
        {
            "type": "tool_use",
            "id": call["id"],
            "name": call["function"]["name"],
            "input": loads(call["function"]["arguments"] or "{}"),
        }
        for call in message.get("tool_calls") or []
    ]
    role = "system" if message["role"] in _SYSTEM_ROLES else message["role"]
    thinking = message.get("thinking_blocks") or []  # LiteLLM's, already in the Anthropic shape
    return {"role": role, "content": [*thinking, *_chat_blocks(message.get("content")), *calls]}


def _chat_blocks(content: str | list[Json] | None) -> list[Json]:
    return [_text(content)] if content and isinstance(content, str) else [_chat_part(part) for part in content or []]


def _chat_part(part: Any) -> Json:
    match part:
        case {"type": "text", "text": text}:
            return _text(text)
        case {"type": "image_url", "image_url": {"url": url}}:
            return _media_at("image", url)
        case {"type": "file", "file": {"file_data": url}}:
            return _media_at("document", url)
    raise ValueError("no Anthropic form")


def _media_at(kind: str, url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": kind, "source": {"type": "url", "url": url}}
    media_type, data = url.removeprefix("data:").split(";base64,", 1)
    return _media(kind, media_type, data)
