"""Short ways to write Messages API traffic in tests, and to judge it."""

import random
from functools import cache

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.audit import audit
from pytest_cachecheck.readers.live import exchange_from
from pytest_cachecheck.rules import Mode

MODEL = "claude-sonnet-4-6"
MARKER = {"type": "ephemeral"}

_WORDS = "amber barge cargo delta ember ferry gravel harbour inlet jetty keel lantern mooring north oar pier".split()


@cache
def prose(seed, characters=400):
    """The same words for the same seed, and unrelated ones for another."""
    rng = random.Random(seed)
    return " ".join(f"{rng.choice(_WORDS)}{rng.choice('aeiou')}" for _ in range(characters // 4))[:characters].strip()


def marked(block, ttl=None):
    return {**block, "cache_control": {**MARKER, "ttl": ttl} if ttl else MARKER}


def text(words):
    return {"type": "text", "text": words}


def thinking(words):
    return {"type": "thinking", "thinking": words, "signature": prose(words, 40).replace(" ", "")}


def call(call_id, **arguments):
    return {"type": "tool_use", "id": call_id, "name": "look_up", "input": arguments}


def result(call_id, content="found"):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def tool(name, **fields):
    return {"name": name, "description": prose(name, 80), "input_schema": {"type": "object"}, **fields}


def user(*blocks):
    return {"role": "user", "content": [text(block) if isinstance(block, str) else block for block in blocks]}


def assistant(*blocks):
    return user(*blocks) | {"role": "assistant"}


def request(*messages, **fields):
    return {"model": MODEL, "max_tokens": 256, "messages": list(messages), **fields}


def with_final_marker(body, ttl=None):
    *history, last = body["messages"]
    content = [*last["content"][:-1], marked(last["content"][-1], ttl)]
    return body | {"messages": [*history, last | {"content": content}]}


def conversation(turns, seed="chat", **fields):
    """A healthy conversation: a marked system prompt, and a marker that follows the final message."""
    fields.setdefault("system", [marked(text(prose("system", 8000)))])
    history, bodies = [], []
    for turn in range(turns):
        history.append(user(prose(f"{seed} question {turn}")))
        bodies.append(with_final_marker(request(*history, **fields)))
        history.append(assistant(prose(f"{seed} answer {turn}")))
    return bodies


def judge(*entries, settings=Settings(), **mode):
    """The report on these bodies or log entries, in order."""
    exchanges = [exchange_from(entry, request=number) for number, entry in enumerate(entries)]
    return audit(exchanges, settings, Mode(**mode))


def broken_rules(*entries, **options):
    report = judge(*entries, **options)
    assert not report.problems
    return [finding.rule for finding in report.findings]
