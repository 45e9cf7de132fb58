"""A Strands agent on Bedrock, with automatic cache points."""

from strands import Agent, tool
from strands.agent import SummarizingConversationManager
from strands.models import BedrockModel, CacheConfig

from .handbook import RULES, look_up


def start(model="us.anthropic.claude-sonnet-4-6"):
    bedrock = BedrockModel(model_id=model, region_name="us-east-1", cache_config=CacheConfig(strategy="auto"))
    manager = SummarizingConversationManager()  # the default, a sliding window, loses the cache each time it slides
    return Agent(bedrock, tools=[tool(look_up)], system_prompt=RULES, conversation_manager=manager)


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
