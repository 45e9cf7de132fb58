"""The ways in which a Python builder takes its input and gives its output."""

import asyncio
import dataclasses
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from uuid import UUID

import httpx
import msgspec
import pytest

from pytest_cachecheck import InputError, place_breakpoints
from pytest_cachecheck.builders import BuilderError, BuilderInput, Hung, Timeout, Unsupported, open_builder
from pytest_cachecheck.conformance.suite import SuiteOptions
from tests.conformance import builders
from tests.conformance.support import command, not_passed, outcomes, run

REQUEST = {"model": "claude-sonnet-5", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}


@dataclasses.dataclass
class RawJson:
    encoded: str


class RawMessage(bytes):
    pass


@pytest.mark.parametrize(
    ("raw", "read"),
    [
        (bytes, bytes.decode),
        (RawMessage, bytes.decode),
        (RawJson, lambda it: it.encoded),
        (msgspec.Raw, lambda it: bytes(it).decode()),
    ],
)
def test_raw_blocks_go_in_and_come_out_as_the_builders_own_type(raw, read):
    seen = set()

    def builder(request):
        messages = []
        for message in request["messages"]:
            items = builders.listed(message["content"])
            seen.update(map(type, items))
            messages.append(message | {"content": [item if isinstance(item, dict) else read(item) for item in items]})
        body = builders.leaves_raw_blocks_encoded(request | {"messages": messages})
        for message in body["messages"]:
            message["content"] = [raw(item) if raw is RawJson else raw(item.encode()) for item in message["content"]]
        return body

    assert not_passed(builder, "raw", "malformed", raw=raw) == {}
    assert seen == {dict, raw}


def test_an_opaque_raw_type_is_recognised_when_it_is_passed_through():
    def passes_through(request):
        return request | {"cache_control": builders.MARKER}

    assert (
        outcomes(passes_through, "final-image-raw", "malformed-null-last", raw=lambda text: object()) == ["passed"] * 2
    )


def test_a_raw_type_that_refuses_malformed_text_skips_that_case():
    assert outcomes(place_breakpoints, "final-image-raw", "malformed-not-json-last", raw=json.loads) == [
        "passed",
        "skipped",
    ]


def test_cases_with_raw_blocks_are_skipped_for_a_builder_that_takes_none():
    results = run(place_breakpoints, options=SuiteOptions(never=("raw",)))
    skipped = {result.case.name for result in results if result.outcome == "skipped"}
    assert {"final-image-raw", "malformed-null-last", "turns-tool-loop-raw"} <= skipped
    assert "content-json-string" not in skipped


def test_unsupported_is_a_skip_with_its_reason():
    def builder(request):
        raise Unsupported("no images")

    [result] = run(builder, "final-image-blocks")
    assert (result.outcome, result.output) == ("skipped", "no images")


class SdkBlock:
    def __init__(self, fields):
        self.fields = fields

    def model_dump(self, **_):
        return self.fields


@pytest.mark.parametrize("wrap", [dict, SdkBlock])
def test_keyword_arguments_are_judged_as_the_sdk_would_send_them(wrap):
    def builder(request):
        body = builders.clean(request)
        for message in body["messages"]:
            message["content"] = [wrap(block) for block in message["content"]]
        return body | {"timeout": object(), "extra_body": {"cache_control": builders.MARKER}}

    assert not_passed(builder, "turns-") == {}


def transport():
    return httpx.MockTransport(lambda request: httpx.Response(200, json={"content": []}))


@pytest.mark.parametrize(
    "returns", [lambda response: None, httpx.Response.json, lambda response: "a reply", lambda it: it]
)
def test_a_builder_that_sends_is_judged_on_the_wire(returns):
    def sender(build):
        def send(request):
            client.post("/v1/messages", json=build(request))
            return returns(client.post("/v1/messages/count_tokens", json=request))

        return send

    with httpx.Client(transport=transport(), base_url="http://127.0.0.1") as client:
        assert not_passed(sender(place_breakpoints), "turns-strings", "malformed-null", "final-image") == {}
        assert outcomes(sender(builders.leaves_raw_blocks_encoded), "final-image-raw") == ["wrong"]
        assert outcomes(sender(builders.clean), "final-user-string") == ["wrong"]


