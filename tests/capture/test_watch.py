import asyncio
import inspect
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from unittest import mock

import aiohttp
import anthropic
import httpx
import httpx2
import pytest
import requests
import respx
import vcr
from botocore.awsrequest import AWSResponse

from pytest_cachecheck import check
from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.clients import HOOKS
from pytest_cachecheck.jsonio import thaw
from tests.capture.bodies import URL, converse, reply, text, turn
from tests.capture.senders import SENDERS, bedrock, serving


def answering(handler=lambda request: httpx.Response(200)):
    return httpx.Client(transport=httpx.MockTransport(handler))


def hooked_methods():
    return [vars(getattr(import_module(hook.module), hook.owner))[hook.method] for hook in HOOKS]


@pytest.mark.parametrize("send", SENDERS)
def test_each_client_is_seen_once_live_recording_and_replaying(send, base, tmp_path):
    with watch() as traffic:
        send(base, turn(1))
        for number, mode in ((2, "once"), (3, "none")):
            with vcr.use_cassette(tmp_path / "tape.yaml", record_mode=mode):
                send(base, turn(number))
    assert [thaw(exchange.body) for exchange in traffic] == [turn(1), turn(2), turn(3)]
    assert all(exchange.origin.rpartition(":")[0].endswith("tests/capture/senders.py") for exchange in traffic)
    assert [call.played is not None for call in traffic.calls] == [False, False, True]


def test_aiohttp_without_a_session(base):
    async def post():
        async with aiohttp.request("POST", f"{base}/v1/messages", json=turn()) as response:
            return response.status

    with watch() as traffic:
        assert asyncio.run(post()) == 200
    assert len(traffic) == 1


def test_under_respx():
    with respx.mock as router, watch() as traffic:
        router.post(URL).respond(json=reply())
        httpx.post(URL, json=turn(), verify=False)
    assert [exchange.url for exchange in traffic] == [URL]


def test_botocore_answered_by_an_event_handler(base):
    client = bedrock(base)
    answer = AWSResponse(base, 200, {}, mock.Mock(stream=lambda: [b"{}"]))
    client.meta.events.register("before-send", lambda **_: answer)
    with watch() as traffic:
        client.converse(**converse())
    assert [record.breakpoints for record in check(traffic).requests] == [2]


def test_origin_is_the_line_that_called_the_library():
    with watch() as traffic:
        answering().post(URL, json=turn())
        line = inspect.currentframe().f_lineno - 1
    assert traffic[0].origin.endswith(f"test_watch.py:{line}")


def test_retries_are_dropped_but_repeats_are_kept():
    statuses = iter([529, 429, 200, 200])
    transport = httpx2.MockTransport(
        lambda request: httpx2.Response(next(statuses), json=reply(), headers={"retry-after-ms": "1"})
    )
    client = anthropic.Anthropic(base_url=URL, api_key="dummy", http_client=httpx2.Client(transport=transport))
    with watch() as traffic:
        client.messages.create(**turn())
        client.messages.create(**turn())
    assert [exchange.status for exchange in traffic] == [None, None]


def test_a_request_that_fails_is_seen_and_its_error_is_untouched():
    def refuse(request):
        raise httpx.ConnectError("refused")

    with watch() as traffic, pytest.raises(httpx.ConnectError, match="refused"):
        answering(refuse).post(URL, json=turn())
    assert len(traffic) == 1


def test_one_client_on_top_of_another_is_one_request(base):
    def forward(request):
        return httpx.Response(requests.post(f"{base}/v1/messages", data=request.content).status_code)

    with watch() as traffic:
        answering(forward).post("http://127.0.0.1:9/proxy", json=turn())
    assert [exchange.url for exchange in traffic] == [f"{base}/v1/messages"]


def test_a_request_made_by_an_app_under_a_test_client_is_seen():
    with watch() as traffic:
        app = answering(lambda request: answering().post(URL, json=turn()))
        app.post("http://127.0.0.1:9/chat", json={"question": "hello"})
    assert [thaw(exchange.body) for exchange in traffic] == [turn()]


