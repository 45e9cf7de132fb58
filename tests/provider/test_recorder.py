import json
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from pytest_cachecheck.provider.recorder import Recorder
from pytest_cachecheck.provider.server import CacheServer
from tests.provider.support import MARKER, assistant, post, request, text, user

SECRET = "made-up-secret-0123456789"
QUOTING = request(user(text(f"My key is {SECRET}.", MARKER)))


@pytest.fixture
def record(tmp_path):
    def record(*requests, file=tmp_path / "sent.jsonl"):
        with CacheServer() as server:
            server.request_log.recorder = Recorder(str(file))
            for arguments in requests:
                assert post(server.url, **arguments)[0] == 200
            server.request_log.stop_recording()
            return server.report().problems or list(map(json.loads, Path(file).read_bytes().splitlines()))

    return record


LEAKS = {
    "header": [{"body": QUOTING, "headers": {"x-api-key": SECRET}}],
    "query": [{"body": QUOTING, "path": f"/v1/messages?key={SECRET}"}],
    "field": [{"body": QUOTING | {"api_key": SECRET}}],
    "mcp": [{"body": request(mcp_servers=[{"name": "m", "authorization_token": SECRET}])}] * 2,
    "url": [{"body": request(mcp_servers=[{"name": "m", "url": f"https://mcp.example/?apiKey={SECRET}"}])}] * 2,
    "aws": [{"body": QUOTING, "headers": {"authorization": f"AWS4-HMAC-SHA256 Credential={SECRET}/x, Signature=1"}}],
    "known later": [{"body": QUOTING}, {"body": QUOTING, "headers": {"authorization": f"Bearer {SECRET}"}}],
}


@pytest.mark.parametrize("requests", LEAKS.values(), ids=LEAKS)
def test_it_holds_no_credential(record, requests):
    entries = record(*requests)
    assert (len(entries), SECRET in json.dumps(entries)) == (len(requests), False)


def test_prompts_stay_equal_or_different_although_a_secret_is_known_only_later(record):
    keys = [f"{SECRET}{end}" for end in ("a", "b", "a", "b")]
    sent = [{"body": request(system=f"{key} {b64encode(key.encode())}")} for key in keys]
    sent[2]["headers"] = {"x-api-key": keys[0], "x-other-key": keys[1]}
    systems = [entry["body"]["system"] for entry in record(*sent)]
    assert systems[0] == systems[2] != systems[1] == systems[3]
    assert [b64decode(system.split("'")[1])[:8] for system in systems] == [b"REDACTED"] * 4


def test_bodies_are_whole_and_each_on_one_line(record):
    first = [user(text("One\nline"))]
    bodies = [request(*first), request(*first, assistant(text("Two")), user(text("Three", MARKER)))]
    entries = record(*({"body": json.dumps(body, indent=2)} for body in bodies))
    assert [json.dumps(entry["body"]) for entry in entries] == list(map(json.dumps, bodies))


def test_accounts_and_betas_can_still_be_told_apart(record):
    entries = record(*({"body": request(), "headers": {"x-api-key": key, "anthropic-beta": "b"}} for key in "aba"))
    assert [entry["headers"]["authorization"] for entry in entries] == ["REDACTED-1", "REDACTED-2", "REDACTED-1"]
    assert entries[0]["headers"]["anthropic-beta"] == "b"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_fails_the_run_and_not_the_request(record):
    [problem] = record({"body": request()}, file="/dev/full")
    assert "cannot write the recording" in problem.message
