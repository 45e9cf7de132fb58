"""A day of production: four agents with tool calls, sub-agents and retries, logged by several pods."""

import heapq
import json
import random
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path

from .traffic import MARKER, URL, setup_of, words

FAULTS = {
    "none": (),
    "clock and window": ("clock", "window"),
    "shuffled tools": ("shuffled",),
    "unmarked and pauses": ("unmarked", "pauses"),
    "a name first": ("name",),
}
"""One of the four agents has them."""
_AGENTS = ("support", "sales", "coding", "search")
_START = datetime(2027, 1, 3, tzinfo=UTC).timestamp()
_SECONDS = 86_400
_LIVES = {"5m": 300, "1h": 3600}
_FOR_AN_HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}


def write_day(folder, requests, faults=(), pods=4, seed=0, *, since=0):
    """The faults begin `since` seconds into the day, with a new `version`."""
    return write_pods(folder, entries(requests, faults, seed, since), pods, seed)


def write_pods(folder, calls, pods=4, seed=0):
    Path(folder).mkdir(parents=True, exist_ok=True)
    rng = random.Random(seed)
    with ExitStack() as files:
        logs = [
            files.enter_context(Path(folder, f"pod-{pod}.jsonl").open("w", encoding="utf-8")) for pod in range(pods)
        ]
        for entry in calls:
            rng.choice(logs).write(json.dumps(entry) + "\n")
    return Path(folder)


def entries(requests, faults=(), seed=0, since=0, days=1):
    """`requests` is for each day."""
    rng, cache = random.Random(seed), {}
    setups = {name: setup_of(rng, rng.randint(6, 14), _FOR_AN_HOUR) for name in (*_AGENTS, "helper")}
    seats = 4 * max(requests // 1000, 1)
    sent = (_seat(random.Random(rng.random()), setups, seat, faults, since, requests / seats) for seat in range(seats))
    in_order = islice(heapq.merge(*sent, key=lambda it: it[0]), requests * days)
    for number, (time, fields, body, reply) in enumerate(in_order):
        entry = {"time": datetime.fromtimestamp(_START + time, UTC).isoformat(), **fields, "url": URL, "body": body}
        if reply is None:
            yield entry | {"status": 529, "response": {"type": "error", "error": {"type": "overloaded_error"}}}
        else:
            usage = _served(cache, body, time) | {"output_tokens": 80}
            response = {"id": f"msg_{number:024}", "model": body["model"], "content": reply, "usage": usage}
            yield entry | {"status": 200, "response": response}


def _seat(rng, setups, seat, faults, since, requests):
    """One conversation after another, each with a rest that stretches the seat's requests over the day."""
    time, name = rng.random() * 600, _AGENTS[seat % len(_AGENTS)]
    for visit in count():
        started, sent = time, 0
        own = faults if name == "sales" and time >= since else ()
        fields = {"service": name, "version": "v2" if time >= since else "v1"}
        for time, body, reply in _conversation(rng, setups, name, own, started, f"{seat}-{visit}"):
            sent += 1
            yield time, fields, body, reply
        time = max(time + 1, started + rng.uniform(0.5, 1.5) * sent * _SECONDS / requests)


def _conversation(rng, setups, name, faults, time, user):
    history = []
    for _ in range(1 if name == "helper" else rng.randint(1, 4)):
        history.append({"role": "user", "content": [{"type": "text", "text": words(rng, 200)}]})
        for calls_left in range(rng.randint(0, 4), -1, -1):
            body = _request(rng, setups[name], history, faults, time, user)
            if rng.random() < 0.02:
                yield time, body, None
                time += 2
            call = {
                "type": "tool_use",
                "id": f"toolu_{rng.randbytes(8).hex()}",
                "name": "action_0",
                "input": {"a": "b"},
            }
            reply = [call] if calls_left else [{"type": "text", "text": words(rng, 400)}]
            yield time, body, reply
            time += rng.uniform(2, 15)
            history.append({"role": "assistant", "content": reply})
            if calls_left and name == "coding" and rng.random() < 0.2:
                for time, *sent in _conversation(rng, setups, "helper", (), time, user):  # noqa: B020
                    yield time, *sent
                time += 1
            if calls_left:
                result = {"type": "tool_result", "tool_use_id": call["id"], "content": words(rng, 1200)}
                history.append({"role": "user", "content": [result]})
        time += rng.uniform(300, 900) if "pauses" in faults else rng.uniform(10, 120)


def _request(rng, setup, history, faults, time, user):
    questions = [at for at, message in enumerate(history) if "text" in message["content"][0] and at % 2 == 0]
    *earlier, last = history[questions[-2:][0] :] if "window" in faults else history
    newest = last if "unmarked" in faults else {**last, "content": [{**last["content"][0], **MARKER}]}
    [system], tools = setup["system"], setup["tools"]
    clock = f"It is {datetime.fromtimestamp(_START + time, UTC):%H:%M:%S}. " * ("clock" in faults)
    system = {**system, "text": clock + f"You are helping customer {user}. " * ("name" in faults) + system["text"]}
    if "shuffled" in faults:
        tools = [*rng.sample(tools[:-1], len(tools) - 1), tools[-1]]
    return {**setup, "tools": tools, "system": [system], "messages": [*earlier, newest]}


def _served(expiries, body, time):
    """Usage as a provider would count it."""
    blocks = [*body["tools"], *body["system"], *(message["content"][0] for message in body["messages"])]
    key = tokens = read = 0
    unmarked, cached = [], {"5m": 0, "1h": 0}
    for block in blocks:
        text = json.dumps({name: value for name, value in block.items() if name != "cache_control"})
        key, tokens = hash((key, text)), tokens + len(text) // 4
        unmarked.append((key, tokens))
        if "cache_control" in block and tokens >= 1024:
            ttl = block["cache_control"].get("ttl", "5m")
            read = max([read, *(size for key, size in unmarked if time <= expiries.get(key, -1))])
            expiries[key], cached[ttl], unmarked = time + _LIVES[ttl], tokens, []
    for_an_hour, written = max(cached["1h"] - read, 0), max(cached.values()) - read
    return {
        "input_tokens": tokens - read - written + 3,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "cache_creation": {
            "ephemeral_5m_input_tokens": written - for_an_hour,
            "ephemeral_1h_input_tokens": for_an_hour,
        },
    }
