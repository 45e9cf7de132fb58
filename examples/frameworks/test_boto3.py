"""A plain loop over Bedrock's Converse API. The cache point goes on a copy, so the history never collects them."""

import boto3

from .handbook import RULES, SCHEMA, look_up

POINT = {"cachePoint": {"type": "default"}}
TOOLS = {"tools": [{"toolSpec": {"name": "look_up", "inputSchema": {"json": SCHEMA}}}]}


def start(model="us.anthropic.claude-sonnet-4-6"):
    client, history = boto3.client("bedrock-runtime", "us-east-1"), []

    def ask(question):
        news = [{"text": question}]
        while news:
            sent = [*history, {"role": "user", "content": [*news, POINT]}]
            answer = client.converse(modelId=model, system=[{"text": RULES}, POINT], toolConfig=TOOLS, messages=sent)
            history.extend([{"role": "user", "content": news}, answer["output"]["message"]])
            calls = [block["toolUse"] for block in history[-1]["content"] if "toolUse" in block]
            news = [
                {"toolResult": {"toolUseId": call["toolUseId"], "content": [{"text": look_up(**call["input"])}]}}
                for call in calls
            ]

    return ask


def test_agent(cache_scenario):
    cache_scenario.assert_cached(start)
