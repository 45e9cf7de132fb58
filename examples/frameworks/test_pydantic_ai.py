"""A Pydantic AI agent with library-managed caching."""

from pydantic_ai import Agent

from .handbook import RULES, look_up


def start(model="anthropic:claude-sonnet-4-6"):
    agent, history = Agent(model, instructions=RULES, tools=[look_up], model_settings={"cache": True}), []
    return lambda question: history.extend(agent.run_sync(question, message_history=history).new_messages())


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
