"""Calls that end at a mock or a spy."""

import asyncio
import gc
import json
from types import SimpleNamespace
from unittest import mock

import anthropic
import httpx
import pytest
import requests
from anthropic.types import TextBlock
from botocore.stub import Stubber

from pytest_cachecheck import InputError, assert_cacheable, assert_stable_prefix, check
from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.mocks import spy
from pytest_cachecheck.jsonio import thaw
from tests.capture.bodies import MODEL, URL, converse, five_markers, turn
from tests.capture.senders import bedrock

AUTOMATIC = {"model": MODEL, "max_tokens": 9, "system": "A rule. " * 999, "cache_control": {"type": "ephemeral"}}
UNKNOWN_MODEL = {"model": "test-model", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}


def talk(create, window=99, said=lambda number: f"Answer {number}", **more):
    """Edits one list in place, as most loops do."""
    history = []
    for number in range(6):
        history.append({"role": "user", "content": f"Question {number}"})
        del history[:-window]
        create(messages=history, **AUTOMATIC, **more)
        history.append({"role": "assistant", "content": said(number)})


def bodies(traffic):
    return [thaw(exchange.body) for exchange in traffic]


def awaited(function):
    return lambda **arguments: asyncio.run(function(**arguments))


STAND_INS = {
    "mock": mock.Mock,
    "client": lambda: mock.MagicMock().beta.messages.stream,
    "async": lambda: awaited(mock.AsyncMock()),
    "autospec": lambda: mock.create_autospec(lambda **_: None),
    "one mock behind another": lambda: mock.Mock(side_effect=mock.Mock()),
    "spy": spy,
    "spy on a function": lambda: spy(lambda **_: None),
    "spy on a mock": lambda: awaited(spy(mock.AsyncMock())),
}


@pytest.mark.parametrize("make", STAND_INS.values(), ids=STAND_INS)
@pytest.mark.parametrize(("window", "rules"), [(99, set()), (5, {"history-changed"})])
def test_each_call_is_copied_once_as_it_is_made(make, window, rules):
    create = make()  # before the watch, as a wider fixture would
    with watch() as traffic:
        talk(create, window)
    assert len(traffic) == 6
    assert {finding.rule for finding in check(traffic).findings} == rules
    assert "test_mocks.py" in traffic[0].origin


class Block:
    def __init__(self, text):
        self.type, self.text = "text", text


REPLIES = {
    "the SDK's block": lambda number: [TextBlock(type="text", text=f"Answer {number}")],
    "a namespace": lambda number: [SimpleNamespace(type="text", text=f"Answer {number}")],
    "a mock block": lambda number: [mock.MagicMock(type="text", text=f"Answer {number}")],
    "a mock call": lambda number: [mock.MagicMock(type="tool_use", name="not its name")],
    "the test's own class": lambda number: [Block(f"Answer {number}")],
    "a blank block": lambda number: [mock.MagicMock()],
    "blank content": lambda number: mock.MagicMock().content,
}


@pytest.mark.parametrize("said", REPLIES.values(), ids=REPLIES)
def test_a_made_up_reply_in_the_history_is_no_fault(said):
    with watch() as traffic:
        talk(mock.Mock(), said=said, temperature=anthropic.omit, timeout=object(), output_format=TextBlock)
    report = check(traffic)
    assert (len(report.requests), report.findings) == (6, [])


def test_mocks_anywhere_else_in_a_request_are_no_fault():
    given = mock.MagicMock()
    result = {"type": "tool_result", "tool_use_id": given.id, "content": given.result}
    messages = [{"role": "user", "content": given.question}, given.reply, {"role": "user", "content": [result]}]
    with watch() as traffic:
        mock.Mock()(**AUTOMATIC | {"system": given.system}, messages=messages, tools=[given.tool], thinking=given.on)
        mock.Mock()(**AUTOMATIC | {"model": given.model}, messages=messages, tools=given.tools)
    report = check(traffic)
    assert len(report.requests) == 2
    assert [finding for finding in report.findings if finding.effect == "rejected"] == []


