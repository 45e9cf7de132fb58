"""A loopback server, and one function for each way of posting a body to it."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import aiohttp
import anthropic
import boto3
import httpx
import httpx2
import pytest
import requests
from vcr.patch import CassettePatcherBuilder

from tests.capture.bodies import reply


@contextmanager
def serving(answer=lambda handler: (200, {}, json.dumps(reply()).encode())):
    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self):
            self.body = self.rfile.read(int(self.headers["content-length"]))
            status, headers, content = answer(self)
            self.send_response(status)
            for name, value in {"content-type": "application/json", "content-length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def by_httpx(base, body):
    httpx.post(f"{base}/v1/messages", json=body, verify=False)


def by_async_httpx(base, body):
    async def post():
        async with httpx.AsyncClient(verify=False) as client:
            await client.post(f"{base}/v1/messages", json=body)

    asyncio.run(post())


def by_httpx2_stream(base, body):
    with httpx2.stream("POST", f"{base}/v1/messages", json=body, verify=False) as response:
        assert b"Answer" in response.read()


def by_sdk(base, body):
    with anthropic.Anthropic(base_url=base, api_key="dummy", http_client=httpx2.Client(verify=False)) as client:
        client.messages.create(**body)


def by_async_sdk(base, body):
    async def create():
        http = httpx2.AsyncClient(verify=False)
        async with anthropic.AsyncAnthropic(base_url=base, api_key="dummy", http_client=http) as client:
            await client.messages.create(**body)

    asyncio.run(create())


def by_thread(base, body):
    with ThreadPoolExecutor() as pool:
        pool.submit(by_httpx, base, body).result()


def by_requests(base, body):
    requests.post(f"{base}/v1/messages", data=json.dumps(body))


def by_aiohttp_post(base, body):
    async def post():
        async with aiohttp.ClientSession() as session, session.post(f"{base}/v1/messages", json=body) as response:
            assert b"Answer" in await response.read()

    asyncio.run(post())


def by_aiohttp_request(base, body):
    async def post():
        async with aiohttp.ClientSession(base) as session:
            response = await session.request(method="POST", url="/v1/messages", data=json.dumps(body).encode())
            assert b"Answer" in await response.read()

    asyncio.run(post())


def bedrock(base, secret="dummy"):
    keys = dict.fromkeys(("aws_access_key_id", "aws_secret_access_key", "aws_session_token"), secret)
    return boto3.client("bedrock-runtime", "us-east-1", endpoint_url=base, **keys)


def by_boto3(base, body):
    client = bedrock(base)
    client.invoke_model(modelId=f"anthropic.{body['model']}", body=json.dumps(body))["body"].read()
    client.close()


needs_new_vcrpy = pytest.mark.skipif(
    not hasattr(CassettePatcherBuilder, "_httpx2"), reason="this vcrpy records neither httpx2 nor aiohttp's json="
)
SENDERS = [
    *(by_httpx, by_async_httpx, by_thread, by_requests, by_aiohttp_request, by_boto3),
    *(pytest.param(send, marks=needs_new_vcrpy) for send in (by_httpx2_stream, by_sdk, by_async_sdk, by_aiohttp_post)),
]
