"""Gateways to test the kit on: `python gateways.py PORT HABIT...`.

It passes Messages and chat on as they came. A habit edits the request, or each usage in the answer.
"""

import http.client
import itertools
import json
import os
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_cachecheck.reference import place_breakpoints

MARKER = "cache_control"
REQUEST_HABITS, USAGE_HABITS = {}, {}


def of_requests(habit):
    return REQUEST_HABITS.setdefault(habit.__name__, habit)


def of_usage(habit):
    return USAGE_HABITS.setdefault(habit.__name__, habit)


class Refused(Exception):
    pass


def as_blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) and content else content or []


def blocks_of(body):
    return [block for message in body["messages"] for block in as_blocks(message["content"])]


def holders_of(body):
    return [body, *body.get("tools", ()), *as_blocks(body.get("system")), *body["messages"], *blocks_of(body)]


def taken_marker(blocks):
    markers = [block.pop(MARKER) for block in blocks if MARKER in block]
    return {MARKER: markers[-1]} if markers else {}


def unmark(holders):
    for holder in holders:
        holder.pop(MARKER, None)


@of_requests
def sorts_keys_and_tools(body):
    body.update(json.loads(json.dumps(body, sort_keys=True)))
    body.get("tools", []).sort(key=lambda tool: tool["name"])


@of_requests
def adds_a_policy_and_an_id(body):
    body["system"] = [{"type": "text", "text": "Follow the house rules."}, *as_blocks(body.get("system"))]
    body["metadata"] = {"user_id": str(uuid.uuid4())}


@of_requests
def asks_for_an_hour(body):
    for holder in holders_of(body):
        if holder.get(MARKER):
            holder[MARKER]["ttl"] = "1h"


@of_requests
def serves_one_alias(body):
    if body["model"] != "house":
        raise Refused
    body["model"] = "claude-opus-4-8"


@of_requests
def places_markers(body):
    body.update(place_breakpoints(body))


@of_requests
def marks_only_long_prompts(body):
    if len(json.dumps(body)) > 4 * 4096:
        body[MARKER] = {"type": "ephemeral"}


@of_requests
def refuses_streams(body):
    if body.get("stream"):
        raise Refused


@of_requests
def refuses_markers(body):
    if any(holder.get(MARKER) for holder in holders_of(body)):
        raise Refused


@of_requests
def strips_everything(body):
    unmark(holders_of(body))


@of_requests
def strips_tools(body):
    unmark(body.get("tools", ()))


@of_requests
def strips_results(body):
    unmark(block for block in blocks_of(body) if block["type"] == "tool_result")


@of_requests
def strips_tool_messages(body):
    results = [message for message in body["messages"] if message["role"] == "tool"]
    unmark([*results, *blocks_of({"messages": results})])


@of_requests
def strips_the_top_level(body):
    unmark([body])


@of_requests
def strips_the_history(body):
    unmark(blocks_of({"messages": body["messages"][:-1]}))


@of_requests
def strips_streams(body):
    unmark(holders_of(body) if body.get("stream") else ())


@of_requests
def drops_lifetimes(body):
    for holder in holders_of(body):
        (holder.get(MARKER) or {}).pop("ttl", None)


@of_requests
def joins_the_system_prompt(body):
    if blocks := as_blocks(body.get("system")):
        markers = taken_marker(blocks)
        body["system"] = [{"type": "text", "text": "\n".join(block["text"] for block in blocks)} | markers]


@of_requests
def adds_a_marked_policy(body):
    policy = {"type": "text", "text": "Follow the house rules.", MARKER: {"type": "ephemeral"}}
    body["system"] = [policy, *as_blocks(body.get("system"))]


@of_requests
def stamps_the_system_prompt(body):
    body["system"] = [{"type": "text", "text": f"Trace {uuid.uuid4()}"}, *as_blocks(body.get("system"))]


@of_requests
def adds_tools_from_a_set(body):
    own = [{"name": name, "input_schema": {"type": "object"}} for name in {f"own_{n}" for n in range(9)}]
    body["tools"] = own + body.get("tools", [])


@of_requests
def marks_whatever_is_last(body):
    for message in body["messages"][-1:]:
        message["content"] = as_blocks(message["content"])
        for block in message["content"][-1:]:
            block[MARKER] = {"type": "ephemeral"}


