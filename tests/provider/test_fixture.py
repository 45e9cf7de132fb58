"""`cache_server` among a user's other fixtures: variables, subprocesses, cassettes."""

import asyncio
import os
import subprocess
import sys
from contextlib import closing
from urllib.request import proxy_bypass_environment

import aiohttp
import anthropic
import boto3
import openai
import pytest
import requests
import vcr

from pytest_cachecheck.provider.server import CacheServer
from tests.provider.support import BEDROCK_MODEL, MODEL, POINT, answer, request, user

CLIENTS = {
    "Anthropic": {},
    "AnthropicBedrock": {"aws_region": "us-east-1"},
    "AnthropicBedrockMantle": {"aws_region": "us-east-1"},
    "AnthropicFoundry": {"api_key": "dummy"},
    "AnthropicVertex": {"region": "global", "project_id": "dummy", "access_token": "dummy"},
}


@pytest.mark.parametrize("name", CLIENTS)
def test_anthropics_clients_find_the_server_by_themselves(cache_server, name):
    with getattr(anthropic, name)(**CLIENTS[name]) as client:
        assert str(client.base_url).startswith(cache_server.url)
        client.messages.create(**request())
    cache_server.assert_cached()


def test_so_do_boto3_and_openai(cache_server):
    with closing(boto3.Session(region_name="us-east-1").client("bedrock-runtime")) as client:
        assert client.meta.endpoint_url == cache_server.url
        client.converse(modelId=BEDROCK_MODEL, messages=[user({"text": "Refunds?"}, POINT)])
    with openai.OpenAI() as client:
        assert str(client.base_url).startswith(cache_server.url)
        client.chat.completions.create(model=MODEL, messages=request()["messages"])
    assert len(cache_server.assert_cached().requests) == 2


def test_a_subprocess_is_given_the_variables(cache_server):
    program = """if True:
        import os, sys, urllib.request
        urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/messages", sys.stdin.buffer.read())
    """
    body = requests.Request("POST", cache_server.url, json=request()).prepare().body
    subprocess.run([sys.executable, "-c", program], input=body, env=os.environ | cache_server.env, check=True)
    cache_server.assert_cached()


def test_the_server_is_reached_past_a_proxy_and_other_exceptions_stay(cache_server, monkeypatch):
    monkeypatch.setenv("no_proxy", "intranet.invalid")
    direct = {"no": cache_server.env["no_proxy"]}
    assert all(proxy_bypass_environment(host, direct) for host in ("intranet.invalid", "127.0.0.1:8000"))


def through_every_stack(url):
    async def through_aiohttp():
        async with aiohttp.ClientSession() as session, session.post(f"{url}/v1/messages", json=request()) as response:
            response.raise_for_status()

    answer(url, request())
    asyncio.run(through_aiohttp())
    with requests.Session() as session:
        session.post(f"{url}/v1/messages", json=request()).raise_for_status()
    with anthropic.Anthropic(base_url=url, max_retries=0) as client, client.messages.stream(**request()) as stream:
        stream.until_done()
    with closing(boto3.Session(region_name="us-east-1").client("bedrock-runtime", endpoint_url=url)) as client:
        list(client.converse_stream(modelId=BEDROCK_MODEL, messages=[user({"text": "Hi"}, POINT)])["stream"])


@pytest.mark.parametrize("mode", ["none", "all"])
def test_an_active_cassette_neither_blocks_nor_records_the_server(cache_server, tmp_path, mode):
    with vcr.use_cassette(str(tmp_path / "tape.yaml"), record_mode=mode) as cassette:
        through_every_stack(cache_server.url)
    assert (len(cache_server.requests), len(cassette)) == (5, 0)


def test_the_cassette_still_serves_everything_else(cache_server, tmp_path):
    tape = str(tmp_path / "tape.yaml")
    with CacheServer() as other, vcr.use_cassette(tape):
        other.script(text="Recorded.")
        cache_server.script(text="Done.")
        answer(other.url, request())
    with vcr.use_cassette(tape, record_mode="none", match_on=["path"]):
        said = [answer(url, request())["content"][0]["text"] for url in (cache_server.url, other.url)]
    assert said == ["Done.", "Recorded."]


def test_in_a_real_run_it_fails_no_test_by_itself_and_leaves_nothing_behind(pytester, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the user's own")
    pytester.makepyprojecttoml("[tool.cachecheck]\ncheck-minimum-size = true")
    pytester.makepyfile("""
        import os, sys, threading, urllib.error, urllib.request
        import pytest

        def test_refused_but_never_asserted(cache_server):
            assert cache_server.minimum_sizes and os.environ["ANTHROPIC_API_KEY"] == "dummy"
            assert "vcr" not in sys.modules
            import vcr

            with vcr.use_cassette("tape.yaml", record_mode="none"), pytest.raises(urllib.error.HTTPError, match="400"):
                urllib.request.urlopen(cache_server.url + "/v1/messages", b"{}")

        def test_asserted(cache_server):
            cache_server.assert_cached()

        def test_afterwards():
            from vcr.cassette import Cassette

            assert os.environ["ANTHROPIC_API_KEY"] == "the user's own"
            assert "OPENROUTER_API_BASE" not in os.environ
            assert not hasattr(Cassette.append, "__wrapped__")
            assert "cachecheck-provider" not in [thread.name for thread in threading.enumerate()]
    """)
    result = pytester.runpytest_subprocess("-p", "no:randomly", "-p", "no:recording")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines([">*cache_server.assert_cached()", "E*nothing was checked*"])
    result.stdout.no_fnmatch_line("*provider/server.py*")
