"""A Strands agent on Bedrock, with automatic cache points."""

import boto3
from strands import Agent, tool
from strands.models import BedrockModel, CacheConfig


@tool
def look_up(topic: str) -> str:
    """Look a topic up in the handbook."""
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url):
    model = BedrockModel(
        model_id="us.anthropic.claude-sonnet-4-6",
        endpoint_url=base_url,
        boto_session=boto3.Session("dummy", "dummy", region_name="us-east-1"),
        cache_config=CacheConfig(strategy="auto"),
    )
    system_prompt = "Answer from the handbook, and say where you found it. " * 120
    Agent(model, tools=[look_up], system_prompt=system_prompt, callback_handler=None)("How do refunds work?")


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6, thinking=True)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
