"""What healthy repositories hold, and must not fail for."""

import pytest

from pytest_cachecheck.config import Settings
from pytest_cachecheck.engine.files import check_paths
from pytest_cachecheck.jsonio import thaw
from tests.readers.recorders import URL, answer, body, entry, lines, load, save, text
from tests.traffic import conversation


def checked(tmp_path, name, data):
    save(tmp_path, "healthy.jsonl", lines(entry()))
    save(tmp_path, name, data)
    return check_paths([tmp_path], Settings())


@pytest.mark.parametrize(("status", "code"), [(404, 0), (400, 1), (429, 1)])
def test_a_negative_test_that_reached_no_model(tmp_path, status, code):
    refused = {"url": URL, "status": status, "body": body() | {"max_tokens": 0, "stream": True}}
    assert checked(tmp_path, "a.jsonl", lines(refused)).exit_code() == code


@pytest.mark.parametrize(
    ("model", "code"), [("us.amazon.nova-pro-v1", 0), ("meta.llama4", 0), ("anthropic.claude-opus-5", 2), ("a1b2", 2)]
)
def test_a_damaged_request_matters_only_if_it_may_be_to_claude(tmp_path, model, code):
    url = f"https://bedrock-runtime.us-east-1.amazonaws.com/model/{model}/converse"
    assert checked(tmp_path, "a.jsonl", lines({"url": url, "body": '{"messages": [x'})).exit_code() == code


def test_a_bare_line_feed_in_an_httprr_header(tmp_path):
    sent = f"POST {URL} HTTP/1.1\r\nHost: a\nUser-Agent: scrubbed\n\r\n{text(body())}".encode()
    received = f"HTTP/2.0 200 OK\r\nDate: x\n\n{text(answer())}".encode()
    [found] = load(
        save(tmp_path, "a.httprr", b"httprr trace v1\n%d %d\n" % (len(sent), len(received)) + sent + received)
    )
    assert (thaw(found.body), found.reply.id) == (body(), "msg_0")


@pytest.mark.parametrize(
    ("document", "code"),
    [
        ({"guide": f"Send {text(body())} to {URL} and read {text(answer())}."}, 0),
        ({"example": f'fetch("{URL}", {text(body())}) // {text(answer())}'}, 0),
        ({"to": URL, "sent": text(body()), "got": text(answer())}, 2),
    ],
)
def test_prose_that_quotes_the_api_is_no_unread_traffic(tmp_path, document, code):
    assert checked(tmp_path, "a.json", text({"items": [document]})).exit_code() == code


def test_a_request_with_a_path_and_no_host(tmp_path):
    pair = {"request": {"path": "/v1/messages", "body": body()}, "response": {"status": 200, "body": answer()}}
    assert len(checked(tmp_path, "a.jsonl", lines(pair)).requests) == 2


@pytest.mark.parametrize("in_the_body", [False, True])
def test_an_azure_deployment_is_the_model_that_answers(tmp_path, in_the_body):
    url = "https://x.openai.azure.com/openai/" + ("v1" if in_the_body else "deployments/gpt-4o") + "/chat/completions"
    named = {"model": "prod"} if in_the_body else {}
    log = [{"url": url, "body": named | {"messages": it["messages"]}} for it in conversation(3)]
    log[0]["response"] = {"id": "chatcmpl-1", "model": "gpt-5-mini-2025-08-07"}
    report = check_paths([save(tmp_path, "a.jsonl", lines(*log))], Settings())
    assert [record.model for record in report.requests] == ["gpt-5-mini-2025-08-07"] * 3
