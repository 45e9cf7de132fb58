"""Credentials in URLs, under a credential's name and in base64 are removed, and what the kit judges stays the same."""

import json
from base64 import b64decode, b64encode, urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import quote

import pytest
import requests
import vcr

from pytest_cachecheck import check, vcr_config
from pytest_cachecheck.readers.streams import events_in
from pytest_cachecheck.recording.secrets import Secrets
from tests.capture.bodies import turn
from tests.capture.senders import serving
from tests.capture.test_secrets import STREAMS, knowing, record_and_replay, stored

KEY = "made-up-SECRET0123456789"


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "tape.yaml"


def scrubbed(value, secrets=None):
    secrets = secrets or Secrets()
    once = secrets.scrub_body(json.dumps(value).encode())
    assert secrets.scrub_body(once) == Secrets().scrub_body(once) == once
    return json.loads(once)


URLS = [
    "https://example.com/sse?searchApiKey={}&lang=en",
    "https://example.com/callback#access_token={}&state=1",
    "https://example.com/#/reset?token={}",
    "https://example.com/maps?a=1&amp;key={}",
    "https://files.example.com/a.png?X-Amz-Expires=60&X-Amz-Signature={}",
    "postgres://app:{}@db.example.com:5432/app",
    "https://{}@git.example.com/app.git",
    "https://example.com/login?next=https://example.org/?token={}",
]
PLACES = {
    "a server": lambda url: turn() | {"mcp_servers": [{"name": "a", "url": url}]},
    "a tool": lambda url: {"model": "gpt-5.6", "input": "Hi", "tools": [{"type": "mcp", "server_url": url}]},
    "a sentence": lambda url: turn(ask=f"See [this]({url}), or {url}. 请看{url}。谢谢"),
    "a tool's JSON": lambda url: turn(ask=json.dumps([url]).replace("/", r"\/").replace("&", r"\u0026")),
    "other traffic": lambda url: {"links": [url], url: 1},
    "an error": lambda url: {"error": {"message": f"cannot reach {url}"}},
}


@pytest.mark.parametrize("url", URLS)
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_url_loses_its_credential_and_nothing_else(url, place):
    assert scrubbed(place(url.format(KEY))) == place(url.format("REDACTED"))


def test_a_url_that_is_encoded_as_a_parameter():
    form = "next=" + quote("https://example.org/?a=1&sig=", safe="")
    assert Secrets().scrub_body(f"{form}{KEY}&b=2".encode()).decode() == f"{form}REDACTED&b=2"


@pytest.mark.parametrize("url", ["https://example.com/s/{}/mcp", "https://example.com/mcp?profile={}"])
def test_a_servers_url_may_hold_its_key_under_no_name(url):
    secrets, place = Secrets(), PLACES["a server"]
    assert scrubbed(place(url.format(KEY)), secrets) == place(url.format("REDACTED"))
    assert scrubbed({"error": f"Not {KEY}."}, secrets) == {"error": "Not REDACTED."}


@pytest.mark.parametrize("location", ["https://example.com/back#access_token={}&state=1", "/back#token={}", "/back#{}"])
def test_a_redirects_fragment(tape, location):
    replayed = record_and_replay(tape, requests.post, headers={"location": location.format(KEY)})
    assert replayed.headers["location"] == location.format("REDACTED")


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/search?keyword=prompt-caching-2027&author=someone1234&max_tokens=10000000",
        "https://example.com/browse?key=PROJECT-1234&code=en-US#section-2-getting-started",
        "https://example.com/get?key=reports/2027/summary.pdf&pageToken=CAoQAhoGCAAQABgB",
        "https://example.com/v1?api_key=YOUR_API_KEY&token=${GITHUB_TOKEN}&secret=$CLIENT_SECRET_2&password=abc123",
        "postgres://user:password@localhost:5432/app?contact=a@example.com",
        "ssh://git@example.com/app.git",
        "https://example.com/commit/0123456789abcdef0123456789abcdef01234567",
    ],
)
def test_an_ordinary_url_in_a_prompt_keeps_its_bytes(url):
    assert scrubbed(turn(ask=url)) == turn(ask=url)


def test_a_search_term_is_no_key():
    secrets = Secrets()
    secrets.note_url("https://example.com/search?keywords=Python3.14")
    assert scrubbed(turn(ask="Python3.14"), secrets) == turn(ask="Python3.14")


@pytest.mark.parametrize("system", ["See https://example.com/a.pdf?sig={}", "Your session is {}."])
@pytest.mark.parametrize(("keys", "rules"), [("aaa", []), ("abc", ["system-changed"])])
def test_a_prefix_changes_in_the_cassette_just_when_it_did_on_the_wire(tape, system, keys, rules):
    bodies = [turn(n, system=system.format(KEY + key) + " Be brief." * 900) for n, key in enumerate(keys, 1)]
    with serving(lambda _: (200, {}, b"{}")) as base, vcr.use_cassette(tape, **vcr_config()):
        for body in bodies:
            requests.post(f"{base}/v1/messages", json=body)
        for key in keys:
            requests.post(base, headers={"x-session-token": KEY + key})
    assert "SECRET" not in repr(stored(tape))
    assert [it.rule for it in check(tape).errors] == [it.rule for it in check(bodies).errors] == rules