def test_an_async_builder_may_send_and_the_test_may_be_async_too():
    async def send(request):
        async with httpx.AsyncClient(transport=transport()) as client:
            await client.post("http://127.0.0.1/v1/messages", json=place_breakpoints(request))

    async def test():
        return outcomes(send, "turns-strings")

    assert asyncio.run(test()) == ["passed"]


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        (lambda request: request["missing"], "the builder raised KeyError"),
        (lambda request: sys.exit(0), "the builder raised SystemExit"),
        (lambda request: "{cut", "the builder returned a str that is neither a request nor a list of messages"),
        (lambda request: request | {"x": object()}, "the builder's request cannot be written as JSON"),
        # The SDKs refuse these, although msgspec could write them.
        (lambda request: request | {"temperature": Decimal("0.2")}, "the builder's request cannot be written as JSON"),
        (
            lambda request: request | {"tools": [{"name": UUID(int=1)}]},
            "the builder's request cannot be written as JSON",
        ),
    ],
)
def test_a_builder_that_gives_no_request_is_errored_not_wrong(builder, message):
    [result] = run(builder, "final-user-string")
    assert (result.outcome, result.findings[0].message) == ("errored", message)


def test_a_traceback_shows_the_builders_frames_and_none_of_ours():
    [result] = run(lambda request: request["missing"], "final-user-string")
    assert "test_functions.py" in result.output
    assert "deadline.py" not in result.output


@pytest.mark.parametrize("way", ["sync", "async", "blocking async", "off the main thread"])
def test_a_hang_fails_its_case_and_the_run_goes_on(way):
    released = threading.Event()

    def blocks(request):
        if len(request["messages"]) == 1:
            released.wait(60)
        return place_breakpoints(request)

    async def waits(request):
        await asyncio.sleep(60 * (len(request["messages"]) == 1))
        return place_breakpoints(request)

    async def blocks_the_loop(request):
        return blocks(request)

    def both_cases():
        builder = {"async": waits, "blocking async": blocks_the_loop}.get(way, blocks)
        return outcomes(builder, "final-user-string", "final-assistant-string", timeout=0.15)

    with ThreadPoolExecutor() as threads:
        results = threads.submit(both_cases).result() if way == "off the main thread" else both_cases()
    released.set()
    assert results == ["errored", "passed"]


def test_a_builder_that_never_answers_is_not_waited_for_again_and_again():
    calls = []
    builder = open_builder(lambda request: (calls.append(1), time.sleep(60)), timeout=0.005)
    for _ in range(20):
        with pytest.raises(Hung):
            builder.build(BuilderInput(REQUEST))
    assert len(calls) <= 5


def test_after_one_hang_the_wait_follows_the_builders_own_pace():
    timeout = Timeout(10)
    waits = [timeout.seconds]
    timeout.slowest = 0.5
    waits.append(timeout.seconds)
    timeout.hangs = 1
    assert [*waits, timeout.seconds] == [30, 10, 2]


def test_a_call_leaves_the_request_alone_and_sets_the_clock():
    def builder(request):
        request["system"] = time.strftime("%Y", time.gmtime())

    exchange = open_builder(builder).build(BuilderInput(REQUEST, clock=1e9)).exchange(request=4)
    assert (exchange.body["system"], exchange.request) == ("2001", 4)
    assert "system" not in REQUEST


def test_a_list_is_not_taken_for_a_command():
    with pytest.raises(InputError, match="a function or a Command, not a list"):
        open_builder(["./builder"])


@pytest.mark.parametrize("in_a_process", [False, True])
def test_a_request_that_is_nested_too_deeply_is_the_builders_failure(tmp_path, in_a_process):
    deep = '{"messages": %s}' % ("[" * 300 + "]" * 300)
    answer = f"""return '{{"id": "%s", "body": {deep}}}' % question["id"]"""
    builder = command(tmp_path, answer) if in_a_process else lambda request: json.loads(deep)
    with open_builder(builder) as opened, pytest.raises(BuilderError, match="nested deeper than the limit of 256"):
        opened.build(BuilderInput(REQUEST))
