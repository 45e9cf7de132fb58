"""A credential that a request carries is stored nowhere, and everything else is stored as it was."""

import gzip
import io
import json
import pickle
import zlib
from base64 import b64decode, b64encode
from urllib.parse import quote

import pytest
import requests
import vcr
import yaml
import zstandard
from botocore.eventstream import EventStreamBuffer

from pytest_cachecheck import check, vcr_config
from pytest_cachecheck.aws_frames import frame as aws_frame
from pytest_cachecheck.errors import InputError
from pytest_cachecheck.readers.streams import events_in
from pytest_cachecheck.recording.secrets import Secrets
from tests.capture.bodies import reply, turn
from tests.capture.senders import serving

KEY = "made/up+SECRET0123="
WITH_KEY = {"headers": {"x-api-key": KEY}}
MCP = json.dumps(turn() | {"mcp_servers": [{"name": "tracker", "authorization_token": KEY}]}).encode()
ERROR = json.dumps({"error": {"message": f"{KEY} is wrong", "usage": 1}}).encode()


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "tape.yaml"


def stored(tape):
    return yaml.safe_load(tape.read_text(encoding="utf-8"))["interactions"]


def record_and_replay(tape, send, content=b"{}", headers=None, **options):
    """The replayed response. Bodies must match too, which shows that scrubbing them twice changes nothing."""
    options["match_on"] = ["method", "uri", "raw_body"]
    with serving(lambda _: (200, headers or {}, content)) as base, vcr.use_cassette(tape, **vcr_config(**options)):
        send(base)
    assert "SECRET" not in repr(stored(tape))
    with vcr.use_cassette(tape, **vcr_config(record_mode="none", **options)):
        return send(base)


def knowing(key):
    secrets = Secrets()
    secrets.note_header("x-api-key", key)
    return secrets


@pytest.mark.parametrize(
    "carried",
    [
        WITH_KEY,
        {"headers": {"x-unheard-of": f"Bearer {KEY}"}},
        {"headers": {"cookie": f"session={KEY}; theme=dark"}},
        {"headers": {"authorization": f"AWS4-HMAC-SHA256 Credential=AKIA0/2027, Signature={KEY}"}},
        {"auth": ("user", KEY)},
        {"params": {"key": KEY}},
        {"json": turn() | {"api_key": KEY}},
        {"json": turn() | {"extra_headers": {"Authorization": f"Bearer {KEY}"}}},
        {"data": {"client_secret": KEY}},
        {"data": f"<Login><Password>{KEY}</Password></Login>"},
        {"data": f'--b\r\nContent-Disposition: form-data; name="api_key"\r\n\r\n{KEY}\r\n--b--\r\n'},
    ],
)
def test_an_echo_is_removed_however_the_key_was_carried(tape, carried):
    assert "REDACTED is wrong" in record_and_replay(tape, lambda base: requests.post(base, **carried), ERROR).text


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(reply() | {"content": [{"type": "text", "text": KEY}]}),
        json.dumps({KEY: "unknown"}).replace("/", r"\/"),
        json.dumps({"detail": json.dumps({"got": KEY}).replace("/", r"\/")}),
        f'event: error\ndata: {{"message": "{KEY}"}}\n\n',
        f"<p>No such page: /?k={quote(KEY, safe='')}</p>",
        f'{{"usage": 1, "cut": "{KEY}',
    ],
)
def test_an_echo_is_removed_from_a_body_of_any_shape(tape, content):
    assert "REDACTED" in record_and_replay(tape, lambda base: requests.post(base, **WITH_KEY), content.encode()).text


def test_an_echo_is_removed_from_urls_and_headers(tape):
    def send(base):
        return requests.post(f"{base}/keys/{quote(KEY)}", params={"page": KEY}, **WITH_KEY)

    replayed = record_and_replay(tape, send, headers={"location": f"/new/{KEY}", "x-amzn-errortype": KEY})
    assert (replayed.headers["location"], replayed.headers["x-amzn-errortype"]) == ("/new/REDACTED", "REDACTED")