def test_copying_a_mock_does_not_call_it():
    block = mock.MagicMock()
    with watch():
        talk(mock.Mock(), said=lambda _: [block])
    assert block.mock_calls == []


@pytest.mark.parametrize(
    ("call", "breakpoints"),
    [
        (lambda it: it(five_markers()), [5]),
        (lambda it: it.post(URL, json=five_markers()), [5]),
        (lambda it: it.post(url=URL, data=json.dumps(five_markers())), [5]),
        (lambda it: it.converse(**converse()), [2]),
        (lambda it: it("Converse", converse()), [2]),
        (lambda it: it.invoke_model(modelId=f"anthropic.{MODEL}", body=json.dumps(five_markers())), [5]),
        (lambda it: it.chat.completions.create(model=f"anthropic/{MODEL}", messages=turn()["messages"]), [1]),
        (lambda it: it.batches.create(requests=[{"custom_id": "a", "params": turn(n)} for n in (1, 2)]), [2, 2]),
        (lambda it: it.send(httpx.Request("POST", URL, json=five_markers())), [5]),
        (lambda it: it.send(requests.Request("POST", URL, json=five_markers()).prepare()), [5]),
        (lambda it: it.messages.create(**UNKNOWN_MODEL), [0]),
        (lambda it: it.chat.completions.create(**UNKNOWN_MODEL), []),
        (lambda it: it.log(model=MODEL, messages=turn()["messages"]), []),
        (lambda it: it.messages.count_tokens(model=MODEL, messages=turn()["messages"]), []),
        (lambda it: it.send(messages=["Hello"], model="x", max_tokens=1, body=3, json={}), []),
        (lambda it: it.post("http://localhost/api/chat", json=turn(head=False, final=False)), []),
    ],
)
def test_what_looks_like_a_request(call, breakpoints):
    with watch() as traffic:
        call(mock.MagicMock())
    assert [record.breakpoints for record in check(traffic).requests] == breakpoints


@pytest.mark.parametrize(
    ("name", "marked", "judged"),
    [("call_model", False, 0), ("call_model", True, 2), ("create", False, 2), ("messages.tool_runner", False, 2)],
)
def test_a_function_of_the_applications_may_add_the_markers_itself(name, marked, judged):
    function = mock.Mock(name=name)
    with watch() as traffic:
        function(**turn(1, head=marked, final=marked))
        function(**turn(2, head=False, final=False))
    assert (len(traffic), traffic.not_judged().total()) == (judged, 2 - judged)


def test_a_generator_is_left_for_the_mock_and_counted():
    with watch() as traffic:
        given = mock.Mock(side_effect=lambda messages, **_: list(messages))(**turn() | {"messages": iter([1, 2])})
    assert (given, len(traffic), traffic.not_judged().total()) == ([1, 2], 0, 1)


def test_a_mock_raises_and_records_as_ever_and_its_retry_counts_once():
    create = mock.Mock(side_effect=[TimeoutError, "reply"])
    with watch() as traffic:
        with pytest.raises(TimeoutError):
            create(**turn())
        assert create(**turn()) == "reply"
    assert (len(traffic), create.call_args_list) == (1, [mock.call(**turn())] * 2)


@pytest.mark.filterwarnings("error")
def test_a_call_that_is_cancelled_before_it_starts_warns_of_nothing():
    async def cancel():
        asyncio.create_task(mock.AsyncMock()(**turn())).cancel()
        await asyncio.sleep(0)

    with watch() as traffic:
        asyncio.run(cancel())
    gc.collect()
    assert len(traffic) == 1


def test_long_bodies_that_share_their_start_come_back_whole():
    sent = [turn(number, system="A rule. " * 9000) for number in (1, 2, 3)]
    with watch() as traffic:
        for body in sent:
            mock.Mock()(**body)
    assert bodies(traffic) == sent


