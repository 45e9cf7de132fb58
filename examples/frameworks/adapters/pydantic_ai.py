"""Pydantic AI with `cache=True`, on Anthropic or Bedrock, through its direct model requests."""

from base64 import b64decode

import boto3
from pydantic_ai import ToolDefinition
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.bedrock import BedrockProvider

from pytest_cachecheck.conformance.builders import Unsupported

from . import blocks_of

OPTIONS = {"never": "raw,server-tools,caller-markers"}
_SESSION = boto3.Session("dummy", "dummy", region_name="us-east-1")


async def build(messages, model, tools, base_url, system=None, bedrock=False):
    if bedrock:
        provider = BedrockProvider(bedrock_client=_SESSION.client("bedrock-runtime", endpoint_url=base_url))
        model = BedrockConverseModel(f"us.anthropic.{model}", provider=provider)
    else:
        model = AnthropicModel(model, provider=AnthropicProvider(base_url=base_url, api_key="dummy"))
    history = [parts.ModelRequest([parts.SystemPromptPart(block["text"])]) for block in blocks_of(system or [])]
    for message in messages:
        own = [_part(block, message["role"], model.system) for block in blocks_of(message["content"])]
        is_user = message["role"] == "user"
        history.append(parts.ModelRequest(own) if is_user else parts.ModelResponse(own, provider_name=model.system))
    parameters = ModelRequestParameters(function_tools=[_tool(**tool) for tool in tools])
    async with model:
        await model_request(model, history, model_settings={"cache": True}, model_request_parameters=parameters)


def _tool(name, description, input_schema):
    return ToolDefinition(name=name, description=description, parameters_json_schema=input_schema)


def _part(block, role, provider):
    match block:
        case {"type": "text", "text": text}:
            return parts.UserPromptPart([text]) if role == "user" else parts.TextPart(text)
        case {"type": "thinking", "thinking": text, "signature": signature}:
            return parts.ThinkingPart(text, signature=signature, provider_name=provider)
        case {"type": "redacted_thinking", "data": data}:
            return parts.ThinkingPart("", id="redacted_thinking", signature=data, provider_name=provider)
        case {"type": "tool_use"}:
            return parts.ToolCallPart(block["name"], block["input"], block["id"])
        case {"type": "tool_result", "content": str(content)} if not block.get("is_error"):
            return parts.ToolReturnPart("tool", content, block["tool_use_id"])
        case {"source": {"type": "base64", "media_type": media, "data": data}}:
            return parts.UserPromptPart([parts.BinaryContent(b64decode(data), media_type=media)])
    raise Unsupported(f"the adapter has no part for this {block['type']} block")
