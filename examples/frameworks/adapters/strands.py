"""Strands with automatic cache points, on Anthropic or Bedrock. It takes messages in the shape of Converse's."""

from base64 import b64decode

import boto3
from strands.models import BedrockModel, CacheConfig
from strands.models.anthropic import AnthropicModel

from pytest_cachecheck.conformance.builders import Unsupported

from . import blocks_of

OPTIONS = {"never": "raw,server-tools"}
_SESSION = boto3.Session("dummy", "dummy", region_name="us-east-1")


async def build(messages, model, max_tokens, tools, base_url, system=None, bedrock=False):
    settings = {"max_tokens": max_tokens, "cache_config": CacheConfig(strategy="auto")}
    if bedrock:
        model = BedrockModel(model_id=f"us.anthropic.{model}", endpoint_url=base_url, boto_session=_SESSION, **settings)
    else:
        model = AnthropicModel(model_id=model, client_args={"base_url": base_url, "api_key": "dummy"}, **settings)
    history = [message | {"content": _content(message["content"])} for message in messages]
    specs = [tool | {"inputSchema": {"json": tool["input_schema"]}} for tool in tools]
    async for _ in model.stream(history, specs, system_prompt_content=_content(system or [])):
        pass


def _content(content):
    converted = []
    for block in blocks_of(content):
        converted.append(_block(block))
        if marker := block.get("cache_control"):
            converted.append({"cachePoint": marker | {"type": "default"}})
    return converted


def _block(block):
    match block:
        case {"type": "text", "text": text}:
            return {"text": text}
        case {"type": "thinking", "thinking": text, "signature": signature}:
            return {"reasoningContent": {"reasoningText": {"text": text, "signature": signature}}}
        case {"type": "redacted_thinking", "data": data}:
            return {"reasoningContent": {"redactedContent": b64decode(data)}}
        case {"type": "tool_use"}:
            return {"toolUse": {"toolUseId": block["id"], "name": block["name"], "input": block["input"]}}
        case {"type": "tool_result", "tool_use_id": call, "content": content}:
            status = "error" if block.get("is_error") else "success"
            return {"toolResult": {"toolUseId": call, "status": status, "content": [*map(_block, blocks_of(content))]}}
        case {"type": "image" | "document" as kind, "source": {"type": "base64", "media_type": media, "data": data}}:
            named = {"name": "document"} if kind == "document" else {}
            return {kind: {"format": media.partition("/")[2], "source": {"bytes": b64decode(data)}} | named}
    raise Unsupported(f"the adapter has no Strands block for this {block['type']} block")
