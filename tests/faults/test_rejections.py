"""Requests that the provider refuses, or whose markers it may not honour."""

import pytest

from tests.faults import wires
from tests.faults.stages import (
    Faults,
    Stage,
    assert_one,
    assert_quiet,
    blocks_of,
    cached,
    final,
    image,
    mark,
    prose,
    tool,
)
from tests.faults.wires import AUTOMATIC, CHAT, CONVERSE, FIRST_PARTY, MESSAGES
from tests.traffic import MARKER, assistant, call, judge, marked, result, text, user

faults = Faults()
POINT = {"cachePoint": {"type": "default"}}


def two_rolling_markers(body, turn):
    mark(cached(body)["tools"])
    mark(body["messages"][-3 if turn else 0]["content"])


@faults("too-many-breakpoints", "/messages/6/content/0/cache_control", first=3, twin=two_rolling_markers)
def markers_stay_in_the_stored_history(body, turn):
    for message in cached(body)["messages"][::2]:
        mark(message["content"])


@faults("too-many-breakpoints", "/messages/4/content/0/cache_control", first=2, base=Stage.agent)
def every_tool_result_is_marked(body, turn):
    mark(cached(body)["tools"])
    for message in body["messages"][::2]:
        mark(message["content"])


@faults("too-many-breakpoints", "/messages", first=0)
def every_tool_is_marked(body, turn):
    body["tools"] = [marked(each) for each in cached(body)["tools"]]


@faults("too-many-breakpoints", "/system/4/cache_control", first=0)
def every_system_section_is_marked(body, turn):
    body["system"] += [text(prose(f"section {n}")) for n in range(4)]
    body["system"] = [marked(block) for block in cached(body)["system"]]


def three_and_automatic(body, turn):
    body["system"] = [marked(block) for block in [*body["system"], text("Be brief."), text("Be kind.")]]
    body["cache_control"] = MARKER


@faults("too-many-breakpoints", "/cache_control", first=0, twin=three_and_automatic, on=AUTOMATIC)
def automatic_takes_a_slot_even_on_a_marked_block(body, turn):
    three_and_automatic(body, turn)
    mark(final(body))


def hour_then_minutes(body, turn):
    mark(cached(body)["system"], ttl="1h")


@faults("ttl-order", "/messages/0/content/0/cache_control", first=0, twin=hour_then_minutes)
def hour_on_the_history_only(body, turn):
    mark(final(cached(body)), ttl="1h")


@faults("ttl-order", "/system/0/cache_control", first=0, twin=lambda body, _: cached(body, "1h"))
def gateway_marks_the_tools_with_the_default(body, turn):
    mark(cached(body, "1h")["tools"])


@faults("ttl-order", "/cache_control", first=0, on=AUTOMATIC)
def automatic_hour_after_minutes(body, turn):
    mark(body["system"], ttl="5m")
    body["cache_control"] = MARKER | {"ttl": "1h"}


@faults("ttl-clash", first=0, on=AUTOMATIC, twin=lambda body, _: cached(body).update(cache_control=MARKER))
def automatic_default_on_an_hour_block(body, turn):
    cached(body, "1h")["cache_control"] = MARKER


@faults("unmarkable-block", "/messages/1/content/0/cache_control", base=Stage.reasoner, on=MESSAGES + CONVERSE)
def first_block_of_the_last_answer_is_thinking(body, turn):
    cached(body)
    if turn:
        mark(body["messages"][-2]["content"], 0)


@faults("unmarkable-block", "/messages/1/content/0/cache_control", base=Stage.reasoner, on=MESSAGES + CONVERSE)
def redacted_thinking_is_marked(body, turn):
    for number, message in enumerate(cached(body)["messages"][1::2]):
        message["content"][0] = {"type": "redacted_thinking", "data": f"c2VhbGVk{number:04}"}
    if turn:
        mark(body["messages"][-2]["content"], 0)


@faults("unmarkable-block", "/messages/0/content/1/cache_control", first=0, on=MESSAGES + CHAT)
def empty_caption_takes_the_marker(body, turn):
    for message in body["messages"][::2]:
        message["content"] = [image(message["content"][0]["text"])]
    final(body).append(text(""))
    cached(body)


