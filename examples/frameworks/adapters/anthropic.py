"""The anthropic SDK with automatic caching."""

import anthropic

OPTIONS = {"never": "raw"}


def build(request, base_url):
    with anthropic.Anthropic(base_url=base_url, api_key="dummy") as client:
        client.messages.create(**request, cache_control={"type": "ephemeral"})