@pytest.mark.parametrize(("encode", "event"), STREAMS.values(), ids=STREAMS)
@pytest.mark.parametrize("size", [1, 7, 45])
def test_a_streamed_answer_is_stored_as_the_history_that_repeats_it(encode, event, size):
    words = f"https://example.com/a?token={KEY}a or https://example.com/b?token={KEY}b, {b64encode(KEY.encode())}."
    stream = b"".join(encode(event(0, words[at : at + size])) for at in range(0, len(words), size))
    secrets = knowing(KEY)

    def piece(value):
        inner = [it for key, it in value.items() if "ndex" not in key and key != "type"][-1]
        return inner if isinstance(inner, str) else piece(inner[0] if isinstance(inner, list) else inner)

    answer = "".join(map(piece, events_in(secrets.scrub_body(stream))))
    assert scrubbed(turn(system=words), secrets) == turn(system=answer)
    assert "SECRET" not in answer


def test_addresses_in_a_stream_are_not_joined():
    def results(key):
        urls = [f"https://example.com/?token={key}", "https://example.org/"]
        return f"event: a\ndata: {json.dumps({'content': [{'url': url} for url in urls]})}\n\n".encode()

    assert Secrets().scrub_body(results(KEY)) == results("REDACTED")


SETTINGS = {"type": "bearer", "expires": "2027-01-01T00:00:00Z", "region": "us-east-1", "model": "claude-sonnet-4-6"}
NESTED = {
    "a value": lambda key: {"client_secret": {"value": key} | SETTINGS},
    "any name": lambda key: {"credentials": {"stage": [{"current": key} | SETTINGS]}},
    "a list": lambda key: {"api_keys": [key]},
    "in a request": lambda key: turn() | {"vertex_credentials": {"blob": key}},
    "JSON in a string": lambda key: {"body": json.dumps({"token": {"id": key}})},
    "Secrets Manager": lambda key: {"Name": "app", "SecretString": key},
    "several in one": lambda key: {"SecretString": json.dumps({"ANTHROPIC": key} | SETTINGS)},
    "Parameter Store": lambda key: {"Parameter": {"Type": "SecureString", "Value": key}},
    "Vault": lambda key: {"lease_duration": 0, "data": {"data": {"anthropic": key} | SETTINGS}},
    "Azure": lambda key: {"value": key, "id": "https://app.vault.example/secrets/anthropic/1"},
    "Google": lambda key: {"name": "projects/1/secrets/anthropic/versions/1", "payload": {"data": key}},
    "Kubernetes": lambda key: {"kind": "Secret", "data": {"anthropic": key}},
}


@pytest.mark.parametrize("holding", NESTED.values(), ids=NESTED)
@pytest.mark.parametrize("key", [KEY, b64encode(KEY.encode()).decode()], ids=["plain", "base64"])
def test_a_nested_secret_is_removed_and_then_known_but_its_neighbours_stay(holding, key):
    secrets = Secrets()
    assert scrubbed(holding(key), secrets) == holding("REDACTED")
    assert scrubbed(turn(system=f"{KEY} {SETTINGS}"), secrets) == turn(system=f"REDACTED {SETTINGS}")


@pytest.mark.parametrize(
    "text", ["a=1&user[password]={}", "client_secret%5Bvalue%5D={}", "<Password>\n <Value>{}</Value></Password>"]
)
def test_a_nested_secret_in_a_form_or_xml(text):
    assert Secrets().scrub_body(text.format(KEY).encode()).decode() == text.format("REDACTED")


def test_a_tools_schema_from_a_server_is_kept():
    about = {"type": "string", "title": "Api Key", "description": "The key to sign in with.", "$ref": "#/$defs/Key"}
    listing = {"tools": [{"inputSchema": {"properties": {"api_key": about}}}], "data": {"value": KEY}}
    assert scrubbed(listing) == listing


@pytest.mark.parametrize(("encode", "decode"), [(b64encode, b64decode), (urlsafe_b64encode, urlsafe_b64decode)])
@pytest.mark.parametrize("before", ["", "a", "a:", "???"])
@pytest.mark.parametrize("after", ["", "\n", "?>é and on"])
@pytest.mark.parametrize("key", [KEY, f"{KEY}?", f"~~~{KEY}>>"])
def test_a_base64_copy_loses_the_secret_and_still_decodes(encode, decode, before, after, key):
    copy = scrubbed({"blob": encode(f"{before}{key}{after}".encode()).decode()}, knowing(key))["blob"]
    assert decode(copy).decode().replace("X", "") == f"{before}REDACTED{after}"


def test_a_key_that_is_fetched_in_base64_and_used_later_replays(tape):
    def send(base):
        key = b64decode(requests.post(base).json()["blob"]).decode()
        return key, requests.post(base, headers={"x-api-key": key})

    key, _ = record_and_replay(tape, send, json.dumps({"blob": b64encode(KEY.encode()).decode()}).encode())
    assert key.startswith("REDACTED")