@of_requests
def crashes_on_results(body):
    if any(block["type"] == "tool_result" for block in blocks_of(body)):
        os._exit(1)


@of_requests
def translates_chat(body):
    """It reads a result's marker only on a part, and has no form for thinking."""
    messages, body["system"] = [], []
    for message in body["messages"]:
        blocks = [from_part(part) for part in as_blocks(message["content"])]
        for call in message.get("tool_calls", ()):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        if message["role"] == "system":
            body["system"] += blocks
        elif message["role"] == "tool":
            markers = taken_marker(blocks)
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": blocks}
            messages.append({"role": "user", "content": [result | markers]})
        else:
            messages.append({"role": message["role"], "content": blocks})
    for tool in body.get("tools", ()):
        del tool["type"]
        tool.update(tool.pop("function"))
        tool["input_schema"] = tool.pop("parameters")
    body["messages"] = messages
    body.pop("stream_options", None)


def from_part(part):
    if part["type"] == "text":
        return part
    is_image = part.pop("type") == "image_url"
    url = part.pop("image_url")["url"] if is_image else part.pop("file")["file_data"]
    media_type, data = url.removeprefix("data:").split(";base64,")
    source = {"type": "base64", "media_type": media_type, "data": data}
    return {"type": "image" if is_image else "document", "source": source} | part


@of_usage
def translates_usage(usage):
    fresh, read, written = (usage[f"{name}input_tokens"] for name in ("", "cache_read_", "cache_creation_"))
    usage.clear()
    usage["prompt_tokens"] = fresh + read + written
    usage["prompt_tokens_details"] = {"cached_tokens": read, "cache_write_tokens": written}


@of_usage
def renames_usage(usage):
    usage["prompt_tokens"] = usage["input_tokens"]
    usage["prompt_tokens_details"] = {"cached_tokens": usage["cache_read_input_tokens"]}


@of_usage
def omits_chat_writes(usage):
    del usage["prompt_tokens_details"]["cache_write_tokens"]


@of_usage
def counts_reads_as_input(usage):
    usage["input_tokens"] += usage["cache_read_input_tokens"]


@of_usage
def omits_writes(usage):
    del usage["cache_creation_input_tokens"]


@of_usage
def omits_lifetimes(usage):
    usage.pop("cache_creation", None)


@of_usage
def ends_streams_with_zeros(usage):
    if "cache_creation" not in usage:
        usage["cache_read_input_tokens"] = 0


class Handler(BaseHTTPRequestHandler):
    serials, answers = itertools.count(), {}

    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"]))
        if "wants_a_key" in HABITS and self.headers["authorization"] != "Bearer sesame":
            return self.answer(401, b"who are you?")
        if "keeps_answers" in HABITS and text in self.answers:
            return self.answer(200, self.answers[text])
        body = json.loads(text)
        try:
            for habit in filter(None, map(REQUEST_HABITS.get, HABITS)):
                habit(body)
        except Refused:
            return self.answer(400, b"not here")
        status, answer = self.forward(body)
        if "moderates" in HABITS:
            self.forward(
                body | {"system": "Is this safe? " * 99, "tools": [], "messages": [{"role": "user", "content": "?"}]}
            )
        if "hedges" in HABITS:
            self.forward(body)
        self.answers[text] = b"\n".join(map(with_usage_edited, answer.split(b"\n")))
        return self.answer(status, self.answers[text])

    def forward(self, body):
        upstream = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
        key = f"key-{next(self.serials) % 2}" if "rotates_keys" in HABITS else "key"
        path = "/v1/messages" if "translates_chat" in HABITS else self.path
        upstream.request("POST", path, json.dumps(body), {"x-api-key": key})
        response = upstream.getresponse()
        return response.status, response.read()

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)


def with_usage_edited(line):
    if b'"usage"' not in line:
        return line
    prefix, brace, rest = line.partition(b"{")
    event = json.loads(brace + rest)
    for habit in filter(None, map(USAGE_HABITS.get, HABITS)):
        habit(event.get("message", event)["usage"])
    return prefix + json.dumps(event).encode()


if __name__ == "__main__":
    PORT, *HABITS = sys.argv[1:]
    ThreadingHTTPServer(("127.0.0.1", int(PORT)), Handler).serve_forever()
