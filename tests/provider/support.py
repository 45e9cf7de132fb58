"""Requests, and the least of HTTP clients, for talking to the fake provider."""

import http.client
import json
from urllib.parse import urlsplit

MODEL = "claude-sonnet-4-6"
BEDROCK_MODEL = "us.anthropic.claude-sonnet-4-6"
MARKER = {"type": "ephemeral"}
HOUR = {"type": "ephemeral", "ttl": "1h"}
POINT = {"cachePoint": {"type": "default"}}
HANDBOOK = "Answer from the handbook, and say where you found it. " * 120
SCHEMA = {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}
TOOL = {"name": "look_up", "description": "Look a topic up.", "input_schema": SCHEMA}


def text(words, marker=None):
    return {"type": "text", "text": words} | ({"cache_control": marker} if marker else {})


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def request(*messages, **fields):
    """A Messages body; by default a healthy one, large enough to be cached."""
    messages = list(messages) or [user(text("How do refunds work?", MARKER))]
    return {"model": MODEL, "max_tokens": 64, "system": HANDBOOK, "messages": messages} | fields


def post(url, body, path="/v1/messages", headers=None, method="POST"):
    """The status and the JSON of the answer. A dict or a list is sent as JSON; bytes and iterators as they are."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=20)
    try:
        connection.request(method, path, json.dumps(body) if isinstance(body, dict | list) else body, headers or {})
        response = connection.getresponse()
        return response.status, json.loads(response.read())
    finally:
        connection.close()


def answer(url, body, path="/v1/messages"):
    status, reply = post(url, body, path)
    assert status == 200, reply
    return reply


def counts(reply):
    """Tokens read, written and left uncached."""
    usage = reply["usage"]
    return usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"], usage["input_tokens"]


def run_agent(url, history=None, build=None, **fields):
    """A tool loop under automatic caching, unless `build` makes the body. Gives the answers."""
    history = history if history is not None else []
    history.append(user(text("How do refunds work?")))
    fields = {"tools": [TOOL], "cache_control": MARKER} | fields
    replies = []
    while history[-1]["role"] == "user":
        assert len(replies) < 100, "the script never ends"
        replies.append(answer(url, build(history) if build else request(*history, **fields)))
        history.append(assistant(*replies[-1]["content"]))
        if calls := calls_in(replies[-1]):
            results = [{"type": "tool_result", "tool_use_id": call["id"], "content": "Found."} for call in calls]
            history.append(user(*results))
    return replies


def calls_in(reply):
    return [block for block in reply["content"] if block["type"] == "tool_use"]