@faults("unmarkable-block", "/system/1/cache_control", first=0, on=MESSAGES + CHAT)
def empty_system_section_takes_the_marker(body, turn):
    body["system"].append(text(""))
    cached(body)


def deferring(body, index):
    search = {"type": "tool_search_tool_regex_20251119", "name": "tool_search_tool_regex"}
    body["tools"] = [search, *body["tools"], tool("rare", defer_loading=True)]
    mark(body["tools"], index)
    cached(body)


@faults("unmarkable-block", "/tools/4/cache_control", first=0, on=MESSAGES, twin=lambda body, _: deferring(body, -2))
def last_tool_is_deferred(body, turn):
    deferring(body, -1)


def called_from_code(body, turn):
    for block in blocks_of(body, "tool_use"):
        block["caller"] = {"type": "code_execution_20250825", "tool_id": "srvtoolu_1"}
    mark(body["system"])
    body["cache_control"] = MARKER


@faults("unmarkable-block", "/messages/2/content/0", base=Stage.agent, on=FIRST_PARTY, twin=called_from_code)
def result_for_code_execution_is_marked(body, turn):
    called_from_code(body, turn)
    del cached(body)["cache_control"]


def results_as_blocks(body):
    for block in blocks_of(body, "tool_result"):
        block["content"] = [text("Rows:"), text(block["content"])]
    return body


NESTED = {"base": Stage.agent, "twin": lambda body, _: cached(results_as_blocks(body))}


@faults("nested-marker", "/messages/2/content/0", severity="warning", on=MESSAGES, **NESTED)
def marker_inside_the_result(body, turn):
    mark(results_as_blocks(body)["system"])
    mark(final(body)[0]["content"] if turn else final(body))


@faults("nested-marker", "/messages/2/content/0", severity=None, on=CONVERSE, **NESTED)
def cache_point_inside_the_result(body, turn):
    mark(results_as_blocks(body)["system"])
    mark(final(body)[0]["content"] if turn else final(body))


@faults("nested-marker", "/messages/2/content/0", on=MESSAGES, **NESTED)
def marker_inside_the_result_and_on_it(body, turn):
    cached(results_as_blocks(body))
    if turn:
        mark(final(body)[0]["content"])


@faults("misplaced-marker", "/messages/0/cache_control", first=0, on=MESSAGES)
def marker_on_the_message(body, turn):
    mark(body["system"])
    mark(body["messages"])


def scoped(body, turn):
    cached(body)["system"][0]["cache_control"] = MARKER | {"scope": "global"}


@faults("unsupported-marker", "/system/0/cache_control", first=0, on=(wires.invoke, wires.vertex))
def scope_sent_to_a_cloud(body, turn):
    scoped(body, turn)


def automatic_on_a_newer_model(body, turn):
    body.update(model="claude-opus-4-8", cache_control=MARKER)


@faults("unsupported-marker", "/cache_control", first=0, on=(wires.invoke,), twin=automatic_on_a_newer_model)
def automatic_caching_on_an_older_bedrock_model(body, turn):
    body["cache_control"] = MARKER


@faults.on_every_stage()
def test_caught(fault, stage):
    assert fault.assert_caught(stage).effect == "rejected"


@faults.on_every_stage()
def test_twin(fault, stage):
    fault.assert_twin_is_quiet(stage)


def opening(*messages):
    return cached(Stage().ask(*messages or [user("Which berth is free?")]))


@pytest.mark.parametrize("wire", [wires.api, wires.invoke, wires.chat])
@pytest.mark.parametrize(
    "marker",
    [{"type": "persistent"}, {"ttl": "1h"}, MARKER | {"ttl": "10m"}, MARKER | {"ttl": 3600}, "ephemeral", True, {}],
    ids=str,
)
def test_malformed_markers(wire, marker):
    body = opening()
    final(body)[0]["cache_control"] = marker
    sent = wire(body)
    assert_one(judge(sent.entry()), "malformed-marker", at=sent.place("/messages/0/content/0/cache_control"))