@pytest.mark.parametrize("shape", [io.BytesIO, bytearray, gzip.compress, zlib.compress])
def test_a_request_of_any_shape_is_scrubbed_and_can_be_checked(tape, shape):
    record_and_replay(tape, lambda base: requests.post(f"{base}/v1/messages", data=shape(MCP)), ERROR)
    assert [record.breakpoints for record in check(tape).requests] == [2]


def test_a_key_that_is_split_between_the_chunks_of_an_iterator(tape):
    cut = MCP.index(b"CRET")
    with vcr.use_cassette(tape, **vcr_config()) as cassette:
        request = vcr.request.Request("POST", "http://127.0.0.1:9/", iter([MCP[:cut], MCP[cut:]]), {})
        cassette.append(request, {"status": {"code": 200, "message": KEY}, "headers": {}, "body": {"string": b""}})
    assert stored(tape)[0]["request"]["body"] == MCP.decode().replace(KEY, "REDACTED")
    assert "SECRET" not in repr(stored(tape))


@pytest.mark.parametrize("codec", [gzip, zlib, zstandard])
def test_a_compressed_body_stays_compressed(codec):
    scrubbed = knowing(KEY).scrub_body(codec.compress(ERROR))
    assert codec.decompress(scrubbed) == ERROR.replace(KEY.encode(), b"REDACTED")


def test_an_aws_event_stream_keeps_valid_checksums(tape):
    def frame(name, value, payload):
        headers = bytes([len(name)]) + name + b"\x07" + len(value).to_bytes(2) + value
        return aws_frame(headers, json.dumps(payload).encode())

    def delta(words):
        return {"delta": {"text": f"password=x {words}"}}

    stream = [
        frame(b":event-type", b"contentBlockDelta", delta(KEY)),
        frame(b":event-type", b"chunk", {"bytes": b64encode(json.dumps(delta(KEY)).encode()).decode()}),
        frame(b":error-message", KEY.encode(), {"message": f"arn:aws:iam::123456789012:user/a {KEY}"}),
    ]
    decoder = EventStreamBuffer()  # which checks both checksums
    decoder.add_data(record_and_replay(tape, lambda base: requests.post(base, **WITH_KEY), b"".join(stream)).content)
    plain, wrapped, error = (json.loads(event.payload) for event in decoder)
    assert plain == json.loads(b64decode(wrapped["bytes"])) == delta("REDACTED")
    assert error == {"message": "arn:aws:iam::000000000000:user/a REDACTED"}


def test_container_credentials(tape):
    content = json.dumps({"AccessKeyId": "SECRET", "Token": KEY, "Expiration": "2027-01-01T00:00:00Z"}).encode()
    replayed = record_and_replay(tape, requests.post, content).json()
    assert replayed == {"AccessKeyId": "REDACTED", "Token": "REDACTED", "Expiration": "2027-01-01T00:00:00Z"}


def test_a_key_is_removed_from_later_prompts_alike(tape):
    def send(base):
        requests.post(base, **WITH_KEY)
        for number in (1, 2):
            requests.post(f"{base}/v1/messages", json=turn(number, ask=f"Is {KEY} valid?"))

    record_and_replay(tape, send)
    assert json.loads(stored(tape)[2]["request"]["body"]) == turn(2, ask="Is REDACTED valid?")


def test_a_key_is_removed_from_earlier_exchanges(tape):
    def send(base):
        return requests.post(f"{base}/issue"), requests.post(f"{base}/use", **WITH_KEY)

    assert record_and_replay(tape, send, json.dumps({"value": KEY}).encode())[0].json() == {"value": "REDACTED"}


def test_a_key_is_removed_from_an_earlier_request(tape):
    with serving(lambda _: (200, {}, b"{}")) as base, vcr.use_cassette(tape, **vcr_config()) as cassette:
        requests.post(f"{base}/register", json={"value": KEY})
        requests.post(f"{base}/use", **WITH_KEY)
        assert pickle.loads(pickle.dumps(cassette.requests))[1].path == "/use"  # as a user's own persister may
    assert json.loads(stored(tape)[0]["request"]["body"]) == {"value": "REDACTED"}


