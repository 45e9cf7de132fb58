"""A loop over litellm, which places the markers from `cache_control_injection_points`."""

import json

import litellm

from .handbook import RULES, SCHEMA, look_up

POINTS = [{"location": "message", "role": "system"}, {"location": "message", "index": -1}]
TOOLS = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]


def start(model="anthropic/claude-sonnet-4-6"):
    messages = [{"role": "system", "content": RULES}]

    def ask(question):
        messages.append({"role": "user", "content": question})
        while messages[-1]["role"] != "assistant":
            reply = litellm.completion(model, messages, tools=TOOLS, cache_control_injection_points=POINTS)
            messages.append(reply.choices[0].message.model_dump(exclude_none=True))
            for call in reply.choices[0].message.tool_calls or ():
                result = look_up(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

    return ask


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
