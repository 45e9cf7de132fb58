"""Pydantic AI with `cache=True`, on Anthropic or Bedrock, through its direct model requests."""

import asyncio
from base64 import b64decode
from contextlib import suppress

import boto3
from pydantic_ai import ModelHTTPError, ToolDefinition
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.bedrock import BedrockProvider

from . import Unsupported, blocks_of, expect

_SESSION = boto3.Session("dummy", "dummy", region_name="us-east-1")


def build(request, base_url, bedrock=False):
    if bedrock:
        client = _SESSION.client("bedrock-runtime", endpoint_url=base_url)
        model = BedrockConverseModel(
            f"us.anthropic.{request['model']}", provider=BedrockProvider(bedrock_client=client)
        )
    else:
        model = AnthropicModel(request["model"], provider=AnthropicProvider(base_url=base_url, api_key="dummy"))
    history = [parts.ModelRequest([_system_part(block)]) for block in blocks_of(request.get("system") or [])]
    history += [_message(message, model.system) for message in request["messages"]]
    tools = ModelRequestParameters(function_tools=[_tool(tool) for tool in request.get("tools", ())])
    settings = {"cache": True, "max_tokens": request["max_tokens"]}

    async def send():
        async with model:
            with suppress(ModelHTTPError):
                await model_request(model, history, model_settings=settings, model_request_parameters=tools)

    asyncio.run(send())


def _system_part(block):
    expect(block, "text")
    return parts.SystemPromptPart(block["text"])


def _tool(tool):
    expect(tool, "name", "description", "input_schema")
    schema = tool["input_schema"]
    return ToolDefinition(name=tool["name"], description=tool.get("description"), parameters_json_schema=schema)


def _message(message, provider):
    blocks = blocks_of(message["content"])
    if message["role"] == "assistant":
        return parts.ModelResponse([_response_part(block, provider) for block in blocks], provider_name=provider)
    results = [_result(block) for block in blocks if block["type"] == "tool_result"]
    content = [item for block in blocks if block["type"] != "tool_result" for item in _user_content(block)]
    return parts.ModelRequest(results + ([parts.UserPromptPart(content)] if content else []))


def _response_part(block, provider):
    expect(block, "text", "thinking", "signature", "data", "id", "name", "input")
    match block["type"]:
        case "text":
            return parts.TextPart(block["text"])
        case "thinking":
            return parts.ThinkingPart(block["thinking"], signature=block["signature"], provider_name=provider)
        case "redacted_thinking":
            return parts.ThinkingPart("", id="redacted_thinking", signature=block["data"], provider_name=provider)
        case "tool_use":
            return parts.ToolCallPart(block["name"], block["input"], block["id"])
    raise Unsupported(f"the adapter has no part for a {block['type']} block")


def _result(block):
    expect(block, "tool_use_id", "content")
    if not isinstance(content := block.get("content", ""), str):
        raise Unsupported("a tool returns a value, not blocks")
    return parts.ToolReturnPart("tool", content, block["tool_use_id"])


def _user_content(block):
    expect(block, "text", "source", "cache_control")
    match block:
        case {"type": "text", "text": text}:
            yield text
        case {"source": {"type": "base64", "media_type": media, "data": data}}:
            yield parts.BinaryContent(b64decode(data), media_type=media)
        case _:
            raise Unsupported(f"the adapter has no content for this {block['type']} block")
    if marker := block.get("cache_control"):
        yield parts.CachePoint(ttl=marker.get("ttl", "5m"))