@pytest.mark.parametrize(
    "options", [{"filter_headers": ["x-api-key"]}, {"before_record_request": lambda r: r.headers.clear() or r}]
)
def test_a_key_is_seen_before_the_users_own_filters_remove_it(tape, options):
    assert "REDACTED" in record_and_replay(tape, lambda base: requests.post(base, **WITH_KEY), ERROR, **options).text


@pytest.mark.parametrize("key", ["x", "test-key", "password", "anthropic", "ephemeral"])
def test_a_stand_in_key_mangles_no_prompt(key):
    body = turn(ask=f"Is {key} a good password=x?") | {"model": "anthropic/claude-sonnet-4.6", "max_tokens": 12345678}
    body["tools"] = [{"name": "log_in", "input_examples": [{"api_key": "abc123456"}]}]
    body["messages"].append({"role": "assistant", "content": [{"type": "tool_use", "input": {"token": "abc123456"}}]})
    sent, url = json.dumps(body, indent=1).encode(), f"https://example.com/publishers/{key}/models"
    secrets = knowing(key)
    secrets.note_header("cookie", "seen=12345678")
    secrets.note_header("idempotency-key", "abc123456")
    assert (secrets.scrub_body(sent), secrets.scrub_url(url)) == (sent, url)


def test_a_stand_in_key_is_still_removed_from_an_error():
    error = b'{"usage": 1, "error": {"message": "Not test-key."}}'
    assert knowing("test-key").scrub_body(error) == error.replace(b"test-key", b"REDACTED")


@pytest.mark.parametrize("word", ["messages", "usage"])
@pytest.mark.parametrize("secret", [{"authorization": KEY}, {"headers": {"X-Tenant-Auth": KEY}}])
def test_an_mcp_servers_credentials_are_removed_although_they_are_among_the_tools(secret, word):
    search = {"type": "function", "name": "search", "parameters": {"properties": {word: {"type": "string"}}}}
    tools = [search, {"type": "mcp", "server_label": "tracker", **secret}]
    body = json.dumps({"model": "gpt-5.6", "tools": tools, "input": f"The key {KEY} was refused."}).encode()
    scrubbed = Secrets().scrub_body(body)
    assert b"SECRET" not in scrubbed
    assert json.loads(scrubbed)["tools"][0] == search


CODE = "Why does /login?token=abc123 fail for arn:aws:iam::123456789012:user/a with test-key?"
RESPONSES = [
    {"model": "gpt-5.6", "input": CODE},
    {"model": "house-model", "instructions": CODE, "input": [{"role": "user", "content": CODE}]},
    {"model": "gpt-5.6", "input": [{"type": "function_call", "arguments": json.dumps({"password": "abc123456"})}]},
    {"model": "gpt-5.6", "input": [{"type": "mcp_call", "error": CODE}], "previous_response_id": "resp_1"},
    {"model": "gpt-5.6", "input": "Hi", "prompt": {"id": "pmpt_1", "variables": {"token": "abc123456"}}},
]


@pytest.mark.parametrize("body", RESPONSES)
def test_a_responses_prompt_keeps_its_bytes(body):
    batch = (json.dumps({"custom_id": "a", "url": "/v1/responses", "body": body}) + "\n") * 2
    for sent in (json.dumps(body).encode(), batch.encode()):
        assert knowing("test-key").scrub_body(sent) == sent


@pytest.mark.parametrize(
    "body",
    [
        RESPONSES[0] | {"store": False, "api_key": KEY},
        {"model": "acme/painter", "input": {"hf_token": KEY, "image": "https://example.com/a?token=SECRET"}},
        {"query": "mutation", "variables": {"model": "user", "input": {"password": KEY}}},
    ],
)
def test_a_model_and_an_input_excuse_no_credential(body):
    assert b"SECRET" not in Secrets().scrub_body(json.dumps(body).encode())


