"""Small requests for the tests of the assertions, the watcher and the plugin."""

MODEL = "claude-sonnet-4-6"
URL = "http://127.0.0.1:9/v1/messages"
"""For mock transports. Nothing connects to it."""


def text(words, marked=False, ttl=None):
    marker = {"cache_control": {"type": "ephemeral"} | ({"ttl": ttl} if ttl else {})} if marked else {}
    return {"type": "text", "text": words, **marker}


def turn(number=1, *, system="You are terse.", final=True, head=True, ttl=None, ask="Question"):
    """Request `number` of one conversation. `head` marks the system prompt, and `final` the last message."""
    messages = []
    for earlier in range(1, number):
        messages.append({"role": "user", "content": [text(f"{ask} {earlier}")]})
        messages.append({"role": "assistant", "content": [text(f"Answer {earlier}")]})
    messages.append({"role": "user", "content": [text(f"{ask} {number}", final, ttl)]})
    return {"model": MODEL, "max_tokens": 16, "system": [text(system, head, ttl)], "messages": messages}


def five_markers():
    return turn() | {"system": [text(f"Rule {number}", True) for number in range(4)]}


def converse(final=True):
    point = [{"cachePoint": {"type": "default"}}]
    return {
        "modelId": f"us.anthropic.{MODEL}",
        "system": [{"text": "You are terse."}, *point],
        "messages": [{"role": "user", "content": [{"text": "Question"}, *(point if final else [])]}],
    }


def reply(identifier="msg_1"):
    return {
        "id": identifier,
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [text("Answer 1")],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 3, "output_tokens": 2, "cache_read_input_tokens": 5000},
    }
