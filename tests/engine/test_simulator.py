"""The simulator, against a slow version that keeps whole prefixes and shares no code with it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_cachecheck import dialects
from pytest_cachecheck.costs.simulator import Cache, usage
from pytest_cachecheck.jsonio import slice_value
from pytest_cachecheck.model import CacheRequest, Usage
from tests.traffic import assistant, call, marked, request, result, text, thinking, tool, user

ANTHROPIC = "https://api.anthropic.com/v1/messages"
BEDROCK = "https://bedrock-mantle.us-east-1.api.aws/anthropic/v1/messages"
MINIMUM = {"claude-sonnet-4-6": 1024, "claude-haiku-4-5": 4096}
TOKENS_PER_BLOCK = 300


def prompt_of(body, url=ANTHROPIC):
    sliced = slice_value(body)
    return dialects.parse(dialects.route(url, sliced), sliced)


def size(index):
    return (index + 1) * TOKENS_PER_BLOCK


def sized(prompt, time=None):
    sizes = list(map(size, range(len(prompt.blocks))))
    return replace(CacheRequest.of(prompt, time), sizes=sizes, tokens=sizes[-1])


def serve(cache, prompt, time, *, minimums=False):
    return cache.serve(sized(prompt, time), minimums=minimums)


class ObviousCache:
    def __init__(self):
        self.entries = {}

    def serve(self, body, url, time):
        blocks = [("tools", "", block) for block in body["tools"]] + [("system", "", block) for block in body["system"]]
        blocks += [("messages", message["role"], block) for message in body["messages"] for block in message["content"]]
        spoke = [n for n, (_, role, block) in enumerate(blocks) if role == "user" and block["type"] != "tool_result"]
        strips = body["model"] == "claude-haiku-4-5"
        shown = [
            n for n, (_, _, b) in enumerate(blocks) if not (strips and b.get("type") == "thinking" and n < spoke[-1])
        ]

        def prefix(end):
            content = [(blocks[n][:2], {**blocks[n][2], "cache_control": None}) for n in shown if n <= end]
            content = [(place, sorted(block.items(), key=lambda item: item[0])) for place, block in content]
            return repr((url, body["model"], content, blocks[end][0] == "messages" and body.get("tool_choice")))

        position, positions, previous = 0, {}, None
        for n in shown:
            kind = blocks[n][2].get("type")
            is_skipped = url == BEDROCK and kind == "thinking"
            position += not (is_skipped or (kind == previous and kind in ("tool_use", "tool_result")))
            positions[n], previous = position + is_skipped, previous if is_skipped else kind

        def alive(end):
            return prefix(end) in self.entries and time - self.entries[prefix(end)][0] <= self.entries[prefix(end)][1]

        marks = [n for n in shown if "cache_control" in blocks[n][2] and size(n) >= MINIMUM[body["model"]]]
        reach = 22 if url == BEDROCK else 20
        found = [n for at in marks for n in shown if n <= at and positions[at] - positions[n] < reach and alive(n)]
        hit = max(found, default=-1)
        for n in marks + [hit] * (hit >= 0):
            asked = 3600 if blocks[n][2].get("cache_control", {}).get("ttl") == "1h" else 300
            self.entries[prefix(n)] = (time, self.entries[prefix(n)][1] if alive(n) else asked)
        return hit, [mark for mark in marks if mark > hit]


@st.composite
def traffic(draw):
    """Prefixes of one history, under setups that mostly agree, marked anywhere."""
    history = [user("start")]
    for turn, width in enumerate(draw(st.lists(st.sampled_from([0, 0, 1, 3, 9, 10, 19]), min_size=1, max_size=14))):
        ids = [f"{turn}-{n}" for n in range(width)]
        thought = [thinking(f"thought {turn}")] * draw(st.booleans())
        history.append(assistant(*thought, *map(call, ids), *[f"answer {turn}"] * (not ids)))
        history.append(user(*map(result, ids), *[f"question {turn}"] * (not ids)))
    url, model = draw(st.sampled_from([ANTHROPIC, BEDROCK])), draw(st.sampled_from(list(MINIMUM)))
    rarely = st.sampled_from([False] * 7 + [True])
    time, sent = 0, []
    for _ in range(draw(st.integers(2, 8))):
        time += draw(st.sampled_from([0, 10, 10, 300, 301, 3601]))
        messages = [{**it, "content": list(it["content"])} for it in history[: draw(st.integers(1, len(history)))]]
        body = request(*messages, model=model, tools=[tool(f"tool{draw(rarely)}")], system=[text(f"{draw(rarely)}")])
        if draw(rarely):
            body["tool_choice"] = {"type": "any"}
        lists = [body["tools"], body["system"], *[message["content"] for message in messages]]
        places = [(blocks, n) for blocks in lists for n, block in enumerate(blocks) if block.get("type") != "thinking"]
        ttl = draw(st.sampled_from([None, "1h"]))
        for blocks, n in draw(st.lists(st.sampled_from(places), max_size=3)) + places[-1:] * (not draw(rarely)):
            blocks[n] = marked(blocks[n], ttl)
        sent.append((body, url, time))
    return sent


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(traffic())
def test_agrees_with_the_obvious_version(sent):
    cache, obvious = Cache(), ObviousCache()
    for body, url, time in sent:
        outcome = serve(cache, prompt_of(body, url), time, minimums=True)
        assert (outcome.hit, [point.index for point in outcome.writes]) == obvious.serve(body, url, time)


@pytest.mark.parametrize(("distance", "hit"), [(19, 0), (20, -1)])
def test_a_marker_looks_back_nineteen_blocks(distance, hit):
    cache = Cache()
    serve(cache, prompt_of(request(user(marked(text("first"))))), None)
    later = request(user("first", *map(str, range(distance - 1)), marked(text("last"))))
    assert serve(cache, prompt_of(later), None).hit == hit


def test_a_hit_renews_an_entry_that_is_no_longer_marked():
    cache = Cache()
    serve(cache, prompt_of(request(user(marked(text("shared"))))), 0)
    hits = [
        serve(cache, prompt_of(request(user("shared", marked(text(str(time)))))), time).hit for time in (290, 580, 881)
    ]
    assert hits == [0, 0, -1]


def test_the_bill_splits_at_the_hit_and_at_each_lifetime():
    cache = Cache()
    serve(cache, prompt_of(request(user(marked(text("a"), "1h")))), None)
    prompt = prompt_of(request(user("a", marked(text("b"), "1h"), "c", marked(text("d")), "e")))
    billed = usage(sized(prompt), serve(cache, prompt, None))
    assert billed == Usage(input=300, cache_read=300, cache_write=900, cache_write_1h=300)


def test_a_first_image_loses_the_messages_and_keeps_the_system():
    cache, system = Cache(), [marked(text("rules"))]
    image = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}
    serve(cache, prompt_of(request(user(marked(text("a"))), system=system)), None)
    assert serve(cache, prompt_of(request(user("a", marked(image)), system=system)), None).hit == 0
