"""Bodies however they are sent, routes that are not a provider's, and hooks that have lost their place."""

import asyncio
import gzip
import io
import json
import urllib.request
import zlib
from unittest import mock

import aiohttp
import httpx
import pytest
import requests
import urllib3
import zstandard
from botocore.endpoint import Endpoint

from pytest_cachecheck.capture import watch
from pytest_cachecheck.capture.judging import audit_traffic
from pytest_cachecheck.config import Settings
from pytest_cachecheck.jsonio import thaw
from tests.capture.bodies import URL, five_markers, turn

BODY = json.dumps(turn()).encode()
CLIENT = httpx.Client(transport=httpx.MockTransport(lambda request: httpx.Response(200)))


def chunks():
    yield from (BODY[:9], BODY[9:])


async def async_chunks():
    for chunk in chunks():
        yield chunk


async def by_httpx(url):
    async with httpx.AsyncClient(verify=False) as client:
        await client.post(url, content=async_chunks())


async def by_aiohttp(url):
    async with aiohttp.ClientSession() as session, session.post(url, data=async_chunks()):
        pass


def by_urllib3(url, **options):
    with urllib3.PoolManager() as pool:
        pool.request("POST", url, **options)


SENDERS = {
    "httpx, chunks": lambda url: httpx.post(url, content=chunks(), verify=False),
    "httpx, async chunks": lambda url: asyncio.run(by_httpx(url)),
    "aiohttp, chunks": lambda url: asyncio.run(by_aiohttp(url)),
    "requests, chunks": lambda url: requests.post(url, data=chunks()),
    "requests, gzip": lambda url: requests.post(url, data=gzip.compress(BODY), headers={"Content-Encoding": "gzip"}),
    "urllib3": lambda url: by_urllib3(url, json=turn()),
    "urllib3, a file": lambda url: by_urllib3(url, body=io.BufferedReader(io.BytesIO(BODY))),
    "urllib": lambda url: urllib.request.urlopen(urllib.request.Request(url, BODY)).close(),
    "urllib, chunks": lambda url: urllib.request.urlopen(urllib.request.Request(url, chunks())).close(),
}


@pytest.mark.parametrize("send", SENDERS.values(), ids=SENDERS)
def test_a_body_is_seen_once_and_still_arrives(cache_server, send):
    with watch() as traffic:
        send(f"{cache_server.url}/v1/messages")
    assert [thaw(exchange.body) for exchange in traffic] == cache_server.requests == [turn()]
    assert (traffic[0].url, traffic.not_judged()) == (f"{cache_server.url}/v1/messages", {})


@pytest.mark.parametrize(("coding", "compress"), [("deflate", zlib.compress), ("zstd", zstandard.compress)])
def test_other_compression(coding, compress):
    with watch() as traffic:
        CLIENT.post(URL, content=compress(BODY), headers={"content-encoding": coding})
    assert thaw(traffic[0].body) == turn()


def test_what_cannot_be_read_is_counted_and_named_if_it_is_for_a_model():
    with watch() as traffic:
        for url in (URL, URL, "http://127.0.0.1:9/upload"):
            CLIENT.post(url, content=b"\x1b\x03", headers={"content-encoding": "br"})
    [(what, number)] = audit_traffic(traffic, Settings(), demands_marker=False).not_judged.items()
    assert ("compressed" in what, number) == (True, 2)


def test_a_stream_to_anywhere_else_is_not_read_ahead():
    stream = chunks()
    with watch(), mock.patch("requests.adapters.HTTPAdapter.send", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        requests.post("http://127.0.0.1:9/upload", data=stream)
    assert b"".join(stream) == BODY


def test_each_request_of_a_batch_is_judged():
    batch = {"requests": [{"custom_id": "a", "params": body} for body in (turn(), five_markers())]}
    with watch() as traffic:
        CLIENT.post(f"{URL}/batches?beta=true", json=batch)
    [finding] = audit_traffic(traffic, Settings(), demands_marker=False).findings
    assert (finding.rule, finding.request) == ("too-many-breakpoints", 1)


@pytest.mark.parametrize(
    ("url", "headers", "judged"),
    [
        ("http://localhost/api/chat", {}, False),
        ("http://localhost/api/conversations/7/messages", {}, False),
        ("http://testserver/v1/chat/completions", {}, False),
        ("http://testserver/v1/messages", {"anthropic-version": "2023-06-01"}, True),
        ("http://gateway/v1/chat/completions", {}, True),
    ],
)
def test_the_applications_own_routes_are_left_alone(url, headers, judged):
    with watch() as traffic:
        CLIENT.post(url, json=turn(head=False, final=False), headers=headers)
    assert len(traffic) == judged
    assert traffic.not_judged().total() == ("localhost" in url)


def test_a_route_that_is_ever_sent_a_marker_is_a_gateways():
    with watch() as traffic:
        for body in (turn(1), turn(2, head=False, final=False)):
            CLIENT.post("http://gateway/claude", json=body)
    assert len(traffic) == 2


def test_headers_name_the_caller_watched_and_served(cache_server):
    with watch() as traffic:
        for key in ("one", "one", "two"):
            requests.post(f"{cache_server.url}/v1/messages", BODY, headers={"X-Api-Key": key, "Anthropic-Beta": "a, b"})
    first, again, other = callers = [exchange.caller for exchange in traffic]
    assert callers == [request.exchange.caller for request in cache_server.requests]
    assert (first == again, first == other, first.betas) == (True, False, {"a", "b"})


def test_a_name_that_a_library_has_dropped_is_reported(monkeypatch):
    monkeypatch.delattr(Endpoint, "_do_get_response")
    with watch() as traffic:
        [why] = traffic.unwatched
    assert "botocore.endpoint.Endpoint._do_get_response" in why


@pytest.mark.parametrize("stand_in", [mock.MagicMock(), type("Fake", (), {})])
def test_a_tests_own_stand_in_for_a_client_is_not(monkeypatch, stand_in):
    monkeypatch.setattr(httpx, "Client", stand_in)
    with watch() as traffic:
        assert traffic.unwatched == []
