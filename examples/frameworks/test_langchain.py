"""A LangChain agent with the prompt caching middleware."""

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware


def look_up(topic: str) -> str:
    """Look a topic up in the handbook."""
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url):
    agent = create_agent(
        ChatAnthropic(model="claude-sonnet-4-6", base_url=base_url, api_key="dummy", max_tokens=1024),
        tools=[look_up],
        system_prompt="Answer from the handbook, and say where you found it. " * 120,
        middleware=[AnthropicPromptCachingMiddleware()],
    )
    agent.invoke({"messages": [{"role": "user", "content": "How do refunds work?"}]})


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6, thinking=True)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
