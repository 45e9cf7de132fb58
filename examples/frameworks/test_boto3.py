"""A plain loop over Bedrock's Converse API. The cache point goes on a copy, so the history never collects them."""

import boto3

POINT = {"cachePoint": {"type": "default"}}
LOOK_UP = {
    "name": "look_up",
    "description": "Look a topic up in the handbook.",
    "inputSchema": {"json": {"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}},
}


def look_up(topic):
    return f"What the handbook says about {topic}. " * 30


def run_agent(base_url):
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    client = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=base_url, **keys)
    history, news = [], [{"text": "How do refunds work?"}]
    while news:
        reply = client.converse(
            modelId="us.anthropic.claude-sonnet-4-6",
            system=[{"text": "Answer from the handbook, and say where you found it. " * 120}, POINT],
            toolConfig={"tools": [{"toolSpec": LOOK_UP}]},
            messages=[*history, {"role": "user", "content": [*news, POINT]}],
        )["output"]["message"]
        history += [{"role": "user", "content": news}, reply]
        calls = [block["toolUse"] for block in reply["content"] if "toolUse" in block]
        news = [
            {"toolResult": {"toolUseId": call["toolUseId"], "content": [{"text": look_up(**call["input"])}]}}
            for call in calls
        ]
    client.close()


def test_agent_uses_the_cache(cache_server):
    cache_server.script(tool_turns=6, thinking=True)
    run_agent(cache_server.url)
    cache_server.assert_cached(min_hit_ratio=0.7)
