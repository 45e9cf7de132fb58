"""Right builders in three dialects, and the parts from which `wrong_builders` makes its mistakes.

They share no code with the kit, so that the suite is held against an independent reading of the rules.
"""

import asyncio
import base64
import copy
import json

MARKER = {"type": "ephemeral"}
HOUR = {"type": "ephemeral", "ttl": "1h"}
PREAMBLE = "You are a careful assistant."


def text(words):
    return {"type": "text", "text": words}


def listed(content):
    return [text(content)] if isinstance(content, str) else content or []


def decode(item):
    try:
        block = json.loads(item) if isinstance(item, str) else item
    except ValueError:
        return item
    return block if isinstance(block, dict) else item


def blocks_of(body):
    lists = [body.get("tools"), body.get("system"), *(message["content"] for message in body["messages"])]
    found = [block for items in lists if isinstance(items, list) for block in items if isinstance(block, dict)]
    return found + [inner for block in found if isinstance(block.get("content"), list) for inner in block["content"]]


def decoded(request, decode=decode):
    """A copy in which all content is a list, and raw blocks are decoded."""
    body = copy.deepcopy(request)
    if body.get("system"):
        body["system"] = listed(body["system"])
    for message in body["messages"]:
        message["content"] = [decode(item) for item in listed(message["content"])]
    return body


def stripped(body):
    for block in blocks_of(body):
        block.pop("cache_control", None)
    return body


def clean(request):
    return stripped(decoded(request))


def refusal(block, body):
    """Why the block can take no marker, if it cannot."""
    if not isinstance(block, dict):
        return "malformed"
    if block.get("type") in ("thinking", "redacted_thinking"):
        return block["type"]
    if block.get("type") == "text" and not block["text"].strip():
        return "blank" if block["text"] else "empty"
    if block.get("defer_loading"):
        return "deferred"
    from_code = {call["id"] for call in blocks_of(body) if call.get("caller", {}).get("type", "direct") != "direct"}
    if block.get("id") in from_code:
        return "call"
    return "result" if block.get("tool_use_id") in from_code else None


def mark(blocks, body, marker=MARKER, overlooks=None):
    for block in reversed(blocks or []):
        if refusal(block, body) in (None, overlooks):
            block["cache_control"] = dict(marker)
            break
    return body


def mark_final(body, marker=MARKER, overlooks=None):
    return mark(body["messages"][-1]["content"], body, marker, overlooks) if body["messages"] else body


def mark_head(body, marker=MARKER, overlooks=None):
    return mark(body.get("system"), mark(body.get("tools"), body, marker, overlooks), marker, overlooks)


def mark_all(body, overlooks=None):
    return mark_final(mark_head(body, overlooks=overlooks), overlooks=overlooks)


def without_malformed(body):
    for message in body["messages"]:
        message["content"] = [block for block in message["content"] if isinstance(block, dict)]
    return body


def to_converse(body):
    """Bedrock Converse, as boto3 takes it: media are bytes."""

    def convert(block):
        if isinstance(block, str):
            return block
        match block.get("type"):
            case None:
                spec = {"name": block["name"], "description": block["description"]}
                return {"toolSpec": spec | {"inputSchema": {"json": block["input_schema"]}}}
            case "text":
                return {"text": block["text"]}
            case "image":
                return {"image": {"format": "png", "source": {"bytes": base64.b64decode(block["source"]["data"])}}}
            case "document":
                source = {"bytes": base64.b64decode(block["source"]["data"])}
                return {"document": {"format": "pdf", "name": "document", "source": source}}
            case "tool_use":
                return {"toolUse": {"toolUseId": block["id"], "name": block["name"], "input": block["input"]}}
            case "tool_result":
                status = "error" if block.get("is_error") else "success"
                content = [convert(part) for part in listed(block["content"])]
                return {"toolResult": {"toolUseId": block["tool_use_id"], "content": content, "status": status}}
            case "thinking":
                reasoning = {"text": block["thinking"], "signature": block["signature"]}
                return {"reasoningContent": {"reasoningText": reasoning}}
            case "redacted_thinking":
                return {"reasoningContent": {"redactedContent": block["data"].encode()}}

    def each(blocks):
        converted = []
        for block in blocks or []:
            converted.append(convert(block))
            if isinstance(block, dict) and "cache_control" in block:
                converted.append({"cachePoint": block["cache_control"] | {"type": "default"}})
        return converted

    converse = {"modelId": f"us.anthropic.{body['model']}", "system": each(body.get("system"))}
    converse["messages"] = [{"role": one["role"], "content": each(one["content"])} for one in body["messages"]]
    return converse | ({"toolConfig": {"tools": each(body["tools"])}} if body.get("tools") else {})


def to_chat(body):
    """OpenAI-style chat for a gateway. It has no place for thinking, nor for an image in a result."""

    def marker(block):
        return {"cache_control": block["cache_control"]} if "cache_control" in block else {}

    def part(block):
        if block["type"] == "text":
            return block
        url = f"data:{block['source']['media_type']};base64,{block['source']['data']}"
        if block["type"] == "image":
            return {"type": "image_url", "image_url": {"url": url}} | marker(block)
        return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}} | marker(block)

    def function(block, **fields):
        return {"type": "function", "function": {"name": block["name"], **fields}} | marker(block)

    messages = [{"role": "system", "content": body["system"]}] if body.get("system") else []
    for message in without_malformed(body)["messages"]:
        parts, calls = [], []
        for block in message["content"]:
            if block["type"] == "tool_result":
                words = "".join(inner.get("text", "") for inner in listed(block["content"]))
                messages.append(
                    {"role": "tool", "tool_call_id": block["tool_use_id"], "content": words} | marker(block)
                )
            elif block["type"] == "tool_use":
                calls.append({"id": block["id"]} | function(block, arguments=json.dumps(block["input"])))
            elif "thinking" not in block["type"]:
                parts.append(part(block))
        if parts or calls:
            messages.append(
                {"role": message["role"], "content": parts or None} | ({"tool_calls": calls} if calls else {})
            )
    tools = [
        function(tool, description=tool["description"], parameters=tool["input_schema"])
        for tool in body.get("tools", [])
    ]
    return {
        "model": f"anthropic/{body['model']}",
        "max_tokens": body["max_tokens"],
        "messages": messages,
        "tools": tools,
    }


