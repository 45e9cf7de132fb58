"""One Messages body, spelled as each platform wants it.

Nothing here uses the package's dialects, so a mistake there cannot cancel itself out.
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

API = "https://api.anthropic.com/v1/messages"
BEDROCK = "https://bedrock-runtime.eu-west-1.amazonaws.com/model"
VERTEX = "https://aiplatform.googleapis.com/v1/projects/port/locations/global/publishers/anthropic/models"
OPENROUTER = "https://openrouter.ai/api/v1/chat/completions"
GATEWAY = "https://llm.harbour.example/v1/responses"


class Sent(NamedTuple):
    url: str | None
    body: dict
    moved: dict[str, str]
    """Where each part of the Messages body ended up, for the parts that moved."""

    def entry(self, **fields):
        return {"url": self.url, "body": self.body, **fields} if self.url else self.body

    def place(self, pointer):
        return self.moved.get(pointer, pointer)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def only(mapping, *keys):
    return {key: mapping[key] for key in keys if key in mapping}


def without(mapping, *keys):
    return {key: value for key, value in mapping.items() if key not in keys}


def _string_places(body):
    contents = {f"/messages/{n}/content": message["content"] for n, message in enumerate(body["messages"])}
    contents["/system"] = body.get("system")
    return {f"{pointer}/0": pointer for pointer, content in contents.items() if isinstance(content, str)}


def api(body):
    return Sent(API, body, _string_places(body))


def vertex(body):
    sent = without(body, "model") | {"anthropic_version": "vertex-2023-10-16"}
    method = "rawPredict" if body.get("max_tokens") == 0 else "streamRawPredict"  # pre-warming cannot stream
    return Sent(f"{VERTEX}/{body['model']}:{method}", sent, _string_places(body) | {"/model": ""})


def invoke(body):
    sent = without(body, "model") | {"anthropic_version": "bedrock-2023-05-31"}
    return Sent(f"{BEDROCK}/eu.anthropic.{body['model']}/invoke", sent, _string_places(body) | {"/model": ""})


def _converse_block(block):
    match block:
        case {"input_schema": schema}:
            return {"toolSpec": only(block, "name", "description") | {"inputSchema": {"json": schema}}}
        case {"type": "text"}:
            return {"text": block["text"]}
        case {"type": "thinking"}:
            return {"reasoningContent": {"reasoningText": {"text": block["thinking"], **only(block, "signature")}}}
        case {"type": "redacted_thinking"}:
            return {"reasoningContent": {"redactedContent": block["data"]}}
        case {"type": "image"}:
            return {"image": {"format": "png", "source": {"bytes": block["source"]["data"]}}}
        case {"type": "tool_use"}:
            return {"toolUse": {"toolUseId": block["id"], **only(block, "name", "input")}}
        case {"type": "tool_result"}:
            content = _converse_list(block["content"], "", "", {})
            return {"toolResult": {"toolUseId": block["tool_use_id"], "content": content}}
    raise NotImplementedError(block)


def _converse_list(content, source, target, moved):
    items = []
    for number, block in enumerate(blocks(content)):
        moved[f"{source}/{number}"] = f"{target}/{len(items)}"
        items.append(_converse_block(block))
        if marker := block.get("cache_control"):
            moved[f"{source}/{number}/cache_control"] = f"{target}/{len(items)}"
            items.append({"cachePoint": marker | {"type": "default"}})
    return items


def converse(body):
    moved = {"/model": "", "/tools": "/toolConfig", "/tool_choice": "/toolConfig/toolChoice"}
    sent = {"inferenceConfig": {"maxTokens": body["max_tokens"]}, "messages": []}
    if "system" in body:
        sent["system"] = _converse_list(body["system"], "/system", "/system", moved)
    if "tools" in body:
        sent["toolConfig"] = {"tools": _converse_list(body["tools"], "/tools", "/toolConfig/tools", moved)}
    if choice := body.get("tool_choice"):
        sent["toolConfig"]["toolChoice"] = {choice["type"]: only(choice, "name")}
    if extras := only(body, "thinking", "output_config"):
        sent["additionalModelRequestFields"] = extras
    moved |= {f"/{key}": "/additionalModelRequestFields" for key in ("thinking", "output_config")}
    for number, message in enumerate(body["messages"]):
        pointer = f"/messages/{number}/content"
        sent["messages"].append(message | {"content": _converse_list(message["content"], pointer, pointer, moved)})
    return Sent(f"{BEDROCK}/eu.anthropic.{body['model']}/converse", sent, moved)


def _chat_part(block):
    if block["type"] != "image":
        return block
    address = {"url": f"data:image/png;base64,{block['source']['data']}"}
    return {"type": "image_url", "image_url": address, **only(block, "cache_control")}


def _add_chat_messages(message, source, messages, moved):
    """Each tool result becomes a message of its own, ahead of whatever else its turn holds."""
    moved[source.removesuffix("/content")] = f"/messages/{len(messages)}"
    rest = {"role": message["role"], "content": None}
    for number, block in enumerate(blocks(message["content"])):
        origin, target = f"{source}/{number}", f"/messages/{len(messages)}"
        if block["type"] == "tool_result":
            content = block["content"]
            if "cache_control" in block:
                *parts, last = blocks(content)
                content = [*parts, last | only(block, "cache_control")]
            messages.append({"role": "tool", "tool_call_id": block["tool_use_id"], "content": content})
            moved[origin] = moved[f"{origin}/cache_control"] = target
            continue
        if block["type"] == "tool_use":
            function = {"name": block["name"], "arguments": json.dumps(block["input"])}
            key, item = "tool_calls", {"id": block["id"], "type": "function", "function": function}
        elif block["type"] == "thinking":
            key = "reasoning_details"
            item = {"type": "reasoning.text", "text": block["thinking"], **only(block, "signature")}
        else:
            key, item = "content", _chat_part(block)
        rest[key] = [*(rest.get(key) or []), item]
        moved[origin] = f"{target}/{key}/{len(rest[key]) - 1}"
        moved[f"{origin}/cache_control"] = f"{moved[origin]}/cache_control"
    if isinstance(message["content"], str):
        moved[f"{source}/0"] = f"/messages/{len(messages)}/content"
        messages.append(message)
    elif rest["content"] or "tool_calls" in rest:
        messages.append(rest)


def _chat_tool(tool):
    function = only(tool, "name", "description") | {"parameters": tool["input_schema"]}
    return {"type": "function", "function": function, **only(tool, "cache_control")}


def chat(body):
    moved = {"/thinking": "/reasoning", "/output_config": "/reasoning", "/system": "/messages/0"}
    model = "anthropic/" + re.sub(r"(\d)-(\d)", r"\1.\2", body["model"])
    sent = {"model": model, "messages": [], **only(body, "max_tokens", "cache_control")}
    if "system" in body:
        _add_chat_messages({"role": "system", "content": body["system"]}, "/system", sent["messages"], moved)
    for number, message in enumerate(body["messages"]):
        _add_chat_messages(message, f"/messages/{number}/content", sent["messages"], moved)
    if "tools" in body:
        sent["tools"] = [_chat_tool(tool) for tool in body["tools"]]
    if choice := body.get("tool_choice"):
        named = {"type": "function", "function": only(choice, "name")}
        sent["tool_choice"] = {"auto": "auto", "any": "required", "tool": named}[choice["type"]]
    if "thinking" in body:
        budget = body["thinking"].get("budget_tokens")
        sent["reasoning"] = {"max_tokens": budget} if budget else {"enabled": True}
    if "output_config" in body:
        sent["reasoning"] = only(body["output_config"], "effort")
    return Sent(OPENROUTER, sent, moved)


def _responses_parts(content, role):
    parts = []
    for block in blocks(content):
        if block["type"] == "image":
            part = {"type": "input_image", "image_url": f"data:image/png;base64,{block['source']['data']}"}
        else:
            part = {"type": "output_text" if role == "assistant" else "input_text", "text": block["text"]}
        parts.append(part | _breakpoint(block))
    return parts


def _breakpoint(block):
    """OpenAI's marker has no form for an hour, and a gateway that reads it passes Claude's own through as well."""
    marker = block.get("cache_control")
    is_usual = marker == {"type": "ephemeral"}
    return {"prompt_cache_breakpoint": {"mode": "explicit"}} if is_usual else only(block, "cache_control")


def _add_items(message, source, items, moved):
    """Calls, results and thinking are items of their own, and each run of other blocks is a message."""
    role, last = message["role"], None
    moved[source.removesuffix("/content")] = f"/input/{len(items)}"
    for number, block in enumerate(blocks(message["content"])):
        origin, target = f"{source}/{number}", f"/input/{len(items)}"
        moved[origin] = moved[f"{origin}/cache_control"] = target
        if block["type"] == "tool_result":
            output = block["content"]
            if "cache_control" in block or not isinstance(output, str):
                output = _responses_parts(output, "user")
                output[-1] |= _breakpoint(block)
            items.append({"type": "function_call_output", "call_id": block["tool_use_id"], "output": output})
        elif block["type"] == "tool_use":
            call = {"call_id": block["id"], "name": block["name"], "arguments": json.dumps(block["input"])}
            items.append({"type": "function_call", **call})
        elif block["type"] == "thinking":
            content = [{"type": "reasoning_text", "text": block["thinking"]}]
            items.append({"type": "reasoning", "content": content, **only(block, "signature", "cache_control")})
        elif isinstance(message["content"], str):
            items.append(message)
        else:
            if not items or items[-1] is not last:
                items.append(last := {"role": role, "content": []})
            moved[origin] = moved[f"{origin}/cache_control"] = f"/input/{len(items) - 1}/content/{len(last['content'])}"
            last["content"] += _responses_parts([block], role)


def responses(body):
    moved = {"/thinking": "/reasoning", "/output_config": "/reasoning", "/system": "/input/0", "/messages": "/input"}
    chatted = chat(body).body
    sent = only(chatted, "model", "reasoning", "tool_choice", "cache_control") | {"input": [], "store": False}
    if "system" in body:
        _add_items({"role": "developer", "content": body["system"]}, "/system", sent["input"], moved)
    for number, message in enumerate(body["messages"]):
        _add_items(message, f"/messages/{number}/content", sent["input"], moved)
    if "tools" in body:
        sent["tools"] = [without(tool, "function") | tool["function"] for tool in chatted["tools"]]
    return Sent(GATEWAY, sent, moved)


def bare_messages(body):
    return api(body)._replace(url=None)


def bare_converse(body):
    """The keyword arguments of boto3's `converse`."""
    sent = converse(body)
    return Sent(None, {"modelId": f"eu.anthropic.{body['model']}", **sent.body}, sent.moved | {"/model": "/modelId"})


def bare_chat(body):
    return chat(body)._replace(url=None)


Wire = Callable[[dict], Sent]
MESSAGES = (api, bare_messages, vertex, invoke)
CONVERSE = (converse, bare_converse)
CHAT = (chat, bare_chat)
FIRST_PARTY = (api, bare_messages)
AUTOMATIC = (*FIRST_PARTY, vertex, *CHAT, responses)
"""Those that take a top-level marker for every model."""
EVERY = MESSAGES + CONVERSE + CHAT + (responses,)