def test_scope_is_accepted_by_the_claude_api():
    body = opening()
    scoped(body, 0)
    assert_quiet(Stage().judge([body]))


def test_a_block_encoded_twice():
    body = opening()
    final(body).insert(0, '{"type":"text","text":"Hello"}')
    assert_one(Stage().judge([body]), "invalid-block", at="/messages/0/content/0")


def test_a_refused_request_and_its_retries_are_one_finding():
    body = opening()
    mark(final(body), ttl="1h")
    assert assert_one(judge(*[wires.api(body).entry(status=400)] * 3), "ttl-order").also == (1, 2)


def converse_ending(wire, *messages):
    sent = wire(opening())
    sent.body["messages"] = [{"role": role, "content": content} for role, content in messages]
    return judge(sent.entry())


def document(kind, **fields):
    return {"document": {"format": kind, "name": "manifest", "source": {"bytes": "Y2FyZ28="}, **fields}}


@pytest.mark.parametrize("wire", CONVERSE)
class TestCachePoints:
    @pytest.mark.parametrize("kind", ["csv", "docx", "md", "xlsx"])
    def test_after_a_document(self, wire, kind):
        report = converse_ending(wire, ("user", [{"text": "Total this."}, document(kind), POINT]))
        assert_one(report, "unmarkable-block", at="/messages/0/content/2")
        assert_quiet(converse_ending(wire, ("user", [document(kind), {"text": "Total this."}, POINT])))

    @pytest.mark.parametrize("block", [document("pdf"), document("txt", citations={"enabled": True})])
    def test_after_a_document_that_takes_one(self, wire, block):
        assert_quiet(converse_ending(wire, ("user", [{"text": "Total this."}, block, POINT])))

    def test_alone_in_a_message(self, wire):
        turns = [("user", [{"text": "Hello"}]), ("assistant", [{"text": "Hello"}]), ("user", [POINT])]
        assert_one(converse_ending(wire, *turns), "misplaced-marker", at="/messages/2/content/0")

    def test_sharing_an_element(self, wire):
        sent = wire(opening())
        sent.body["system"] = [sent.body["system"][0] | POINT]
        assert_one(judge(sent.entry()), "misplaced-marker", at="/system/0/cachePoint")

    def test_with_the_other_dialects_type(self, wire):
        report = converse_ending(wire, ("user", [{"text": "Hello"}, {"cachePoint": MARKER}]))
        assert_one(report, "malformed-marker", at="/messages/0/content/1")


@pytest.mark.parametrize("model", ["amazon.nova-lite-v1:0", "eu.amazon.nova-pro-v1%3A0"])
def test_nova_takes_no_cache_point_among_its_tools(model):
    sent = wires.converse(opening())._replace(url=f"{wires.BEDROCK}/{model}/converse-stream")
    assert_quiet(judge(sent.entry()))
    sent.body["toolConfig"]["tools"].append(POINT)
    assert_one(judge(sent.entry()), "unsupported-marker", at="/toolConfig/tools/3")


@pytest.mark.parametrize("wire", CHAT)
@pytest.mark.parametrize("base", [Stage.chat, Stage.agent])
def test_gateways_differ_on_a_marker_beside_the_content(wire, base):
    stage = Stage(wire, strings=True)
    sent = [stage.send(body) for body in base(stage)]
    for each in sent:
        mark(each.body["messages"])
    assert_one(judge(*(each.entry() for each in sent)), "misplaced-marker", "warning", "/messages/1/cache_control")


@pytest.mark.parametrize("wire", wires.EVERY)
def test_a_key_named_like_a_marker_in_user_data_is_not_one(wire):
    lookalikes = {"cache_control": MARKER, **POINT}
    calls = [call(f"toolu_{n}", **lookalikes) for n in range(5)]
    body = opening(user("Set the headers."), assistant(*calls), user(*(result(each["id"]) for each in calls)))
    body["tools"][0]["input_schema"]["properties"] |= lookalikes
    report = Stage(wire).judge([body])
    assert_quiet(report)
    assert report.requests[0].breakpoints == 2
