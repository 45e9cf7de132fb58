"""The anthropic SDK's tool runner, with automatic caching. It sends only each turn's new message, on a thread."""

from anthropic import Anthropic, beta_tool

from .handbook import RULES, look_up

# Without a marker of its own, every conversation would write the system prompt afresh.
SYSTEM = [{"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}]


def start(model="claude-sonnet-4-6", stream=False):
    thread = Anthropic().beta.messages.thread(
        model=model, max_tokens=1024, system=SYSTEM, tools=[beta_tool(look_up)], cache_control={"type": "ephemeral"}
    )

    def ask(question):
        thread.append({"role": "user", "content": question})
        thread.tool_runner(stream=stream).until_done()

    return ask


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
