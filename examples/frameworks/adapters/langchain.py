"""LangChain's caching middleware. Its messages take Anthropic's blocks as they are."""

from contextlib import suppress

import anthropic
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.messages import SystemMessage
from langchain_core.tools import StructuredTool

from . import expect


def build(request, base_url):
    agent = create_agent(
        ChatAnthropic(model=request["model"], max_tokens=request["max_tokens"], base_url=base_url, api_key="dummy"),
        tools=[_tool(tool) for tool in request.get("tools", ())],
        system_prompt=_system(request.get("system")),
        middleware=[AnthropicPromptCachingMiddleware()],
    )
    with suppress(anthropic.BadRequestError):
        agent.invoke({"messages": request["messages"]})


def _system(system):
    if not isinstance(system, list):
        return system
    # LangChain's plainest spelling of a text block is a string.
    return SystemMessage([block if block.get("cache_control") else block["text"] for block in system])


def _tool(tool):
    expect(tool, "name", "description", "input_schema", "cache_control", "defer_loading")
    extras = {key: tool[key] for key in ("cache_control", "defer_loading") if key in tool}
    described = {"name": tool["name"], "description": tool.get("description", ""), "args_schema": tool["input_schema"]}
    return StructuredTool(**described, func=lambda **_: "", extras=extras)
