"""Real SDKs that are pointed at the fake provider, retry nothing, and validate what they get."""

from contextlib import closing

import anthropic
import boto3
import openai
import pytest
from botocore.config import Config

STRICT = {"max_retries": 0, "_strict_response_validation": True}
AWS = {"aws_access_key": "dummy", "aws_secret_key": "dummy", "aws_region": "us-east-1"}
CLIENTS = {
    "direct": lambda url: anthropic.Anthropic(base_url=url, api_key="dummy", **STRICT),
    "bedrock": lambda url: anthropic.AnthropicBedrock(base_url=url, **AWS, **STRICT),
    "vertex": lambda url: anthropic.AnthropicVertex(
        base_url=f"{url}/v1", region="global", project_id="dummy", access_token="dummy", **STRICT
    ),
}


@pytest.fixture(params=CLIENTS)
def claude(request, cache_server):
    with CLIENTS[request.param](cache_server.url) as client:
        yield client


@pytest.fixture
def direct(cache_server):
    with CLIENTS["direct"](cache_server.url) as client:
        yield client


@pytest.fixture
def bedrock(cache_server):
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    keys["config"] = Config(retries={"total_max_attempts": 1})
    with closing(boto3.client("bedrock-runtime", "us-east-1", endpoint_url=cache_server.url, **keys)) as client:
        yield client


@pytest.fixture
def gateway(cache_server):
    with openai.OpenAI(base_url=f"{cache_server.url}/v1", api_key="dummy", **STRICT) as client:
        yield client
