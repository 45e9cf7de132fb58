"""A LangChain agent with the prompt caching middleware."""

from langchain.agents import create_agent
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langgraph.checkpoint.memory import InMemorySaver

from .handbook import RULES, look_up


def start(model="anthropic:claude-sonnet-4-6"):
    middleware = [AnthropicPromptCachingMiddleware()]
    agent = create_agent(model, [look_up], system_prompt=RULES, middleware=middleware, checkpointer=InMemorySaver())
    return lambda question: agent.invoke({"messages": question}, {"configurable": {"thread_id": "1"}})


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
