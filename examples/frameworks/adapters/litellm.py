"""litellm with injection points on the system prompt and the last message, which it takes as OpenAI-style chat."""

import json
from contextlib import suppress

import litellm

from . import Unsupported, expect, marker_of


def build(request, base_url, prefix="anthropic/"):
    system = [{"role": "system", "content": request["system"]}] if request.get("system") else []
    with suppress(litellm.BadRequestError):
        litellm.completion(
            model=prefix + request["model"],
            max_tokens=request["max_tokens"],
            api_base=base_url,
            api_key="dummy",
            messages=system + [chat for message in request["messages"] for chat in _messages(message)],
            tools=[_tool(tool) for tool in request.get("tools", ())] or None,
            cache_control_injection_points=[
                {"location": "message", "role": "system"},
                {"location": "message", "index": -1},
            ],
        )


def _tool(tool):
    expect(tool, "name", "description", "input_schema", "cache_control")
    function = {"name": tool["name"], "description": tool.get("description", ""), "parameters": tool["input_schema"]}
    return {"type": "function", "function": function} | marker_of(tool)


def _messages(message):
    """A message's tool results, each a message of its own, and then the rest of it."""
    if not isinstance(message["content"], list) or not message["content"]:
        yield message
        return
    rest = {}
    for block in message["content"]:
        if block["type"] == "tool_result":
            expect(block, "tool_use_id", "content", "cache_control")
            content = block.get("content", "")
            content = content if isinstance(content, str) else [_part(part) for part in content]
            yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": content} | marker_of(block)
        elif block["type"] == "tool_use":
            expect(block, "id", "name", "input", "cache_control")
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            call = {"id": block["id"], "type": "function", "function": function} | marker_of(block)
            rest.setdefault("tool_calls", []).append(call)
        elif block["type"].endswith("thinking"):
            if rest.keys() - {"thinking_blocks"}:
                raise Unsupported("a chat message has its thinking first")
            rest.setdefault("thinking_blocks", []).append(block)
        else:
            if "tool_calls" in rest:
                raise Unsupported("a chat message has its tool calls last")
            rest.setdefault("content", []).append(_part(block))
    if rest:
        yield {"role": message["role"], "content": None} | rest


def _part(block):
    if block["type"] == "text":
        return block
    if block["type"] not in ("image", "document") or block["source"]["type"] != "base64":
        raise Unsupported(f"chat has no part for this {block['type']} block")
    expect(block, "source", "cache_control")
    url = f"data:{block['source']['media_type']};base64,{block['source']['data']}"
    if block["type"] == "image":
        return {"type": "image_url", "image_url": {"url": url}} | marker_of(block)
    return {"type": "file", "file": {"file_data": url}} | marker_of(block)
