"""Synthetic traffic. An agent has 30 tools, an 8 KB system prompt, and about 2 KB more history each turn.

`chats` are a thousand short conversations at once behind that system prompt, and `per-user` adds a block about the
user to it. `answered` is a log of the chats with their times and responses. `retrieval` is single questions with 6 KB
of passages each; `tiny` is single questions with no caching.
"""

import base64
import json
import random
from datetime import UTC, datetime, timedelta
from itertools import count as counter
from itertools import islice
from pathlib import Path

URL = "https://api.anthropic.com/v1/messages"

MARKER = {"cache_control": {"type": "ephemeral"}}
_VOCABULARY = (
    "a by for is it on open close parse merge table column index query cursor batch retry socket buffer header "
    "schema record field token offset worker queue deploy release patch"
).split()


def requests(shape, count, seed=0):
    """`count` request bodies. Every shape but `volatile` is healthy."""
    rng = random.Random(seed)
    setup = setup_of(rng)
    if shape == "interleaved":
        agents = [_agent(rng, setup) for _ in range(8)]
        bodies = (next(agents[number % 8]) for number in counter())
    elif shape == "many-short":
        bodies = (body for _ in counter() for body in islice(_agent(rng, setup), 3))
    elif shape == "volatile":
        bodies = map(_with_clock, _agent(rng, setup), counter())
    elif shape in ("chats", "per-user"):
        bodies = (body for body, _ in _chats(rng, setup, personal=shape == "per-user"))
    elif shape == "retrieval":
        bodies = (_toolless(setup, [_message("user", words(rng, 6000))]) for _ in counter())
    elif shape == "tiny":
        classifier = {"model": "claude-haiku-4-5", "max_tokens": 16}
        bodies = (classifier | {"messages": [_message("user", words(rng, 200))]} for _ in counter())
    else:
        bodies = _agent(rng, setup, media=shape == "media")
    return islice(bodies, count)


def write_log(path, shape, count, seed=0):
    if shape == "answered":
        entries = islice(_answered(random.Random(seed)), count)
    else:
        entries = ({"url": URL, "body": body} for body in requests(shape, count, seed))
    with Path(path).open("w", encoding="utf-8") as log:
        log.writelines(json.dumps(entry) + "\n" for entry in entries)
    return Path(path)


def _answered(rng):
    start = datetime(2027, 1, 2, tzinfo=UTC)
    for number, (body, reply) in enumerate(_chats(rng, setup_of(rng), personal=False)):
        blocks = [*body["system"], *(message["content"][0] for message in body["messages"])]
        tokens = [len(block["text"]) // 4 + 4 for block in blocks]
        read = sum(tokens[:-2] or tokens[:1]) if number else 0
        cached = {"cache_read_input_tokens": read, "cache_creation_input_tokens": sum(tokens) - read}
        usage = {"input_tokens": 3, "output_tokens": 75, **cached}
        response = {"id": f"msg_{number:024}", "type": "message", **reply, "stop_reason": "end_turn", "usage": usage}
        time = start + timedelta(milliseconds=20 * number)
        yield {"time": time.isoformat(), "url": URL, "body": body, "status": 200, "response": response}


def words(rng, characters):
    return " ".join(rng.choices(_VOCABULARY, k=characters // 2))[:characters].strip()


def setup_of(rng, tools=30, marker=MARKER):
    tools = [
        {
            "name": f"action_{number}",
            "description": words(rng, 300),
            "input_schema": {
                "type": "object",
                "properties": {key: {"type": "string", "description": words(rng, 55)} for key in ("a", "b", "c")},
                "required": ["a"],
            },
        }
        for number in range(tools)
    ]
    tools[-1].update(marker)
    system = [{"type": "text", "text": words(rng, 8200), **marker}]
    return {"model": "claude-sonnet-4-6", "max_tokens": 2048, "tools": tools, "system": system}


def _agent(rng, setup, media=False):
    history, newest = [], {"type": "text", "text": words(rng, 400)}
    for turn in counter():
        yield {**setup, "messages": [*history, {"role": "user", "content": [{**newest, **MARKER}]}]}
        call_id = f"toolu_{rng.randbytes(8).hex()}"
        call = {"type": "tool_use", "id": call_id, "name": f"action_{turn % 30}", "input": {"a": words(rng, 80)}}
        history += [{"role": "user", "content": [newest]}, {"role": "assistant", "content": [call]}]
        output = _attachment(rng, turn) if media and turn % 5 == 0 else _source_code(rng)
        newest = {"type": "tool_result", "tool_use_id": call_id, "content": output}


def _chats(rng, setup, personal):
    """Each of a thousand seats holds one chat after another. Gives each request with its reply."""

    def seat(number):
        for visit in counter():
            profile = [{"type": "text", "text": f"Customer {number}-{visit}: {words(rng, 90)}"}] if personal else []
            history, question = [], words(rng, 100)
            while not history or rng.random() < 0.75:
                reply = _message("assistant", words(rng, 300))
                yield _toolless(setup, [*history, _message("user", question, **MARKER)], profile), reply
                history += [_message("user", question), reply]
                question = rng.choice(("yes", "go on", words(rng, 60)))

    seats = [seat(number) for number in range(1000)]
    return (next(rng.choice(seats)) for _ in counter())


def _toolless(setup, messages, more_system=()):
    return {
        "model": setup["model"],
        "max_tokens": 2048,
        "system": [*setup["system"], *more_system],
        "messages": messages,
    }


def _message(role, text, **marker):
    return {"role": role, "content": [{"type": "text", "text": text, **marker}]}


def _source_code(rng):
    """With the quotes, tabs and newlines that make real tool output slow to decode."""
    return "".join(f'{line}\tlog("{words(rng, 28)}")\n' for line in range(43))


def _attachment(rng, turn):
    kind, media_type = ("document", "application/pdf") if turn % 10 else ("image", "image/png")
    data = base64.b64encode(rng.randbytes(150_000)).decode()
    return [{"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}]


def _with_clock(body, second):
    (block,) = body["system"]
    return {**body, "system": [{**block, "text": f"Now: 09:{second // 60 % 60:02}:{second % 60:02}\n{block['text']}"}]}
