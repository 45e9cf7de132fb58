"""LangChain's caching middleware. Its messages take Anthropic's blocks as they are."""

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.messages import SystemMessage
from langchain_core.tools import StructuredTool

OPTIONS = {"never": "raw,server-tools"}


def build(messages, model, tools, base_url, system=None):
    if isinstance(system, list):  # LangChain's plainest spelling of a text block is a string
        system = SystemMessage([block if block.get("cache_control") else block["text"] for block in system])
    chat = ChatAnthropic(model=model, base_url=base_url, api_key="dummy")
    middleware = [AnthropicPromptCachingMiddleware()]
    agent = create_agent(chat, [_tool(**tool) for tool in tools], system_prompt=system, middleware=middleware)
    agent.invoke({"messages": messages})


def _tool(name, description, input_schema, **extras):
    return StructuredTool(name=name, description=description, args_schema=input_schema, func=str, extras=extras)
