"""OpenAI-style chat to the Messages shape, and back. Thinking and markers are spelled as LiteLLM has them."""

import json
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Any, NoReturn

from ..jsonio import Json, loads
from .messages import MARKER
from .translation import media_block, present, text_block

_SYSTEM_ROLES = ("system", "developer")


def reasoning_key(message: Json) -> str:
    """The key of the message's reasoning: LiteLLM's, or else OpenRouter's."""
    return "thinking_blocks" if message.get("thinking_blocks") else "reasoning_details"


def thought_of(item: Json) -> str | None:
    """The reasoning's text; None if it is redacted."""
    text = item.get("thinking", item.get("text"))
    return text if isinstance(text, str) else None


def to_messages(body: Json) -> Json:
    system = list(takewhile(lambda message: message["role"] in _SYSTEM_ROLES, body["messages"]))
    turns: list[Json] = []
    for are_results, run in groupby(body["messages"][len(system) :], lambda message: message["role"] == "tool"):
        if are_results:
            turns.append({"role": "user", "content": [_translate_result(message) for message in run]})
        else:
            turns += map(_translate_message, run)
    return present(
        max_tokens=body.get("max_tokens", body.get("max_completion_tokens")),
        system=[block for message in system for block in _translate_blocks(message["content"])],
        tools=[_translate_tool(tool["function"]) for tool in body.get("tools") or []],
        tool_choice=_translate_choice(body.get("tool_choice")),
        thinking=body.get("thinking"),
    ) | {"messages": turns}


def _translate_tool(function: Json) -> Json:
    schema = function.get("parameters", {"type": "object"})
    return present(name=function["name"], description=function.get("description"), input_schema=schema)


def _translate_choice(choice: str | Json | None) -> Json | None:
    if isinstance(choice, dict):
        return {"type": "tool", "name": choice["function"]["name"]}
    return {"type": "any" if choice == "required" else choice} if choice else None


def _translate_result(message: Json) -> Json:
    return present(
        type="tool_result", tool_use_id=message["tool_call_id"], content=_translate_blocks(message["content"])
    )


def _translate_message(message: Json) -> Json:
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
    thinking = map(_translate_thought, message.get(reasoning_key(message)) or ())
    return {"role": role, "content": [*thinking, *_translate_blocks(message.get("content")), *calls]}


def _translate_blocks(content: str | list[Json] | None) -> list[Json]:
    return (
        [text_block(content)]
        if content and isinstance(content, str)
        else [_translate_part(part) for part in content or []]
    )


def _translate_part(part: Any) -> Json:
    match part:
        case {"type": "text", "text": text}:
            return text_block(text)
        case {"type": "image_url", "image_url": {"url": url}}:
            return _media_at("image", url)
        case {"type": "file", "file": {"file_data": url}}:
            return _media_at("document", url)
    raise ValueError("no Anthropic form")


def _media_at(kind: str, url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": kind, "source": {"type": "url", "url": url}}
    media_type, data = url.removeprefix("data:").split(";base64,", 1)
    return media_block(kind, media_type, data)


def _translate_thought(item: Json) -> Json:
    if (text := thought_of(item)) is None:
        return {"type": "redacted_thinking", "data": item["data"]}
    return present(type="thinking", thinking=text, signature=item.get("signature"))


def from_messages(request: Json) -> Json:
    """A longer history gives the same messages and then more, so a conversation stays one."""
    system = [{"role": "system", "content": request["system"]}] if request.get("system") else []
    body = {key: value for key, value in request.items() if key not in ("system", "tools", "tool_choice")}
    body["messages"] = [*system, *(chat for message in request["messages"] for chat in _chat_messages(message))]
    tools = [_chat_tool(tool) for tool in request.get("tools") or ()]
    return body | present(tools=tools, tool_choice=_chat_choice(request.get("tool_choice")))


def _chat_tool(tool: Json) -> Json:
    if "input_schema" not in tool:
        _no_form("a server tool")
    _expect_only(tool, "name", "description", "input_schema", "strict")
    function = present(name=tool["name"], description=tool.get("description"), parameters=tool["input_schema"])
    return {"type": "function", "function": function | present(strict=tool.get("strict"))} | _marker_of(tool)


def _chat_choice(choice: Json | None) -> str | Json | None:
    if choice and choice["type"] == "tool":
        return {"type": "function", "function": {"name": choice["name"]}}
    return ("required" if choice["type"] == "any" else choice["type"]) if choice else None


# Where each kind of block goes, in the only order that chat can keep. Results become messages of their own.
_PLACES = ("results", "thinking_blocks", "content", "tool_calls")
_PLACE_OF = {
    "tool_result": "results",
    "thinking": "thinking_blocks",
    "redacted_thinking": "thinking_blocks",
    "tool_use": "tool_calls",
}


def _chat_messages(message: Json) -> Iterator[Json]:
    blocks = message["content"]
    if not isinstance(blocks, list) or not blocks:
        yield message
        return
    if not all(isinstance(block, dict) for block in blocks):
        _no_form("a raw block")
    places = [_PLACE_OF.get(block["type"], "content") for block in blocks]
    if places != sorted(places, key=_PLACES.index):
        _no_form("blocks in this order")
    rest: Json = {}
    for place, block in zip(places, blocks, strict=True):
        if place == "results":
            yield _chat_result(block)
        else:
            convert = {"content": _chat_part, "tool_calls": _chat_call}.get(place)
            rest.setdefault(place, []).append(convert(block) if convert else block)
    match message["role"], rest.get("content"):
        case "assistant", [{"type": "text", "text": text, **more}] if not more:
            rest["content"] = text  # as a reply comes back
    if rest:
        yield {"role": message["role"], "content": None} | rest


def _chat_result(block: Json) -> Json:
    _expect_only(block, "tool_use_id", "content")
    content = block.get("content") or ""
    parts = content if isinstance(content, str) else [_chat_part(part) for part in content]
    return {"role": "tool", "tool_call_id": block["tool_use_id"], "content": parts} | _marker_of(block)


def _chat_call(block: Json) -> Json:
    _expect_only(block, "id", "name", "input")
    function = {"name": block["name"], "arguments": json.dumps(block["input"], ensure_ascii=False)}
    return {"id": block["id"], "type": "function", "function": function} | _marker_of(block)


def _chat_part(block: Json) -> Json:
    match block:
        case {"type": "text"}:
            _expect_only(block, "text")
            return block
        case {"type": "image" | "document", "source": {"type": "base64", "media_type": media_type, "data": data}}:
            url = f"data:{media_type};base64,{data}"
        case {"type": "image", "source": {"type": "url", "url": url}}:
            pass
        case _:
            _no_form("this kind of block")
    _expect_only(block, "source")
    if block["type"] == "image":
        return {"type": "image_url", "image_url": {"url": url}} | _marker_of(block)
    return {"type": "file", "file": {"file_data": url}} | _marker_of(block)


def _marker_of(holder: Json) -> Json:
    return present(**{MARKER: holder.get(MARKER)})


def _expect_only(holder: Json, *keys: str) -> None:
    for key, value in holder.items():
        if value and key not in ("type", MARKER, *keys):
            _no_form(f"`{key}`")


def _no_form(what: str) -> NoReturn:
    raise ValueError(f"chat has no form for {what}")
