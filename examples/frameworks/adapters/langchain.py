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
    tools = [StructuredTool(**tool, args_schema=tool["input_schema"], func=lambda **_: "") for tool in tools]
    chat = ChatAnthropic(model=model, base_url=base_url, api_key="dummy")
    agent = create_agent(chat, tools, system_prompt=system, middleware=[AnthropicPromptCachingMiddleware()])
    agent.invoke({"messages": messages})
