"""A loop over litellm, which places the markers from `cache_control_injection_points`."""

import json

import litellm

LOOK_UP = {
    "name": "look_up",
    "description": "Look a topic up in the handbook.",
    "parameters": {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]},
}


def look_up(topic):
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url, model="anthropic/claude-sonnet-4-6"):
    messages = [
        {"role": "system", "content": "Answer from the handbook, and say where you found it. " * 120},
        {"role": "user", "content": "How do refunds work?"},
    ]
    while messages[-1]["role"] != "assistant":
        response = litellm.completion(
            model=model,
            api_base=base_url,
            api_key="dummy",
            messages=messages,
            tools=[{"type": "function", "function": LOOK_UP}],
            cache_control_injection_points=[
                {"location": "message", "role": "system"},
                {"location": "message", "index": -1},
            ],
        )
        reply = response.choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls or ():
            result = look_up(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