@pytest.mark.parametrize("key", ["hunter2", "k3y9", "xKqPz"])
def test_a_short_key_is_removed_wherever_it_is_a_whole_word(key):
    def body(word):
        ask = f"Is {word} right, in ?k%3D{word} or {json.dumps(chr(10) + word)}? Not a{key} nor {key}0."
        return json.dumps(turn(ask=ask)).encode()

    assert knowing(key).scrub_body(body(key)) == body("REDACTED")
    assert knowing(key).scrub_url(f"https://example.com/keys/{key}") == "https://example.com/keys/REDACTED"


@pytest.mark.parametrize("key", ["test", "letmein", "482913"])
def test_a_short_word_or_number_is_removed_only_from_an_error(key):
    error = json.dumps({"error": {"message": f"Not {key}."}}).encode()
    assert knowing(key).scrub_body(error) == error.replace(key.encode(), b"REDACTED")
    for kept in (json.dumps({"name": key}).encode(), json.dumps(turn(ask=key)).encode()):
        assert knowing(key).scrub_body(kept) == kept


def test_a_short_setting_is_no_secret():
    secrets, body = Secrets(), b'{"error": "oauth2 is off in en-US"}'
    secrets.note_header("cookie", "language=en-US")
    secrets.note_header("x-auth-type", "oauth2")
    assert secrets.scrub_body(body) == body


def server_sent(event):
    return f"event: delta\r\ndata: {json.dumps(event)}\r\n\r\n".encode()


def framed(event):
    return aws_frame(b"\x0b:event-type\x07\x00\x05chunk", json.dumps(event).encode())


STREAMS = {
    "messages": (server_sent, lambda index, piece: {"index": index, "delta": {"type": "text_delta", "text": piece}}),
    "chat": (
        server_sent,
        lambda index, piece: {
            "choices": [{"index": 0, "delta": {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}}]
        },
    ),
    "responses": (server_sent, lambda index, piece: {"output_index": index, "delta": piece}),
    "converse": (framed, lambda index, piece: {"contentBlockIndex": index, "delta": {"text": piece}}),
    "invoke": (
        lambda event: framed({"bytes": b64encode(json.dumps(event).encode()).decode()}),
        lambda index, piece: {"index": index, "delta": {"partial_json": piece}},
    ),
}


@pytest.mark.parametrize(("encode", "event"), STREAMS.values(), ids=STREAMS)
def test_a_key_that_is_split_between_events_is_removed(tape, encode, event):
    def events(pieces):  # another block streams beside it
        return [event(index, text) for piece in pieces for index, text in enumerate((piece, "é "))]

    sent = events([f"Use {KEY[:3]}", KEY[3:11], "", f"{KEY[11:]} or {KEY[:-1]}", f"{KEY[-1]}."])
    replayed = record_and_replay(tape, lambda base: requests.post(base, **WITH_KEY), b"".join(map(encode, sent)))
    assert list(events_in(replayed.content)) == events(["Use REDACTED", "", "", " or REDACTED", "."])


@pytest.mark.parametrize(("encode", "event"), STREAMS.values(), ids=STREAMS)
def test_pieces_of_different_blocks_are_not_joined(encode, event):
    stream = encode(event(0, KEY[:9])) + encode(event(1, KEY[9:]))
    assert knowing(KEY).scrub_body(stream) == stream


@pytest.mark.parametrize("serializer", ["yaml", "json"])
def test_a_request_in_zstandard_is_stored_and_can_be_checked(tape, serializer):
    options = {"data": zstandard.compress(MCP), "headers": {"content-encoding": "zstd"}}
    record_and_replay(tape, lambda base: requests.post(f"{base}/v1/messages", **options), serializer=serializer)
    assert stored(tape)[0]["request"]["body"] == MCP.decode().replace(KEY, "REDACTED")
    assert [record.breakpoints for record in check(tape).requests] == [2]


def test_dropping_unused_requests_is_refused_only_where_vcrpy_would_save_a_key(monkeypatch):
    monkeypatch.setattr(vcr, "__version__", "8.1.1")
    with pytest.raises(InputError, match=r"needs vcrpy 8\.2"):
        vcr_config(drop_unused_requests=True)
    monkeypatch.setattr(vcr, "__version__", "8.2.0")
    assert vcr_config(drop_unused_requests=True)["drop_unused_requests"]