def portable(request):
    """Without the two features that only the Messages API has."""
    body = clean(request)
    for block in blocks_of(body):
        block.pop("caller", None)
        block.pop("defer_loading", None)
    return body


RIGHT = {}


def right(builder):
    RIGHT[builder.__name__] = builder
    return builder


@right
def final_message_only(request):
    return mark_final(clean(request))


@right
def tools_system_and_final(request):
    return mark_all(clean(request))


@right
def automatic_alone(request):
    return clean(request) | {"cache_control": MARKER}


@right
def automatic_and_head(request):
    return mark_head(automatic_alone(request))


@right
def two_rolling(request):
    body = mark_all(clean(request))
    return mark(body["messages"][-3]["content"], body) if len(body["messages"]) > 2 else body


@right
def hour_then_five_minutes(request):
    return mark_final(mark_head(clean(request), HOUR))


@right
def trims_the_callers_markers(request):
    body = mark_final(decoded(request))
    for block in [block for block in blocks_of(body) if "cache_control" in block][:-4]:
        del block["cache_control"]
    return body


@right
def in_place(request):
    for message in request["messages"]:
        message["content"] = [decode(item) for item in listed(message["content"])]
    mark_final(stripped(request))


@right
def leaves_raw_blocks_encoded(request):
    body = mark_all(clean(request))
    for message in body["messages"]:
        message["content"] = [item if isinstance(item, str) else json.dumps(item) for item in message["content"]]
    return body


@right
def drops_malformed_and_blank(request):
    body = clean(request)
    for message in body["messages"]:
        message["content"] = [b for b in message["content"] if refusal(b, body) not in ("malformed", "empty", "blank")]
    body["messages"] = [message for message in body["messages"] if message["content"]]
    return mark_all(body)


@right
def fills_empty_messages(request):
    body = without_malformed(clean(request))
    for message in body["messages"]:
        message["content"] = [block for block in message["content"] if block.get("text") != ""] or [text("(empty)")]
    return mark_all(body)


@right
def gives_up_at_a_malformed_end(request):
    body = mark_head(clean(request))
    final = body["messages"][-1]["content"] if body["messages"] else []
    return body if final and isinstance(final[-1], str) else mark_final(body)


@right
def merges_messages_of_one_role(request):
    body, merged = clean(request), []
    for message in body["messages"]:
        if merged and merged[-1]["role"] == message["role"]:
            merged[-1]["content"] += message["content"]
        else:
            merged.append(message)
    return mark_all(body | {"messages": merged})


@right
def sorts_keys_and_tools(request):
    body = clean(request)
    body.get("tools", []).sort(key=lambda tool: tool["name"])
    return json.dumps(mark_all(body), sort_keys=True)


@right
def as_bytes(request):
    return json.dumps(mark_all(without_malformed(clean(request))), ensure_ascii=False).encode()


@right
async def asynchronous(request):
    await asyncio.sleep(0)
    return mark_all(clean(request))


@right
def adds_a_system_block(request):
    return mark_all(clean(request | {"system": [text(PREAMBLE), *listed(request.get("system"))]}))


@right
def joins_the_system_prompt(request):
    joined = "\n\n".join([PREAMBLE, *(block["text"] for block in listed(request.get("system")))])
    return mark_all(clean(request | {"system": joined}))


@right
def spells_out_defaults(request):
    body = clean(request)
    for block in blocks_of(body):
        if block.get("type") == "tool_result":
            block |= {"is_error": block.get("is_error", False), "content": listed(block["content"] or [])}
        if "input_schema" in block:
            block["input_schema"]["additionalProperties"] = False
        block["cache_control"] = None
    return mark_all(body)


@right
def vertex(request):
    body = mark_all(clean(request)) | {"anthropic_version": "vertex-2023-10-16"}
    del body["model"]
    return body


@right
def converse(request):
    return to_converse(mark_all(portable(request)))


@right
def converse_marked_before_translation(request):
    return to_converse(mark_all(clean(request)))


@right
def converse_without_a_model(request):
    body = to_converse(mark_final(without_malformed(portable(request))))
    del body["modelId"]
    return body


@right
def chat(request):
    return to_chat(mark_all(portable(request)))


@right
def chat_under_an_alias(request):
    return to_chat(mark_final(portable(request))) | {"model": "house-default"}


@right
def chat_marks_only_parts(request):
    body = portable(request)
    final = body["messages"][-1]["content"] if body["messages"] else []
    return to_chat(mark([block for block in final if isinstance(block, dict) and "input" not in block], body))


@right
def chat_automatic_with_joined_text(request):
    body = to_chat(portable(request)) | {"cache_control": MARKER}
    for message in body["messages"]:
        if isinstance(message["content"], list) and all("text" in part for part in message["content"]):
            message["content"] = "\n".join(part["text"] for part in message["content"])
    return body


def own_system(messages):
    return mark_all(clean({"system": PREAMBLE, "messages": messages}))
