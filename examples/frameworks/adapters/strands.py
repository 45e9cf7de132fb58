"""Strands with automatic cache points, on Anthropic or Bedrock. It takes messages in the shape of Converse's."""

import asyncio
from base64 import b64decode
from contextlib import suppress

import anthropic
import boto3
from botocore.exceptions import ClientError
from strands.models import BedrockModel, CacheConfig
from strands.models.anthropic import AnthropicModel

from . import Unsupported, blocks_of, expect

_SESSION = boto3.Session("dummy", "dummy", region_name="us-east-1")


def build(request, base_url, bedrock=False):
    settings = {"max_tokens": request["max_tokens"], "cache_config": CacheConfig(strategy="auto")}
    if bedrock:
        model_id = f"us.anthropic.{request['model']}"
        model = BedrockModel(model_id=model_id, endpoint_url=base_url, boto_session=_SESSION, **settings)
    else:
        client = {"base_url": base_url, "api_key": "dummy"}
        model = AnthropicModel(model_id=request["model"], client_args=client, **settings)

    async def send():
        events = model.stream(
            [{"role": message["role"], "content": _content(message["content"])} for message in request["messages"]],
            [_tool(tool) for tool in request.get("tools", ())],
            system_prompt_content=_content(request.get("system") or []),
        )
        with suppress(anthropic.BadRequestError, ClientError):
            async for _ in events:
                pass
        if not bedrock:
            await model.client.close()

    asyncio.run(send())


def _tool(tool):
    expect(tool, "name", "description", "input_schema")
    schema = {"json": tool["input_schema"]}
    return {"name": tool["name"], "description": tool.get("description", ""), "inputSchema": schema}


def _content(content):
    converted = []
    for block in blocks_of(content):
        converted.append(_block({key: value for key, value in block.items() if key != "cache_control"}))
        if marker := block.get("cache_control"):
            converted.append({"cachePoint": marker | {"type": "default"}})
    return converted


def _block(block):
    match block:
        case {"type": "text", "text": text}:
            expect(block, "text")
            return {"text": text}
        case {"type": "thinking", "thinking": text, "signature": signature}:
            return {"reasoningContent": {"reasoningText": {"text": text, "signature": signature}}}
        case {"type": "redacted_thinking", "data": data}:
            return {"reasoningContent": {"redactedContent": b64decode(data)}}
        case {"type": "tool_use"}:
            expect(block, "id", "name", "input")
            return {"toolUse": {"toolUseId": block["id"], "name": block["name"], "input": block["input"]}}
        case {"type": "tool_result"}:
            status = "error" if block.get("is_error") else "success"
            content = [_block(part) for part in blocks_of(block.get("content", []))]
            return {"toolResult": {"toolUseId": block["tool_use_id"], "status": status, "content": content}}
        case {"type": "image" | "document" as kind, "source": {"type": "base64", "media_type": media, "data": data}}:
            expect(block, "source")
            named = {"name": "document"} if kind == "document" else {}
            return {kind: {"format": media.partition("/")[2], "source": {"bytes": b64decode(data)}} | named}
    raise Unsupported(f"the adapter has no Strands block for this {block['type']} block")