def test_betas_reach_the_caller_and_not_the_body():
    with watch() as traffic:
        mock.Mock()(**turn(), betas=["one"], extra_headers={"Anthropic-Beta": "two"})
    assert (bodies(traffic), traffic[0].caller.betas) == ([turn()], {"one", "two"})


@pytest.mark.parametrize("wrap", [spy, lambda real: mock.Mock(wraps=real)], ids=["spy", "wraps"])
def test_a_call_that_is_passed_on_to_a_real_client_counts_once(cache_server, wrap):
    async def create():
        async with anthropic.AsyncAnthropic() as client:
            await wrap(client.messages.create)(**turn(3))

    with watch() as traffic, anthropic.Anthropic() as client:
        wrap(client.messages.create)(**turn(1))
        with wrap(client.messages.stream)(**turn(2)) as stream:
            stream.until_done()
        asyncio.run(create())
    assert [exchange.url for exchange in traffic] == [f"{cache_server.url}/v1/messages"] * 3


def test_a_spy_takes_a_methods_place_and_names_its_arguments(monkeypatch):
    class Client:
        def ask(self, messages, model):
            return self

    monkeypatch.setattr(Client, "ask", spy(Client.ask))
    with watch() as traffic:
        assert isinstance(Client().ask(turn()["messages"], MODEL), Client)
    assert bodies(traffic) == [{"model": MODEL, "messages": turn()["messages"]}]


@pytest.mark.parametrize("assertion", [assert_cacheable, assert_stable_prefix])
@pytest.mark.parametrize("take", [list, lambda calls: [c.kwargs for c in calls], lambda calls: (c[1] for c in calls)])
def test_calls_that_hold_one_list_are_refused_with_the_reason(assertion, take):
    talk(create := mock.Mock(), window=5)
    with pytest.raises(AssertionError, match="requests 1 and 2 hold the very same `messages` list"):
        assertion(take(create.call_args_list))
    with pytest.raises(InputError, match=r"cachecheck\.requests"):
        check(take(create.call_args_list))


def test_calls_with_lists_of_their_own_are_judged():
    create = mock.Mock()
    talk(lambda messages, **rest: create(messages=list(messages), **rest))
    assert len(assert_cacheable(create.call_args_list).requests) == 6
    assert len(assert_cacheable(create.call_args).requests) == 1


def test_a_mock_of_responses_is_watched_and_one_of_embeddings_is_not():
    client, history = mock.MagicMock(), []
    client.responses.create.return_value.output = [mock.MagicMock(), SimpleNamespace(type="reasoning", id="rs_1")]
    with watch() as traffic:
        for number in range(3):
            history.append({"role": "user", "content": f"Is berth {number} free on the first weekend in May?"})
            client.embeddings.create(model="text-embedding-3-small", input=["berth"])
            reply = client.responses.create(model="gpt-6-sol", instructions=f"It is 09:1{number}.", input=history)
            history += reply.output
    assert [len(exchange.body["input"]) for exchange in traffic] == [1, 4, 7]
    assert [finding.rule for finding in check(traffic).errors] == ["system-changed"]


def test_botocores_stubber_is_watched_and_its_retry_counts_once(cache_server):
    client = bedrock(cache_server.url)
    with watch() as traffic, Stubber(client) as stubber:
        stubber.add_client_error("invoke_model", "ThrottlingException", http_status_code=429)
        stubber.add_response("invoke_model", {"body": b"{}", "contentType": "application/json"})
        stubber.add_client_error("converse", "AccessDeniedException", http_status_code=403)
        arguments = {"modelId": f"anthropic.{MODEL}", "body": json.dumps(five_markers())}
        with pytest.raises(client.exceptions.ThrottlingException):
            client.invoke_model(**arguments)
        assert client.invoke_model(**arguments)["body"] == b"{}"
        with pytest.raises(client.exceptions.AccessDeniedException):
            client.converse(**converse())
    client.close()
    report = check(traffic)
    assert [record.breakpoints for record in report.requests] == [5, 2]
    assert "too-many-breakpoints" in [finding.rule for finding in report.errors]
    assert cache_server.requests == []
