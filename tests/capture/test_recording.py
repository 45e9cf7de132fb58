"""Every dummy secret holds SECRET. Cassettes are searched after decoding, where `!!binary` hides nothing."""

import asyncio
import gzip
import json

import aiohttp
import anthropic
import httpx
import pytest
import requests
import vcr
import yaml

from pytest_cachecheck import check, vcr_config
from tests.capture.bodies import converse, reply, turn
from tests.capture.senders import bedrock, needs_new_vcrpy, serving

ACCOUNT = "123456789012"
RESPONSE_HEADERS = {
    "set-cookie": "session=SECRET-cookie",
    "anthropic-organization-id": "SECRET-organisation",
    "x-never-heard-of": "SECRET-new",
    "content-encoding": "gzip",
}


def stored(cassette):
    return repr(yaml.safe_load(cassette.read_text(encoding="utf-8")))


def answer(handler):
    return 200, RESPONSE_HEADERS, gzip.compress(json.dumps(reply()).encode())


def by_sdk(base):
    with anthropic.Anthropic(base_url=base, api_key="SECRET-key", default_headers={"cookie": "a=SECRET"}) as client:
        return client.messages.create(**turn()).usage.input_tokens


def by_boto3(base):
    client = bedrock(base, "SECRET-aws")
    model = f"arn:aws:bedrock:us-east-1:{ACCOUNT}:inference-profile/{converse()['modelId']}"
    status = client.converse(**converse() | {"modelId": model})["ResponseMetadata"]["HTTPStatusCode"]
    client.close()
    return status


def by_requests(base):
    path = "/v1/projects/SECRET-project/locations/global/publishers/anthropic/models/claude-sonnet-4-6:rawPredict"
    url = base.replace("//", "//user:SECRET-password@") + path + "?key=SECRET-query&alt=json"
    return requests.post(url, json=turn()).json()


def by_aiohttp(base):
    async def post():
        async with aiohttp.ClientSession(headers={"x-api-key": "SECRET-key"}) as session:
            return await (await session.post(f"{base}/v1/messages", json=turn())).json()

    return asyncio.run(post())


@pytest.fixture
def cassette(tmp_path):
    return tmp_path / "tape.yaml"


@pytest.mark.parametrize(
    "send", [by_boto3, by_requests, *(pytest.param(send, marks=needs_new_vcrpy) for send in (by_sdk, by_aiohttp))]
)
def test_a_cassette_holds_no_secret_replays_and_can_be_checked(send, cassette):
    with serving(answer) as base, vcr.use_cassette(cassette, **vcr_config()):
        live = send(base)
    assert "SECRET" not in stored(cassette)
    assert ACCOUNT not in stored(cassette)
    with vcr.use_cassette(cassette, **vcr_config(record_mode="none")):
        assert send(base) == live
    assert [record.breakpoints for record in check(cassette).requests] == [2]


def test_the_search_finds_what_a_list_of_forbidden_headers_leaks(cassette):
    with serving(answer) as base, vcr.use_cassette(cassette, filter_headers=["x-api-key", "authorization"]):
        by_boto3(base)
    assert "SECRET-aws" not in cassette.read_text(encoding="utf-8")
    assert "SECRET-aws" in stored(cassette)


def test_the_request_keeps_its_bytes(cassette):
    sent = '{"model":"claude-sonnet-4-6",  "messages":[{"role":"user","content":"é password=x"}], "z":1.0,"a":1}'
    with serving() as base, vcr.use_cassette(cassette, **vcr_config()):
        httpx.post(f"{base}/v1/messages", content=sent.encode(), verify=False)
    assert yaml.safe_load(cassette.read_text(encoding="utf-8"))["interactions"][0]["request"]["body"] == sent


def test_private_parameters_of_a_models_request_and_answer(cassette):
    arn = f"arn:aws:bedrock:us-east-1:{ACCOUNT}:guardrail/abc"
    body = turn(ask='Is {"authorization_token": "kept"} valid?') | {
        "mcp_servers": [{"name": "tracker", "authorization_token": 'a"SECRET'}],
        "guardrailConfig": {"guardrailIdentifier": arn},
        "s3Location": {"bucketOwner": ACCOUNT},
    }
    content = json.dumps(reply() | {"trace": {"invokedModelId": arn}}).encode()
    with serving(lambda handler: (200, {}, content)) as base, vcr.use_cassette(cassette, **vcr_config()):
        requests.post(f"{base}/v1/messages", json=body)
    assert "SECRET" not in stored(cassette)
    assert ACCOUNT not in stored(cassette)
    kept = json.loads(yaml.safe_load(cassette.read_text(encoding="utf-8"))["interactions"][0]["request"]["body"])
    assert kept["messages"] == body["messages"]


@needs_new_vcrpy
def test_aiohttp_keeps_its_key_order(cassette):
    with serving() as base, vcr.use_cassette(cassette, **vcr_config()):
        by_aiohttp(base)
    assert json.dumps(turn()) in stored(cassette)


@pytest.mark.parametrize(
    "content",
    [
        '{"access_token": "SECRET-oauth", "id_token":"SECRET-id", "expires_in": 3599}',
        '{"roleCredentials": {"accessKeyId": "SECRET", "secretAccessKey": "SECRET", "sessionToken": "SECRET"}}',
        f"<Credentials><SessionToken>SECRET</SessionToken><Account>{ACCOUNT}</Account></Credentials>",
        f'{{"message": "User: arn:aws:sts::{ACCOUNT}:assumed-role/dev is not authorized"}}',
        '{"error": {"message": "Incorrect API key provided: SECRET-bearer."}}',
    ],
)
def test_credentials_in_other_traffic(cassette, content):
    with serving(lambda handler: (200, {}, content.encode())) as base, vcr.use_cassette(cassette, **vcr_config()):
        form = {"grant_type": "refresh_token", "refresh_token": "SECRET", "client_secret": "SECRET"}
        live = requests.post(f"{base}/token", data=form, headers={"authorization": "Bearer SECRET-bearer"})
    assert live.text == content
    assert "SECRET" not in stored(cassette)
    assert ACCOUNT not in stored(cassette)


def test_the_users_hooks_and_headers_add_to_ours(cassette):
    def tag(request):
        request.headers["x-tenant"] = "blue"
        return request

    config = vcr_config(before_record_request=tag, allow_headers=["X-Tenant"])
    with serving(answer) as base, vcr.use_cassette(cassette, **config):
        by_requests(base)
    assert "blue" in stored(cassette)
    assert "SECRET" not in stored(cassette)
