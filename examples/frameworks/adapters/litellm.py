"""litellm with injection points on the system prompt and the last message."""

import litellm

OPTIONS = {"input": "chat"}
POINTS = [{"location": "message", "role": "system"}, {"location": "message", "index": -1}]


def build(messages, model, base_url, tools=None, prefix="anthropic/"):
    where = {"api_base": base_url, "api_key": "dummy"}
    litellm.completion(prefix + model, messages, tools=tools, cache_control_injection_points=POINTS, **where)
