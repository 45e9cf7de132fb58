"""The anthropic SDK's tool runner, with automatic caching. It sends only each turn's new message, on a thread."""

import anthropic


@anthropic.beta_tool
def look_up(topic: str) -> str:
    """Look a topic up in the handbook."""
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url, stream=False):
    with anthropic.Anthropic(base_url=base_url, api_key="dummy") as client:
        runner = client.beta.messages.tool_runner(
            model="claude-sonnet-4-6",
            max_tokens=1024,
            system="Answer from the handbook, and say where you found it. " * 120,
            tools=[look_up],
            messages=[{"role": "user", "content": "How do refunds work?"}],
            cache_control={"type": "ephemeral"},
            stream=stream,
        )
        runner.until_done()


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6, thinking=True)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
