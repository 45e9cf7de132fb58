"""A Pydantic AI agent with library-managed caching."""

from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider


def look_up(topic: str) -> str:
    """Look a topic up in the handbook."""
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url):
    agent = Agent(
        AnthropicModel("claude-sonnet-4-6", provider=AnthropicProvider(base_url=base_url, api_key="dummy")),
        instructions="Answer from the handbook, and say where you found it. " * 120,
        tools=[look_up],
        model_settings={"cache": True},
    )
    agent.run_sync("How do refunds work?")


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6, thinking=True)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