def test_a_gateway_under_test_is_judged_by_what_it_sends_on():
    def gateway(request):
        return answering().post(URL, json=turn(len(json.loads(request.content)["messages"]) // 2 + 1))

    with watch() as traffic:
        for number in (1, 2):
            answering(gateway).post(URL, json=turn(number, head=False, final=False))
    assert [thaw(exchange.body) for exchange in traffic] == [turn(1), turn(2)]


def test_a_task_that_outlives_the_call_that_started_it_sends_requests_of_its_own():
    tasks = []

    async def follow_up():
        for number in (1, 2):
            answering().post(URL, json=turn(number))

    def start(request):
        tasks.append(asyncio.create_task(follow_up()))
        return httpx.Response(200)

    async def main():
        answering(start).post(URL, json=turn(1))
        await tasks[0]

    with watch() as traffic:
        asyncio.run(main())
    assert len(traffic) == 3


def test_a_streamed_body_is_left_for_the_transport():
    with watch():
        echoed = answering(lambda request: httpx.Response(200, content=request.content))
        assert echoed.post(URL, content=iter([b'{"messages"', b": []}"])).json() == {"messages": []}


def test_threads_lose_nothing():
    client = answering()
    with watch() as traffic, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: client.post(URL, json=turn()), range(200)))
    assert len(traffic) == 200


def test_only_the_innermost_watch_listens():
    with watch() as outer:
        with watch() as inner:
            answering().post(URL, json=turn(1))
        answering().post(URL, json=turn(2))
    assert [[thaw(exchange.body) for exchange in traffic] for traffic in (inner, outer)] == [[turn(1)], [turn(2)]]


def test_usage_from_a_mock_is_not_taken_as_evidence():
    with watch() as traffic:
        client = answering(lambda request: httpx.Response(200, json=reply()))
        for number in (1, 2):
            client.post(URL, json=turn(number, system=f"It is 10:04:0{number}."))
    assert [finding.rule for finding in check(traffic).errors] == ["system-changed"]


@pytest.mark.parametrize("how", ["whole", "streamed", "async"])
def test_a_thread_is_rebuilt_from_the_replies(how):
    events = [
        {"type": "message_start", "message": reply() | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": text("")},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Answer 1"}},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    content = (json.dumps(reply()) if how == "whole" else stream).encode()

    async def post_async(url, body):
        async with httpx2.AsyncClient(verify=False) as client, client.stream("POST", url, json=body) as response:
            return await response.aread()

    def post(url, body):
        if how == "whole":
            return httpx2.post(url, json=body, verify=False).content
        if how == "async":
            return asyncio.run(post_async(url, body))
        with httpx2.stream("POST", url, json=body, verify=False) as response:
            return response.read()

    second = turn(2) | {"thread": {"type": "continue", "previous_message_id": "msg_1"}}
    second["messages"] = second["messages"][-1:]
    with serving(lambda handler: (200, {}, content)) as base, watch() as traffic:
        for body in (turn(1) | {"thread": {"type": "create"}}, second):
            assert post(f"{base}/v1/messages", body) == content
    report = check(traffic)
    assert (len(report.requests), report.not_judged) == (2, {})


def test_everything_is_restored_even_after_an_error():
    before, finders = hooked_methods(), list(sys.meta_path)
    with pytest.raises(KeyError), watch():  # noqa: PT012
        assert not set(hooked_methods()) & set(before)
        raise KeyError
    assert (hooked_methods(), sys.meta_path) == (before, finders)


def test_a_patch_made_on_top_of_ours_is_left_in_place(monkeypatch):
    monkeypatch.setattr(httpx.Client, "send", httpx.Client.send)
    with watch():
        ours = httpx.Client.send
        httpx.Client.send = theirs = lambda *args, **kwargs: ours(*args, **kwargs)
    assert httpx.Client.send is theirs
    with watch() as traffic:
        answering().post(URL, json=turn())
    assert len(traffic) == 1


def test_a_client_is_hooked_when_it_is_imported_and_never_imported_for_us():
    script = f"""
import sys
from pytest_cachecheck.capture import watch
with watch() as traffic:
    assert not {{"httpx", "httpx2", "requests", "aiohttp", "botocore", "vcr"}} & sys.modules.keys()
    import httpx
    httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(200))).post({URL!r}, json={turn()})
print(len(traffic), hasattr(httpx.Client.send, "__wrapped__"), type(httpx.__loader__).__name__)
"""
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", script], encoding="utf-8")
    assert printed.split() == ["1", "False", "SourceFileLoader"]
